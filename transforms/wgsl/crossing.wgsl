// One stage of a transform whose butterflies join the same positions in two buffers.

struct Parameters {
    // The elements in a row.
    width: Divisor,
    len: u32,
    // A row's key is the exponent of its twiddle, or where there is no table, the twiddle itself.
    first_key: u32,
    key_step: u32,
    // The rows at which the two buffers start.
    low_row: u32,
    high_row: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> lows: array<ELEMENT_TYPE>;
@group(0) @binding(2) var<storage, read_write> highs: array<ELEMENT_TYPE>;
@group(0) @binding(3) var<storage, read> twiddles: array<ELEMENT_TYPE>;
@group(0) @binding(4) var<storage, read> factors: array<ELEMENT_TYPE>;

DISPATCH

fn twiddle(index: u32) -> ELEMENT_TYPE {
    return twiddles[index];
}

fn factor(index: u32) -> ELEMENT_TYPE {
    return factors[index];
}

fn store(i: u32, low: ELEMENT_TYPE, high: ELEMENT_TYPE) {
    lows[i] = low;
    highs[i] = high;
}
FUNCTIONS
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let row = divide(i, parameters.width).quotient;
        let key = parameters.first_key + (row * parameters.key_step);
        butterfly(i, lows[i], highs[i], parameters.low_row + row, parameters.high_row + row, key);
    }
}
