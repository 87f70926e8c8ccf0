#!/usr/bin/env bash
# Builds and tests with conda-forge's current compilers and libraries, without root. Arguments go to pytest.
# Remove build-conda to get newer versions.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

need_conda
run_cmake build-conda
compile build-conda
install_frontend_releases

build-conda/tests/unit-tests
RETURNN_LINT=build-conda/returnn-lint build/venv/bin/pytest "$@"
