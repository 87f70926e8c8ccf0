#!/usr/bin/env bash
# Checks the project's own code: format, lint and types, in every language.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

apt_install "${lint_tools[@]}" || true
[[ -f build/compile_commands.json ]] || configure build
make_venv build/venv tests/requirements.txt

git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
build/venv/bin/ruff check
build/venv/bin/ruff format --check
build/venv/bin/mypy
# The stubs import modules that exist only inside the linter, and replace those of the standard library.
build/venv/bin/mypy --config-file=scripts/mypy-stubs.ini
shellcheck --shell=bash --external-sources scripts/*.sh .ci/run
(cd editors/vscode && npm ci --silent --ignore-scripts && npx tsc --noEmit)
scripts/tidy.py
