// One part of a fused expression, on a segment of the rows.

// The segment's rows, then two vectors for each view, one for each buffer, and the constants.
@group(0) @binding(0) var<uniform> parameters: array<vec4<u32>, PARAMETER_VECTORS>;

DISPATCH

// A view turns a row of the segment into a row of a buffer. This one has the first such row.
fn straight(view: u32, row: u32) -> u32 {
    return parameters[view].x + row;
}

// The same, then the period as a divisor.
fn cyclic(view: u32, row: u32) -> u32 {
    return divide(parameters[view].x + row, parameters[view].yz).remainder;
}

// A rotation of bit-reversed rows. The view has an offset and a shift, which keep the bits of the
// row that matter, an offset for those, their count, and then the rotation.
fn reversed(view: u32, row: u32) -> u32 {
    let words = parameters[view];
    let position = ((words.x + row) >> words.y) + words.z;
    return reverse(reverse(position, words.w) + parameters[view + 1u].x, words.w);
}

// A buffer has the step from row to row, and from column to column.
fn locate(steps: u32, row: u32, column: u32) -> u32 {
    return (row * parameters[steps].x) + (column * parameters[steps].y);
}

fn constant(word: u32) -> u32 {
    return parameters[word >> 2u][word & 3u];
}
BUFFERS_AND_FUNCTIONS
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = (workgroup_index(group) * GROUP_ROWS) + thread;
    if first < parameters[0].x {
        evaluate(first, parameters[0].x - 1u);
    }
}
