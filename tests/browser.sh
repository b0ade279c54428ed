#!/usr/bin/env bash
# Runs the tests in `browser/` in headless Chromium, after installing what they need.
# An argument picks the tests with that in their name.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/install.sh

install_for_browser
# Chromium refuses to sandbox itself as root.
flags=()
[ "$(id -u)" != 0 ] || flags=(--no-sandbox)
# Optimizing the tests' wasm takes longer than it saves.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C opt-level=0"
cargo run --locked --package gpu-field-browser-tests -- "${1:-}" "${flags[@]}"
