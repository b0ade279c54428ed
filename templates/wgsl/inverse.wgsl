
// Montgomery's trick. A thread takes every `threads`-th element, and inverts only their product.
// Zeros count as ones in it, and stay zero.

struct Parameters {
    len: u32,
    threads: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;

DISPATCH
// Holds the product of a thread's earlier elements, until the inverse replaces it.
@group(0) @binding(1) var<storage, read_write> inverses: array<Stored>;
// Becomes 1 if any value is zero.
@group(0) @binding(2) var<storage, read_write> has_zero: atomic<u32>;
@group(0) @binding(3) var<storage, read> values: array<Stored>;

fn nonzero(x: Stored) -> Felt {
    return felt_select(unpack(x), felt_one(), is_zero(x));
}

@compute @workgroup_size(THREAD_COUNT)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = (workgroup_index(group) * THREAD_COUNT) + thread;
    if first < parameters.threads {
        var product = felt_one();
        var met_zero = false;
        var i = first;
        for (; i < parameters.len; i += parameters.threads) {
            let x = values[i];
            inverses[i] = pack(product);
            product = felt_mul(product, nonzero(x));
            met_zero |= is_zero(x);
        }
        if met_zero {
            atomicStore(&has_zero, 1u);
        }
        var inverse = felt_inverse(product);
        while i > first {
            i -= parameters.threads;
            let x = values[i];
            let before = unpack(inverses[i]);
            inverses[i] = pack(felt_select(felt_mul(before, inverse), felt_zero(), is_zero(x)));
            inverse = felt_mul(inverse, nonzero(x));
        }
    }
}
