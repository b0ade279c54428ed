// Copies a rectangle of elements between two buffers, each with its own steps.
//
// The rectangle is made of lines. Threads take it in patches of a few lines, so that in a
// transposition both the reads and the writes of a workgroup fall in runs.

struct Parameters {
    // The units in an element.
    element: Divisor,
    threads: u32,
    // log2 of the lines in a patch.
    patch_bits: u32,
    line_len: Divisor,
    lines: u32,
    // The first element's position, the step along a line, and the step from line to line.
    source: vec3<u32>,
    destination: vec3<u32>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> destination: array<UNIT_TYPE>;
@group(0) @binding(2) var<storage, read> source: array<UNIT_TYPE>;

DISPATCH

fn position(steps: vec3<u32>, along: u32, line: u32) -> u32 {
    return ((steps.x + (along * steps.y)) + (line * steps.z)) * parameters.element.x;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    let unit = divide(i, parameters.element);
    let across = unit.quotient >> parameters.patch_bits;
    let along = divide(across, parameters.line_len);
    let line = (along.quotient << parameters.patch_bits) + (unit.quotient - (across << parameters.patch_bits));
    if (i < parameters.threads) && (line < parameters.lines) {
        let value = source[position(parameters.source, along.remainder, line) + unit.remainder];
        destination[position(parameters.destination, along.remainder, line) + unit.remainder] = value;
    }
}
