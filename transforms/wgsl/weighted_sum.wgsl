
// One level of a weighted sum of a column, for a spot check. Thread i sums every `threads`-th value from the i-th.

struct Parameters {
    threads: u32,
    // The terms of each thread, and so the weights.
    terms: u32,
    first_value: u32,
    value_step: u32,
    first_weight: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> sums: array<FeltWords>;
@group(0) @binding(2) var<storage, read> values: array<FeltWords>;
@group(0) @binding(3) var<storage, read> weights: array<FeltWords>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        var sum = felt_zero();
        var term = 0u;
        for (var row = i; row < (parameters.terms * parameters.threads); row += parameters.threads) {
            let value = felt_load(values[parameters.first_value + (row * parameters.value_step)]);
            sum = felt_add(sum, felt_mul(value, felt_load(weights[parameters.first_weight + term])));
            term++;
        }
        sums[i] = felt_store(sum);
    }
}
