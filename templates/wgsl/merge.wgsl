// Adds the faults that one call of a user's WGSL noted to those of others.
@group(0) @binding(1) var<storage, read_write> merged: u32;
@group(0) @binding(2) var<storage, read> faults: u32;

@compute @workgroup_size(1)
fn main() {
    merged |= faults;
}
