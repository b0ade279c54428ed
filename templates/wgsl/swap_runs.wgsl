// Exchanges the bit of an index that picks one of two buffers with a low bit: the odd runs of the
// first buffer swap with the even runs of the second.

struct Parameters {
    // The units in a run.
    run: Divisor,
    threads: u32,
    // The units from an even run to the odd one. With 0 and one run, the buffers swap whole.
    offset: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> lows: array<UNIT_TYPE>;
@group(0) @binding(2) var<storage, read_write> highs: array<UNIT_TYPE>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        let even = i + (divide(i, parameters.run).quotient * parameters.run.x);
        let odd = even + parameters.offset;
        let value = lows[odd];
        lows[odd] = highs[even];
        highs[even] = value;
    }
}
