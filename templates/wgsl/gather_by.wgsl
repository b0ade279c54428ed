// Copies the rows that some indices name, of some columns, if they are in this buffer of the source.

struct Parameters {
    // The units in an element.
    element: Divisor,
    columns: Divisor,
    // The first position, the step from column to column, and the step from row to row.
    source: vec3<u32>,
    first_index: u32,
    destination: vec3<u32>,
    threads: u32,
    // The rows that the buffer has, and the last that the whole source has.
    first_row: u32,
    rows: u32,
    last_row: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> destination: array<UNIT_TYPE>;
// The greatest index out of range.
@group(0) @binding(2) var<storage, read_write> excess: atomic<u32>;
@group(0) @binding(3) var<storage, read> source: array<UNIT_TYPE>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;

DISPATCH

fn position(steps: vec3<u32>, column: u32, row: u32) -> u32 {
    return ((steps.x + (column * steps.y)) + (row * steps.z)) * parameters.element.x;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        let unit = divide(i, parameters.element);
        let column = divide(unit.quotient, parameters.columns);
        let index = indices[parameters.first_index + column.quotient];
        let row = index - parameters.first_row;
        if index > parameters.last_row {
            atomicMax(&excess, index);
        } else if (index >= parameters.first_row) && (row < parameters.rows) {
            let value = source[position(parameters.source, column.remainder, row) + unit.remainder];
            destination[position(parameters.destination, column.remainder, column.quotient) + unit.remainder] = value;
        }
    }
}
