// x * y + z, low word first. A product of two halves leaves room for two more halves.
fn mul_add(x: u32, y: u32, z: u32) -> vec2<u32> {
    let x0 = x & 0xffffu;
    let x1 = x >> 16u;
    let y0 = y & 0xffffu;
    let y1 = y >> 16u;
    let low = (x0 * y0) + (z & 0xffffu);
    let left = ((x1 * y0) + (low >> 16u)) + (z >> 16u);
    let right = (x0 * y1) + (left & 0xffffu);
    return vec2<u32>((x * y) + z, ((x1 * y1) + (left >> 16u)) + (right >> 16u));
}
