// Turns a count of workgroups into the slices of a dispatch. Workgroup i writes slice i.

struct Parameters {
    // The count's position.
    index: u32,
    max: u32,
    slice_len: u32,
    row_len: u32,
}

struct Slice {
    // As `entry.rs` reads them: the first workgroup, the end, the number 2, and the whole count.
    bounds: vec4<u32>,
    @size(240) grid: vec3<u32>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> slices: array<Slice>;
@group(0) @binding(2) var<storage, read_write> excess: atomic<u32>;
@group(0) @binding(3) var<storage, read> counts: array<u32>;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3<u32>) {
    var count = counts[parameters.index];
    if count > parameters.max {
        atomicMax(&excess, count);
        count = 0u;
    }
    let first = group.x * parameters.slice_len;
    let len = min(max(count, first) - first, parameters.slice_len);
    let rows = (len + (parameters.row_len - 1u)) >> countTrailingZeros(parameters.row_len);
    slices[group.x] = Slice(vec4(first, first + len, 2u, count), vec3(min(len, parameters.row_len), rows, 1u));
}
