
// The low `bits` bits of x in reverse, for 0 to 31 bits.
fn reverse(x: u32, bits: u32) -> u32 {
    return (reverseBits(x) >> 1u) >> (31u - bits);
}
