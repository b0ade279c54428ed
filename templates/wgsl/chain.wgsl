// x = x * y again and again, for each pair of elements.

struct Parameters {
    len: u32,
    rounds: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;

DISPATCH
@group(0) @binding(1) var<storage, read_write> results: array<STORED_TYPE>;
@group(0) @binding(2) var<storage, read> xs: array<STORED_TYPE>;
@group(0) @binding(3) var<storage, read> ys: array<STORED_TYPE>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let y = ys[i];
        var x = start(xs[i]);
        for (var done = 0u; done < parameters.rounds; done++) {
            x = advance(x, y);
        }
        results[i] = finish(x);
    }
}
