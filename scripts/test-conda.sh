#!/usr/bin/env bash
# Builds and tests with conda-forge's current compilers and libraries, without root. Arguments go to pytest.
# Remove build-conda to get newer versions.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

need_conda
run_cmake build-conda
compile build-conda
make_venv build-conda/venv tests/requirements.txt

build-conda/tests/unit-tests
RETURNN_LINT=build-conda/returnn-lint build-conda/venv/bin/pytest "$@"
