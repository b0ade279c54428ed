
// x^exponent, with 0^0 = 1.
fn felt_pow(x: Felt, exponent: u32) -> Felt {
    var power = felt_select(x, felt_one(), exponent == 0u);
    for (var bit = 31u - countLeadingZeros(exponent | 1u); bit > 0u; bit--) {
        power = felt_square(power);
        if ((exponent >> (bit - 1u)) & 1u) == 1u {
            power = felt_mul(power, x);
        }
    }
    return power;
}
