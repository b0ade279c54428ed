// Adds the fault that one operation noted to those of others. The first one stays.

struct Fault {
    // Zero for none.
    code: u32,
    // Which operation noted it, once it is merged.
    origin: u32,
}

// The origin of `noted`, or zero if that is merged already.
@group(0) @binding(0) var<uniform> origin: u32;
@group(0) @binding(1) var<storage, read_write> merged: Fault;
@group(0) @binding(2) var<storage, read> noted: Fault;

@compute @workgroup_size(1)
fn main() {
    if merged.code == 0u {
        merged = Fault(noted.code, origin | noted.origin);
    }
}
