
// Builds tables of 2^bits entries each, one after another. Each table has a start and then a
// multiplier for each bit among the seeds. An entry is the start times the multipliers of its set bits.

struct Parameters {
    len: u32,
    bits: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> entries: array<FeltWords>;
@group(0) @binding(2) var<storage, read> seeds: array<FeltWords>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let start = (i >> parameters.bits) * (parameters.bits + 1u);
        var entry = felt_load(seeds[start]);
        for (var bit = 0u; bit < parameters.bits; bit++) {
            if ((i >> bit) & 1u) == 1u {
                entry = felt_mul(entry, felt_load(seeds[(start + 1u) + bit]));
            }
        }
        entries[i] = felt_store(entry);
    }
}
