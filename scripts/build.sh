#!/usr/bin/env bash
# Installs what is missing, builds build/returnn-lint, and checks the valid samples with it.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

configure build "$@"
compile build returnn-lint
build/returnn-lint check samples/valid
