// Copies listed rows of some columns from one buffer to another.

struct Parameters {
    // The units in an element.
    element: Divisor,
    columns: Divisor,
    // The first column's position, the step from column to column, and the step from row to row.
    source: vec3<u32>,
    first_pair: u32,
    destination: vec3<u32>,
    threads: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> destination: array<UNIT_TYPE>;
@group(0) @binding(2) var<storage, read> source: array<UNIT_TYPE>;

DISPATCH
// A row of the destination, and the row of the source that it gets.
@group(0) @binding(3) var<storage, read> pairs: array<vec2<u32>>;

fn position(steps: vec3<u32>, column: u32, row: u32) -> u32 {
    return ((steps.x + (column * steps.y)) + (row * steps.z)) * parameters.element.x;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        let unit = divide(i, parameters.element);
        let column = divide(unit.quotient, parameters.columns);
        let rows = pairs[parameters.first_pair + column.quotient];
        let value = source[position(parameters.source, column.remainder, rows.y) + unit.remainder];
        destination[position(parameters.destination, column.remainder, rows.x) + unit.remainder] = value;
    }
}
