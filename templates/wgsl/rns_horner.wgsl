
// Horner's rule on `count` lines of digits, from the last one down, modulo each channel.

struct Parameters {
    // The threads for each line.
    line: Divisor,
    threads: u32,
    count: u32,
    // Whether the values already have the higher digits.
    is_continued: u32,
    // The digits' radices are the moduli from this channel on. If it is zero, they are the words
    // of an integer in two's complement, and each channel's constant is their radix.
    first_radix: u32,
    channels: array<Channel, CHANNEL_COUNT>,
}

@group(0) @binding(1) var<storage, read_write> values: array<Residue>;
@group(0) @binding(2) var<storage, read> digits: array<Residue>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_index(id) < parameters.threads {
        let is_continued = opaque(parameters.is_continued, id) == 1u;
        let first_radix = opaque(parameters.first_radix, id);

        let place = divide(thread_index(id), parameters.line);
        let channel = parameters.channels[place.quotient];
        var value: Residue;
        if is_continued {
            value = values[thread_index(id)];
        } else if first_radix == 0u {
            var borrow: Residue;
            borrow[0] = digits[((parameters.count - 1u) * parameters.line.x) + place.remainder][WORD_COUNT - 1] >> 31u;
            value = sub(value, borrow, channel);
        }
        for (var j = opaque(parameters.count, id); j > 0u; j--) {
            var radix = constant(channel);
            if first_radix > 0u {
                radix = modulus(parameters.channels[(first_radix + j) - 1u]);
            }
            value = mul_add(value, radix, digits[((j - 1u) * parameters.line.x) + place.remainder], channel);
        }
        values[thread_index(id)] = value;
    }
}
