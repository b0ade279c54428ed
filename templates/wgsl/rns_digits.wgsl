
// Garner's method: turns `count` lines of residues into the digits of the mixed radix that the moduli
// form, lowest first. A channel's constant is the inverse of the product of the moduli before it.

struct Parameters {
    threads: u32,
    count: u32,
    channels: array<Channel, CHANNEL_COUNT>,
}

@group(0) @binding(1) var<storage, read_write> digits: array<Residue>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = thread_index(id);
    if item < parameters.threads {
        var zero: Residue;
        for (var i = 1u; i < opaque(parameters.count, id); i++) {
            let channel = parameters.channels[i];
            var lower = zero;
            for (var j = i; j > 0u; j--) {
                let radix = modulus(parameters.channels[j - 1u]);
                lower = mul_add(lower, radix, digits[((j - 1u) * parameters.threads) + item], channel);
            }
            let position = (i * parameters.threads) + item;
            digits[position] = mul_add(sub(digits[position], lower, channel), constant(channel), zero, channel);
        }
    }
}
