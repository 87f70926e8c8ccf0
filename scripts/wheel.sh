#!/usr/bin/env bash
# Builds a wheel in dist/ for any Linux with glibc 2.28 or newer and this machine's architecture, and tries it out.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

need_conda
make_venv build-conda/wheel-tools scripts/wheel-requirements.txt
PATH=$PWD/build-conda/wheel-tools/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pip wheel . --no-deps --wheel-dir "$scratch/plain" \
    --config-settings build-dir=build-portable --config-settings cmake.define.RETURNN_LINT_PORTABLE=ON
# It fails where the wheel needs a newer system.
auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir "$scratch" "$scratch"/plain/*.whl

python -m venv "$scratch/trial"
"$scratch/trial/bin/pip" install --quiet --no-index "$scratch"/*.whl
cp samples/valid/{conformer_ctc,torch_frames}.config "$scratch"
(cd "$scratch" && env -i trial/bin/python -m returnn_lint check --min-coverage 100 ./*.config)
mkdir -p dist
cp --verbose "$scratch"/*.whl dist
