
// The remainder modulo p of each of a scatter's sums, by Horner's rule on its words. A sum of stored words is stored alike.

struct Parameters {
    len: u32,
    first_result: u32,
}

const words = WORD_COUNT;

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> results: array<FeltWords>;
@group(0) @binding(2) var<storage, read> sums: array<u32>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let radix = felt_add(felt_from_u32(0xffffffffu), felt_one());
        var remainder = felt_zero();
        for (var word = 0u; word <= words; word++) {
            remainder = felt_add(felt_mul(remainder, radix), felt_from_u32(sums[(i * (words + 1u)) + (words - word)]));
        }
        results[parameters.first_result + i] = felt_to_canonical(remainder);
    }
}
