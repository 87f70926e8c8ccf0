#!/usr/bin/env bash
# Holds the linter against real RETURNN, which it installs with TensorFlow and PyTorch in build/returnn-venv. That takes
# Python 3.10 or 3.11: name one in PYTHON if python3 is newer. RETURNN_PYTHON names a Python that has
# tests/conformance/requirements.txt already. Arguments go to pytest.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ -z ${RETURNN_LINT:-} ]]; then
    configure build
    compile build returnn-lint
fi
install_frontend_releases
[[ -n ${RETURNN_PYTHON:-} ]] || make_venv build/returnn-venv tests/conformance/requirements.txt
"${RETURNN_PYTHON:-build/returnn-venv/bin/python}" -m pytest tests/conformance "$@"
