
// Takes `count` lines of mixed-radix digits into some words of their integer, from the last one down:
// the words are multiplied by each modulus, and its digit is added. What that carries out of the
// last word replaces the digit, for the next words to take in.

struct Parameters {
    threads: u32,
    count: u32,
    // Whether the words already have the higher digits.
    is_continued: u32,
    word_count: u32,
    channels: array<Channel, CHANNEL_COUNT>,
}

@group(0) @binding(1) var<storage, read_write> words: array<Residue>;
@group(0) @binding(2) var<storage, read_write> digits: array<Residue>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = thread_index(id);
    if item < parameters.threads {
        let is_continued = opaque(parameters.is_continued, id) == 1u;
        let word_count = opaque(parameters.word_count, id);
        var zero: Residue;
        for (var i = 0u; i < word_count; i++) {
            var word = zero;
            if is_continued {
                word = words[(i * parameters.threads) + item];
            }
            for (var j = opaque(parameters.count, id); j > 0u; j--) {
                let position = ((j - 1u) * parameters.threads) + item;
                let radix = modulus(parameters.channels[j - 1u]);
                let digit = digits[position];
                digits[position] = high_half(word, radix, digit);
                word = low_half(word, radix, digit);
            }
            words[(i * parameters.threads) + item] = word;
        }
    }
}
