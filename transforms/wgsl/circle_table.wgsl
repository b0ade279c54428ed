
// Builds the heap of twiddles for one buffer of a circle FFT. Each is the x of a power of the
// generator, or its inverse.

struct Parameters {
    len: u32,
    is_inverse: u32,
    // The exponent of entry 1. A left child has half of its parent's, and a right one 2^29 more.
    root: u32,
    // So many entries from 0 stand in for entry 1's sibling, and have this exponent.
    specials: u32,
    special: u32,
    // The generator's 2^i-th power is at i.
    @align(16) points: array<vec4<u32>, 31>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> entries: array<FeltWords>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        var exponent = parameters.special;
        if i >= parameters.specials {
            let level = firstLeadingBit(i);
            exponent = (parameters.root >> level) + (reverse(i, level) << (30u - level));
        }
        var x = felt_one();
        var y = felt_zero();
        for (; exponent != 0u; exponent &= exponent - 1u) {
            let point = parameters.points[firstTrailingBit(exponent)];
            let u = felt_from_u32(point.x);
            let v = felt_from_u32(point.y);
            let product = felt_sub(felt_mul(x, u), felt_mul(y, v));
            y = felt_add(felt_mul(x, v), felt_mul(y, u));
            x = product;
        }
        if parameters.is_inverse == 1u {
            x = felt_inverse(x);
        }
        entries[i] = felt_store(x);
    }
}
