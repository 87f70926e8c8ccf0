#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest: `-m ""` adds the slow packaging tests.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

configure build
apt_install "${test_tools[@]}" || echo "Tests that need one of these are skipped where it is missing: ${test_tools[*]}"
compile build
make_venv build/venv tests/requirements.txt

# Models on RETURNN's frontend are checked through its source, which is read and never run.
while read -r release; do
    [[ -d build/returnn/$release ]] ||
        build/venv/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
            --target "build/returnn/$release" "returnn==$release"
done <tests/frontend/releases.txt

build/tests/unit-tests
build/venv/bin/pytest "$@"
