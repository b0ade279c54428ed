// Writes each scalar's integer plus an offset, with a plane for each word, so that a window reads only its own.

struct Parameters {
    len: u32,
    first_scalar: u32,
    first_integer: u32,
    plane_len: u32,
    planes: u32,
    offset: array<vec4<u32>, 9>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> integers: array<u32>;
@group(0) @binding(2) var<storage, read> scalars: array<STORED_TYPE>;

DISPATCH
FUNCTIONS
@compute @workgroup_size(WORKGROUP_SIZE)
fn recode(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        var words = integer(scalars[parameters.first_scalar + i]);
        var carry = 0u;
        for (var plane = 0u; plane <= WORD_COUNT; plane++) {
            let word = select(0u, words[min(plane, WORD_COUNT - 1u)], plane < WORD_COUNT);
            let partial = word + parameters.offset[plane >> 2u][plane & 3u];
            let sum = partial + carry;
            carry = u32((partial < word) || (sum < partial));
            if plane < parameters.planes {
                integers[((plane * parameters.plane_len) + parameters.first_integer) + i] = sum;
            }
        }
    }
}
