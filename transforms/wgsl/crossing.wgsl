// Stages of a transform whose butterflies join the same positions in several buffers.

struct Parameters {
    // A key is the exponent of a twiddle, or where there is no table, the twiddle itself. These are
    // the first row's, as a heap.
    first_keys: vec4<u32>,
    // The elements in a row.
    width: Divisor,
    len: u32,
    // What a row adds to the keys of the highest stage. Each lower stage doubles it.
    key_step: u32,
    // The row at which the first buffer starts, and the rows from there to the next.
    first_row: u32,
    row_step: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> twiddles: array<ELEMENT_TYPE>;
@group(0) @binding(2) var<storage, read> factors: array<ELEMENT_TYPE>;

DISPATCH

fn first_key(node: u32) -> u32 {
    return parameters.first_keys[node];
}

fn twiddle(index: u32) -> ELEMENT_TYPE {
    return twiddles[index];
}

fn factor(index: u32) -> ELEMENT_TYPE {
    return factors[index];
}
BUFFERS
FUNCTIONS
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let row = divide(i, parameters.width).quotient;
        butterflies(i, parameters.first_row + row, parameters.row_step, row * parameters.key_step);
    }
}
