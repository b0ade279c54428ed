#!/usr/bin/env bash
# Lists the public items that rustdoc shows, and fails if they differ from `api.txt`, or if a doc has a
# broken link. `tests/api.sh --accept` rewrites the list. A released line may never go or change.
set -euo pipefail
cd "$(dirname "$0")/.."

# The whole workspace has every feature on, and shares its dependencies' builds with clippy.
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --lib --no-deps --quiet
found=$(cd "${CARGO_TARGET_DIR:-target}/doc/gpu_field" && find . -name '*.html' | LC_ALL=C sort | xargs perl "$OLDPWD/tests/api.pl")
if [ "${1:-}" = --accept ]; then
    echo "$found" >tests/api.txt
elif ! diff -u tests/api.txt - <<<"$found"; then
    echo "The public API has changed. If that is meant, run: tests/api.sh --accept" >&2
    exit 1
fi
