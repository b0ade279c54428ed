// Each thread finds one integer's digits. A digit is a weighted sum of its channel's residue and of the digits before it.

struct Parameters {
    x_place: Place,
    len: u32,
    bits: u32,
    channel_count: u32,
    // Otherwise only the residue has a weight.
    is_exact: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(2) var<storage, read_write> digits: array<Stored>;
@group(0) @binding(3) var<storage, read> xs: array<Stored>;
// For each channel a constant, and a prepared factor for every channel.
@group(0) @binding(4) var<storage, read> weights: array<vec2<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_index(id);
    if index >= parameters.len {
        return;
    }
    // id.z is zero. Without it, lavapipe compiles the kernel again for each value.
    let count = parameters.channel_count + id.z;
    let polynomial = index >> parameters.bits;
    let first_digit = ((polynomial * count) << parameters.bits) + within_row(index);
    for (var channel = 0u; channel < count; channel++) {
        let prime = prime_of(channel);
        let first_factor = (channel * (count + 1u)) + 1u;
        let x = unpack(xs[row_start(parameters.x_place, polynomial, channel) + within_row(index)]);
        var sum = add_product(sum_of(weights[first_factor - 1u]), x, word(weights[first_factor + channel]), prime);
        for (var earlier = 0u; earlier < (channel * parameters.is_exact); earlier++) {
            let digit = unpack(digits[first_digit + (earlier << parameters.bits)]);
            sum = add_product(sum, digit, word(weights[first_factor + earlier]), prime);
        }
        digits[first_digit + (channel << parameters.bits)] = pack(reduce(sum, prime));
    }
}
