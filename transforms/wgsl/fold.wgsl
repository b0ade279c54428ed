
// One step from a polynomial's values to its value at a point z, for a spot check. Those at x and -x give twice the
// value at x^2 of a polynomial of half the degree, whose value at z^2 is the same.

struct Parameters {
    pairs: u32,
    first_value: u32,
    pair_step: u32,
    partner_step: u32,
    // There lies z / x for the first pair, and then what each bit of a pair's index multiplies that by.
    first_factor: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> folded: array<FeltWords>;
@group(0) @binding(2) var<storage, read> values: array<FeltWords>;
@group(0) @binding(3) var<storage, read> factors: array<FeltWords>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.pairs {
        let position = parameters.first_value + (i * parameters.pair_step);
        let low = felt_load(values[position]);
        let high = felt_load(values[position + parameters.partner_step]);
        var odd = felt_sub(low, high);
        var factor = parameters.first_factor;
        for (var bits = (i << 1u) | 1u; bits != 0u; bits >>= 1u) {
            if (bits & 1u) != 0u {
                odd = felt_mul(odd, felt_load(factors[factor]));
            }
            factor++;
        }
        folded[i] = felt_store(felt_add(felt_add(low, high), odd));
    }
}
