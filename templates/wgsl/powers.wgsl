
// Fills a buffer with powers of one element. A thread finds its first power by squaring and
// multiplying, and each later one with a single product. Its positions are 2^thread_bits apart.

struct Parameters {
    len: u32,
    thread_bits: u32,
    // log2 of the powers that each thread makes.
    run_bits: u32,
    is_reversed: u32,
    // A thread's first exponent is `offset`, lowest word first, with its own number at `thread_shift`.
    offset: vec2<u32>,
    thread_shift: u32,
    // Its exponents are 2^step_bit apart.
    step_bit: u32,
    // The bit length of any exponent.
    exponent_bits: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> powers: array<Stored>;
@group(0) @binding(2) var<storage, read> bases: array<Stored>;

DISPATCH

fn ordered(index: u32, bits: u32) -> u32 {
    return select(index, reverse(index, bits), parameters.is_reversed == 1u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let thread = thread_index(id);
    if (thread >> parameters.thread_bits) == 0u {
        let number = ordered(thread, parameters.thread_bits);
        var square = unpack(bases[0]);
        var ratio = square;
        var power = felt_one();
        for (var bit = 0u; bit < parameters.exponent_bits; bit++) {
            // Below the shift this wraps, to a place that the number does not have.
            let place = min(bit - parameters.thread_shift, 31u);
            if (((parameters.offset[bit >> 5u] >> (bit & 31u)) | (number >> place)) & 1u) == 1u {
                power = felt_mul(power, square);
            }
            ratio = felt_select(ratio, square, bit == parameters.step_bit);
            square = felt_square(square);
        }
        for (var k = 0u; (k >> parameters.run_bits) == 0u; k++) {
            let i = (ordered(k, parameters.run_bits) << parameters.thread_bits) + thread;
            if i < parameters.len {
                powers[i] = pack(power);
            }
            power = felt_mul(power, ratio);
        }
    }
}
