// x * y + z, low word first.
fn mul_add(x: u32, y: u32, z: u32) -> vec2<u32> {
    let sum = (u64(x) * u64(y)) + u64(z);
    return vec2<u32>(u32(sum), u32(sum >> 32u));
}
