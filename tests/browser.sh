#!/usr/bin/env bash
# Checks that the library builds for browsers, and that Chromium, whose WGSL compiler is stricter
# than naga, accepts the portable snapshots.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/install.sh

target=wasm32-unknown-unknown
[ -d "$(rustc --print target-libdir --target $target)" ] || rustup target add $target
# Nothing here runs, so nothing is optimised.
export CARGO_PROFILE_DEV_OPT_LEVEL=0
cargo clippy --locked --target $target --package gpu-field-runtime --features gpu -- -D warnings
cargo build --locked --target $target

command -v chromium >/dev/null || install Chromium chromium
command -v python3 >/dev/null || install Python python3
python3 tests/browser/compile.py tests/snapshots/*portable*.snap
