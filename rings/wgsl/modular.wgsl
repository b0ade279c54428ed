// Montgomery's reduction, with R one more than the greatest word, modulo a prime q below R / 4.
// Residues are plain, and constants are *prepared*: they carry a factor R.

struct Channel {
    modulus: vec2<u32>,
    // 1 / q modulo R.
    inverse: vec2<u32>,
    // R and 1 / n, both prepared.
    radix: vec2<u32>,
    scale: vec2<u32>,
    first_twiddle: u32,
}

@group(0) @binding(1) var<storage, read> channels: array<Channel>;
DISPATCH

struct Prime {
    modulus: Word,
    inverse: Word,
}

// Its high word is below q.
struct Double {
    low: Word,
    high: Word,
}

fn prime_of(channel: u32) -> Prime {
    return Prime(word(channels[channel].modulus), word(channels[channel].inverse));
}

// x / R, below 2q.
fn reduce_lazily(x: Double, prime: Prime) -> Word {
    let multiple = mul_full(mul_low(x.low, prime.inverse), prime.modulus);
    return sub(add(x.high, prime.modulus), multiple.high);
}

// x / R, below q.
fn reduce(x: Double, prime: Prime) -> Word {
    return reduce_once(reduce_lazily(x, prime), prime.modulus);
}

// sum + x * y, for any x and a y below q.
fn add_product(sum: Double, x: Word, y: Word, prime: Prime) -> Double {
    let product = mul_full(x, y);
    let low = add(sum.low, product.low);
    let carry = word(vec2<u32>(u32(is_below(low, product.low)), 0u));
    return Double(low, reduce_once(add(add(sum.high, product.high), carry), prime.modulus));
}

// The sum that reduces to a residue.
fn sum_of(residue: vec2<u32>) -> Double {
    return Double(word(vec2<u32>()), word(residue));
}

// The position of a run's first residue in x, and the residues from one polynomial to the next in y.
alias Place = vec2<u32>;

fn row_start(place: Place, polynomial: u32, channel: u32) -> u32 {
    return (place.x + (polynomial * place.y)) + (channel << parameters.bits);
}

// x modulo n.
fn within_row(x: u32) -> u32 {
    return x & ((1u << parameters.bits) - 1u);
}
