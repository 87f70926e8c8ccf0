#!/usr/bin/env bash
# Usage: sanitize.sh [FOLDER...]
# Runs the tests, the samples and the configs in the given folders under ASan and UBSan, and the configs under TSan.
# shellcheck source=scripts/common.sh
folders=()
for folder; do folders+=("$(realpath "$folder")"); done
source "$(dirname "$0")/common.sh"

# The program's own statuses are 0 to 2.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
check_folders() {
    "$1/returnn-lint" check --jobs 4 --statistics samples "${folders[@]}" || (($? == 1))
}

configure_asan
compile build-asan returnn-lint unit-tests
make_venv build/venv tests/requirements.txt
build-asan/tests/unit-tests
RETURNN_LINT=build-asan/returnn-lint build/venv/bin/pytest
check_folders build-asan

configure_with_sanitizers build-tsan thread -DCMAKE_CXX_FLAGS="-O0 -gline-tables-only" # Much quicker to build.
compile build-tsan returnn-lint
check_folders build-tsan
echo "The sanitizers found nothing."
