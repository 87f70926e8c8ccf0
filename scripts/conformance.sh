#!/usr/bin/env bash
# Holds the linter against real RETURNN, which it installs with TensorFlow in build/returnn-venv. That takes
# Python 3.9 to 3.11: name one in PYTHON if python3 is newer. Arguments go to pytest.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

configure build
compile build returnn-lint
make_venv build/returnn-venv tests/conformance/requirements.txt
build/returnn-venv/bin/pytest tests/conformance "$@"
