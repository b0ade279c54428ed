// Each thread sums two integers' digits in a group of four channels. It reads them as 32-bit words, whatever their width.

struct Parameters {
    groups: Divisor,
    result_place: Place,
    len: u32,
    bits: u32,
    channel_count: u32,
    // The words in all of an integer's digits, and log2 of those in one.
    terms: u32,
    word_bits: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(2) var<storage, read_write> results: array<Pair>;
@group(0) @binding(3) var<storage, read> digits: array<u32>;
// For each channel a constant, and a prepared factor for every term.
@group(0) @binding(4) var<storage, read> weights: array<vec2<u32>>;

struct Lane {
    even: Double,
    odd: Double,
    prime: Prime,
    channel: u32,
    first_factor: u32,
}

// Those past the last channel repeat it.
fn lane(wanted: u32) -> Lane {
    let channel = min(wanted, parameters.channel_count - 1u);
    let start = channel * (parameters.terms + 1u);
    return Lane(sum_of(weights[start]), sum_of(weights[start]), prime_of(channel), channel, start + 1u);
}

fn add_term(own: ptr<function, Lane>, term: u32, digit: vec2<u32>) {
    let factor = word(weights[(*own).first_factor + term]);
    (*own).even = add_product((*own).even, word(vec2<u32>(digit.x, 0u)), factor, (*own).prime);
    (*own).odd = add_product((*own).odd, word(vec2<u32>(digit.y, 0u)), factor, (*own).prime);
}

fn store(own: Lane, polynomial: u32, i: u32) {
    let position = row_start(parameters.result_place, polynomial, own.channel) + i;
    results[position >> 1u] = pair(reduce(own.even, own.prime), reduce(own.odd, own.prime));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = 2u * thread_index(id);
    if index >= parameters.len {
        return;
    }
    let group = divide(index >> parameters.bits, parameters.groups);
    let i = within_row(index);
    // id.z is zero. Without it, lavapipe compiles the kernel again for each value.
    let terms = parameters.terms + id.z;
    let first_word = ((group.quotient * terms) << parameters.bits) + (i << parameters.word_bits);
    var a = lane(4u * group.remainder);
    var b = lane(a.channel + 1u);
    var c = lane(a.channel + 2u);
    var d = lane(a.channel + 3u);
    for (var term = 0u; term < terms; term++) {
        let high = term & parameters.word_bits;
        let position = (first_word + ((term - high) << parameters.bits)) + high;
        let digit = vec2<u32>(digits[position], digits[(position + 1u) + parameters.word_bits]);
        add_term(&a, term, digit);
        add_term(&b, term, digit);
        add_term(&c, term, digit);
        add_term(&d, term, digit);
    }
    store(a, group.quotient, i);
    store(b, group.quotient, i);
    store(c, group.quotient, i);
    store(d, group.quotient, i);
}
