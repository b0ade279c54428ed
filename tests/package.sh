#!/usr/bin/env bash
# Packages the published crates, and installs them as a user would: from those packages, and from git.
# It works on the last commit, and needs an adapter. To check `rust-version`, set RUSTUP_TOOLCHAIN to it.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target

git clone -q "$checkout" "$work/clone"
cd "$work/clone"
cargo --version

crates=(gpu-field-compute gpu-field-templates gpu-field-macros gpu-field-runtime gpu-field-transforms gpu-field-curves gpu-field-hashes gpu-field-rings gpu-field gpu-field-groth16 gpu-field-plonky3 gpu-field-wgsl)
# The builds below verify the packages.
cargo package --locked --no-verify "${crates[@]/#/--package=}"
patches=$'[patch.crates-io]\n'
for crate in "${crates[@]}"; do
    mkdir -p "$work/packages/$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate"-[0-9]*.crate -C "$work/packages/$crate" --strip-components=1
    for file in LICENSE-APACHE LICENSE-MIT README.md; do
        cmp "$file" "$work/packages/$crate/$file"
    done
    patches+="$crate.path = \"$work/packages/$crate\""$'\n'
done

cargo run -q --locked --manifest-path examples/counting-sort/Cargo.toml

# user NAME DEVICE CARGO_ADD_ARGUMENT...: makes a new project that multiplies on that device, and runs it.
user() {
    local name=$1 device=$2
    shift 2
    cargo new -q --vcs none "$work/$name"
    cd "$work/$name"
    [ "$1" = --git ] || printf '\n%s' "$patches" >>Cargo.toml
    cargo add -q "$@" gpu-field
    cat >src/main.rs <<RUST
use gpu_field::prelude::*;

#[gpu_field(modulus = "2^255 - 19")]
struct Felt;

fn main() -> gpu_field::Result<()> {
    let device = Device::$device()?;
    let xs: Vec<Felt> = (1..1000).map(|i| Felt::from(3).pow(&[200 * i])).collect();
    let column = device.upload(&xs)?;
    for (x, square) in xs.iter().zip(column.mul(&column)?.to_vec()?) {
        assert_eq!(square.to_biguint(), x.to_biguint().pow(2) % Felt::modulus());
    }
    println!("$name: right on {}", device.info());
    Ok(())
}
RUST
    cargo run -q
}

user from-packages gpu --path "$work/packages/gpu-field"
cargo check -q --features gpu-field/arkworks,gpu-field/curves,gpu-field/ff,gpu-field/hashes,gpu-field/plonky3,gpu-field/rand,gpu-field/rings,gpu-field/serde,gpu-field/wgpu-interop
user from-git gpu --git "file://$work/clone"
user without-gpu new --path "$work/packages/gpu-field" --no-default-features
if cargo tree --prefix none | grep '^wgpu'; then
    echo "A build without the feature \`gpu\` has wgpu." >&2
    exit 1
fi

printf '%s' "$patches" >"$work/patches.toml"
cargo install -q --debug --config "$work/patches.toml" --path "$work/packages/gpu-field-wgsl" --root "$work"
"$work/bin/gpu-field-wgsl" '2^255 - 19' | grep 'fn felt_mul('
cargo install -q --debug --config "$work/patches.toml" --path "$work/packages/gpu-field-groth16" --root "$work"
"$work/bin/gpu-field-groth16" --version
