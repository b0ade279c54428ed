// Each thread finds two residues of f * x(X^g) + h * y.

struct Parameters {
    channels: Divisor,
    result_place: Place,
    x_place: Place,
    y_place: Place,
    len: u32,
    bits: u32,
    // 1 where x has wider words than the result, and 0 otherwise.
    x_shift: u32,
    // g for values, and 1 / g for coefficients.
    exponent: u32,
    holds_values: u32,
    has_y: u32,
    // For each of the result's channels, the channel of x, and f and h as they are prepared.
    sources: array<vec4<u32>, CHANNEL_VECTORS>,
    factors: array<vec4<u32>, MAX_CHANNELS>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(2) var<storage, read_write> results: array<Pair>;
@group(0) @binding(3) var<storage, read> xs: array<Stored>;
@group(0) @binding(4) var<storage, read> ys: array<Pair>;

REVERSAL

// Residue i of x(X^g), where x has this row.
fn permuted(row: u32, i: u32, prime: Prime) -> Word {
    // The index in x, plus n where a coefficient changes its sign.
    var power = i * parameters.exponent;
    if (parameters.holds_values != 0u) && (parameters.exponent != 1u) {
        let point = ((2u * reverse(i, parameters.bits)) + 1u) * parameters.exponent;
        power = reverse(within_row(point >> 1u), parameters.bits);
    }
    let x = unpack(xs[(row + within_row(power)) << parameters.x_shift]);
    return select(x, sub(prime.modulus, x), ((power >> parameters.bits) & 1u) != 0u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = 2u * thread_index(id);
    if index >= parameters.len {
        return;
    }
    let row = divide(index >> parameters.bits, parameters.channels);
    let channel = row.remainder;
    let prime = prime_of(channel);
    let i = within_row(index);
    var y: Pair;
    // id.z is zero. Without it, lavapipe compiles the kernel again for each value.
    if parameters.has_y != id.z {
        y = ys[(row_start(parameters.y_place, row.quotient, channel) + i) >> 1u];
    }
    let x_row = row_start(parameters.x_place, row.quotient, parameters.sources[channel >> 2u][channel & 3u]);
    let f = word(parameters.factors[channel].xy);
    let h = word(parameters.factors[channel].zw);
    let even = add_product(mul_full(permuted(x_row, i, prime), f), first(y), h, prime);
    let odd = add_product(mul_full(permuted(x_row, i + 1u, prime), f), second(y), h, prime);
    results[(parameters.result_place.x + index) >> 1u] = pair(reduce(even, prime), reduce(odd, prime));
}
