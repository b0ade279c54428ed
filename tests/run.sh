#!/usr/bin/env bash
# Runs the tests, after installing a software adapter if there is no adapter at all.
# Arguments go to `cargo test`: `tests/run.sh goldilocks` runs the tests with that in their name.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/install.sh

install_node
# Mesa complains at each start where this is not set.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
# Lavapipe spends its time compiling, and less of it with narrow vectors.
export LP_NATIVE_VECTOR_WIDTH=128

# These have no tests of their own, but `--doc` would build them. One list for every command keeps to one build.
packages=(--workspace --exclude=gpu-field-{macros,web,page,prover-page,browser-tests})
cargo test --locked "${packages[@]}" --tests --no-run
if ! cargo test --locked "${packages[@]}" --test suite -q -- --exact devices::there_is_an_adapter >/dev/null 2>&1; then
    install "a GPU driver, or Mesa's software adapter lavapipe" mesa-vulkan-drivers libvulkan1
fi
cargo test --locked "${packages[@]}" --tests "$@"
cargo test --locked "${packages[@]}" --doc "$@"
