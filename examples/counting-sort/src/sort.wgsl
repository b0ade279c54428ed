// A counting sort of the lowest bytes of some field elements.

// One buffer's share of a column.
struct Rows {
    start: u32,
    len: u32,
}

struct Bucket {
    digit: u32,
    start: u32,
    len: u32,
}

const bins = 256u;

@group(0) @binding(0) var<uniform> rows: Rows;
@group(0) @binding(1) var<storage, read> values: array<FpWords>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> buckets: array<Bucket>;
@group(0) @binding(4) var<storage, read_write> bucket_count: u32;
@group(0) @binding(5) var<storage, read_write> digits: array<u32>;

var<workgroup> own_counts: array<atomic<u32>, bins>;
// The elements in a bin and all before it, and how many of those bins have any.
var<workgroup> totals: array<vec2<u32>, bins>;

// A workgroup counts its rows in its own memory first, so that few atomics meet.
@compute @workgroup_size(bins)
fn count(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) bin: u32) {
    if id.x < rows.len {
        atomicAdd(&own_counts[fp_to_canonical(fp_load(values[id.x]))[0] & (bins - 1u)], 1u);
    }
    workgroupBarrier();
    atomicAdd(&counts[bin], atomicLoad(&own_counts[bin]));
}

// One workgroup scans the counts, and lists the bins that are not empty.
@compute @workgroup_size(bins)
fn scan(@builtin(local_invocation_index) bin: u32) {
    let len = atomicLoad(&counts[bin]);
    var total = vec2(len, u32(len > 0u));
    for (var distance = 1u; distance < bins; distance *= 2u) {
        totals[bin] = total;
        workgroupBarrier();
        if bin >= distance {
            total += totals[bin - distance];
        }
        workgroupBarrier();
    }
    if len > 0u {
        buckets[total.y - 1u] = Bucket(bin, total.x - len, len);
    }
    if bin == (bins - 1u) {
        bucket_count = total.y;
    }
}

// A workgroup for each bucket writes its digit to those of its rows that this buffer has.
@compute @workgroup_size(bins)
fn fill(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let bucket = buckets[group.x];
    let end = min(bucket.start + bucket.len, rows.start + rows.len);
    for (var row = max(bucket.start, rows.start) + thread; row < end; row += bins) {
        digits[row - rows.start] = bucket.digit;
    }
}
