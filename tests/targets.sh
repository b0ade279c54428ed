#!/usr/bin/env bash
# Type-checks the library, with every feature, for the systems that no test runs on.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/install.sh

# Otherwise blake3 needs a C compiler for each target.
export CARGO_FEATURE_PURE=1
for target in aarch64-apple-darwin aarch64-apple-ios x86_64-pc-windows-msvc; do
    install_target $target
    cargo clippy --locked --package gpu-field --all-features --target $target -- -D warnings
done
