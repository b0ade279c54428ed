
// An MSM after its sort: `accumulate` sums slices of the sorted list into the buckets, `combine` merges the slices'
// leftovers and then folds the buckets, and `collect` writes what the host finishes. `prepare` makes the bases.

struct Parameters {
    // The threads.
    len: u32,
    first_point: u32,
    first_result: u32,
    first_plane: u32,
    // All of them, and the bits of one's number within its round.
    buckets: u32,
    bucket_bits: u32,
    level: u32,
    is_merge: u32,
    rounds: Divisor,
    round_planes: Divisor,
}

// See `sort.wgsl`.
struct Slice {
    bucket: u32,
    place: u32,
    places: u32,
    size: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
// The buckets, and then each slice's part of a bucket that an earlier slice began.
@group(0) @binding(1) var<storage, read_write> sums: array<Sum>;
@group(0) @binding(1) var<storage, read> folded: array<Sum>;
@group(0) @binding(2) var<storage, read> points: array<Words>;
@group(0) @binding(3) var<storage, read> entries: array<u32>;
@group(0) @binding(4) var<storage, read> heads: array<u32>;
@group(0) @binding(5) var<storage, read> slices: array<Slice>;
@group(0) @binding(6) var<storage, read_write> planes: array<SUM_WORDS_TYPE>;
@group(0) @binding(7) var<storage, read_write> bases: array<Words>;
// One more than the index of a point that is off the curve.
@group(0) @binding(8) var<storage, read_write> off_curve: atomic<u32>;

const head_flag = 1u << 30u;

@compute @workgroup_size(threads)
fn prepare(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = (workgroup_index(group) * threads) + thread;
    if i < parameters.len {
        let words = to_working(points[i]);
        if !is_infinite(words) && !is_on_curve(unpack(words, false)) {
            atomicMax(&off_curve, i + 1u);
        }
        bases[i] = words;
    }
}

@compute @workgroup_size(threads)
fn accumulate(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = (workgroup_index(group) * threads) + thread;
    let size = select(0u, slices[min(i, parameters.len - 1u)].size, i < parameters.len);
    if size != 0u {
        let first = i << (size & 31u);
        // The bound holds even if a driver has dropped the sort.
        let last = first + min((size >> 5u) - 1u, (1u << MAX_SLICE_BITS) - 1u);
        var slot = parameters.buckets + i;
        var sum: Sum;
        var next = entries[first];
        for (var position = first; position != (last + 1u); position++) {
            var entry = next;
            next = entries[min(position + 1u, last)];
            if (entry & head_flag) != 0u {
                sums[slot] = sum;
                slot = entry & (head_flag - 1u);
                entry = heads[slot];
                var identity: Sum;
                sum = identity;
            }
            sum = add_point(sum, points[parameters.first_point + (entry & (head_flag - 1u))], (entry >> 31u) == 1u);
        }
        sums[slot] = sum;
    }
}

// Adds `count` sums, which lie `stride` apart, to another.
struct Task {
    total: u32,
    first: u32,
    stride: u32,
    count: u32,
}

// A bucket's parts are a tree with four children at each node. The thread of a second child adds three to the first.
fn merge(i: u32) -> Task {
    let slice = slices[i];
    let bits = 2u * parameters.level;
    let stride = 1u << bits;
    let own = parameters.buckets + i;
    let count = min(3u, (((slice.places - slice.place) + stride) - 1u) >> bits);
    let is_second = (slice.place & ((4u * stride) - 1u)) == stride;
    return Task(select(own - stride, slice.bucket, slice.place == stride), own, stride, select(0u, count, is_second));
}

// Each level adds the upper half of a round's first row to the lower, and leaves that half as a new row. Those rows are
// halved alike. So bucket 0 ends as the sum of all, and bucket 2^k as the sum of those whose number has bit k.
fn fold(i: u32) -> Task {
    let half_bits = parameters.bucket_bits - (parameters.level + 1u);
    let row = divide(i >> half_bits, parameters.rounds);
    let start = select((1u << parameters.bucket_bits) >> row.quotient, 0u, row.quotient == 0u);
    let total = ((row.remainder << parameters.bucket_bits) + start) + (i & ((1u << half_bits) - 1u));
    return Task(total, total + (1u << half_bits), 0u, 1u);
}

@compute @workgroup_size(threads)
fn combine(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = (workgroup_index(group) * threads) + thread;
    var task: Task;
    if i < parameters.len {
        if parameters.is_merge == 1u {
            task = merge(i);
        } else {
            task = fold(i);
        }
    }
    // The total stays in memory. Held in a variable, it makes NVIDIA's compiler spill most of a G2 addition.
    for (var done = 0u; done < task.count; done++) {
        let other = task.first + (done * task.stride);
        if is_identity(sums[task.total]) {
            sums[task.total] = sums[other];
        } else if !is_identity(sums[other]) {
            sums[task.total] = add_other(sums[task.total], sums[other]);
        }
    }
}

@compute @workgroup_size(threads)
fn collect(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = (workgroup_index(group) * threads) + thread;
    if i < parameters.len {
        let plane = divide(parameters.first_plane + i, parameters.round_planes);
        planes[parameters.first_result + i] = export_sum(folded[(plane.quotient << parameters.bucket_bits) + ((1u << plane.remainder) >> 1u)]);
    }
}
