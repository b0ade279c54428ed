
// The same bindings, an element at a time: a power is bound by arithmetic, not by memory.
@group(0) @binding(1) var<storage, read_write> powers: array<FeltWords>;
@group(0) @binding(2) var<storage, read> bases: array<FeltWords>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn power(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        let base = felt_load(bases[i]);
        var value = felt_select(felt_one(), base, parameters.top > 0u);
        if parameters.is_continued == 1u {
            value = felt_load(powers[i]);
        }
        for (var done = 1u; (parameters.lowest + done) < parameters.top; done++) {
            let bit = (parameters.top - 1u) - done;
            value = felt_square(value);
            if ((parameters.operand[bit >> 7u][(bit >> 5u) & 3u] >> (bit & 31u)) & 1u) == 1u {
                value = felt_mul(value, base);
            }
        }
        powers[i] = felt_store(value);
    }
}
