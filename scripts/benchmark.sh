#!/usr/bin/env bash
# Builds what the benchmark needs, and runs it. See `scripts/benchmark.sh --help`; paths start from the checkout.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

configure build >/dev/null
compile build returnn-lint parse-only >/dev/null
install_frontend_releases
if [[ " $* " == *" --returnn "* ]]; then
    make_venv build/returnn-venv tests/conformance/requirements.txt
fi
python3 tests/benchmark/benchmark.py "$@"
