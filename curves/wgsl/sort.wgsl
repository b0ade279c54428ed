// A counting sort of a batch's digits by bucket: `count`, `total` and `spread` find where each bucket starts, `scatter`
// lists the digits, and `mark` cuts the list into equal slices.
//
// An integer carries half a window's range in each window, so a digit is its window less that, with no carry. Zeros are
// dropped. An entry has its digit's sign in bit 31, and its base below bit 30.

struct Parameters {
    len: u32,
    plane_len: u32,
    planes: u32,
    window_bits: u32,
    windows: u32,
    // A round has one set of buckets, and a window for each copy of the bases.
    rounds: u32,
    first_round: u32,
    copy_len: u32,
    // The workgroups for each window.
    tiles: Divisor,
    copies: Divisor,
    buckets: u32,
    max_slices: u32,
    min_slice_bits: u32,
    // `scatter` may pass over a round 2^this times, each for a band of its buckets, whose entries then stay in the cache.
    max_band_bits: u32,
    // The entries of a batch that one band in each round can take.
    band_entries: u32,
}

// The bucket of a slice's first entry, this slice's place among all that have some of it, and their count.
struct Slice {
    bucket: u32,
    place: u32,
    places: u32,
    // 32 times its entries, and the bits of a whole slice's. Zero if it has none.
    size: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
// Each bucket's count, then its start, and at last its end.
@group(0) @binding(1) var<storage, read_write> cursors: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> positions: array<u32>;
@group(0) @binding(2) var<storage, read> integers: array<u32>;
// The count of all entries, and then each tile of the buckets' own.
@group(0) @binding(3) var<storage, read_write> totals: array<u32>;
@group(0) @binding(3) var<storage, read> entry_count: u32;
@group(0) @binding(4) var<storage, read_write> entries: array<u32>;
// Each bucket's first entry. In the list it has the bucket's number instead, with a flag.
@group(0) @binding(5) var<storage, read_write> heads: array<u32>;
@group(0) @binding(6) var<storage, read_write> slices: array<Slice>;

DISPATCH

const thread_len = THREAD_LEN;
const tile_len = thread_len * WORKGROUP_THREADS;
const head_flag = 1u << 30u;
const no_bucket = 0x7fffffffu;

// Atomics on one address take turns. So a workgroup samples its buckets, and counts those that it drew in its own memory.
var<workgroup> samples: array<atomic<u32>, WORKGROUP_SIZE>;
var<workgroup> sample_counts: array<atomic<u32>, WORKGROUP_SIZE>;
var<workgroup> partials: array<u32, WORKGROUP_SIZE>;

fn slot(bucket: u32) -> u32 {
    return (bucket * 0x9e3779b1u) >> (32u - firstLeadingBit(WORKGROUP_THREADS));
}

// The digit's bucket within its round, with its sign in bit 31.
fn digit(window: u32, i: u32) -> u32 {
    let bit = window * parameters.window_bits;
    let last = parameters.planes - 1u;
    let low = integers[(min(bit >> 5u, last) * parameters.plane_len) + i];
    let high = integers[(min((bit + (parameters.window_bits - 1u)) >> 5u, last) * parameters.plane_len) + i];
    let half = 1u << (parameters.window_bits - 1u);
    let bits = ((low >> (bit & 31u)) | ((high << 1u) << (31u - (bit & 31u)))) & ((2u * half) - 1u);
    let signed = select((bits - half) - 1u, ((half - bits) - 1u) | 0x80000000u, bits < half);
    return select(signed, no_bucket, bits == half);
}

// A workgroup's digits.
struct Tile {
    round: u32,
    band: u32,
    copy: u32,
    index: u32,
}

fn tile_of(group: u32, band_bits: u32) -> Tile {
    let tile = divide(group, parameters.tiles);
    let turn = divide(tile.quotient, parameters.copies);
    return Tile(turn.quotient >> band_bits, turn.quotient & ((1u << band_bits) - 1u), turn.remainder, tile.remainder);
}

// Counts a tile's digits into the cursors, and may list each at the position that it drew.
fn place_tile(tile: Tile, band_bits: u32, thread: u32, is_listed: bool) {
    let window = ((tile.copy * parameters.rounds) + parameters.first_round) + tile.round;
    let first_bucket = tile.round << (parameters.window_bits - 1u);
    let is_real = (window < parameters.windows) && (first_bucket < parameters.buckets);
    let first = (tile.index * tile_len) + thread;
    var digits: array<u32, thread_len>;
    for (var k = 0u; k < thread_len; k++) {
        let i = first + (k * WORKGROUP_THREADS);
        let own = digit(window, min(i, parameters.len - 1u));
        let band = (own & no_bucket) >> ((parameters.window_bits - 1u) - band_bits);
        digits[k] = select(no_bucket, own + first_bucket, (is_real && (i < parameters.len)) && ((own != no_bucket) && (band == tile.band)));
    }
    atomicStore(&samples[thread], no_bucket);
    atomicStore(&sample_counts[thread], 0u);
    workgroupBarrier();
    if digits[0] != no_bucket {
        atomicStore(&samples[slot(digits[0] & no_bucket)], digits[0] & no_bucket);
    }
    workgroupBarrier();

    var places: array<u32, thread_len>;
    var sampled = 0u;
    for (var k = 0u; k < thread_len; k++) {
        let bucket = digits[k] & no_bucket;
        if bucket != no_bucket {
            if atomicLoad(&samples[slot(bucket)]) == bucket {
                places[k] = atomicAdd(&sample_counts[slot(bucket)], 1u);
                sampled |= 1u << k;
            } else {
                places[k] = atomicAdd(&cursors[bucket], 1u);
            }
        }
    }
    workgroupBarrier();
    let drawn = atomicLoad(&sample_counts[thread]);
    if drawn > 0u {
        let start = atomicAdd(&cursors[atomicLoad(&samples[thread])], drawn);
        if is_listed {
            partials[thread] = start;
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < thread_len; k++) {
        if is_listed && (digits[k] != no_bucket) {
            var position = places[k];
            if ((sampled >> k) & 1u) == 1u {
                position += partials[slot(digits[k] & no_bucket)];
            }
            entries[position] = (digits[k] & 0x80000000u) | (((tile.copy * parameters.copy_len) + first) + (k * WORKGROUP_THREADS));
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var band_bits = parameters.max_band_bits;
    while (band_bits > 0u) && ((entry_count >> (band_bits - 1u)) <= parameters.band_entries) {
        band_bits--;
    }
    let tile = tile_of(workgroup_index(group), parameters.max_band_bits);
    if (tile.band >> band_bits) == 0u {
        place_tile(tile, band_bits, thread, true);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    place_tile(tile_of(workgroup_index(group), 0u), 0u, thread, false);
}

// The sum over this thread and all before it.
fn running_sum(own: u32, thread: u32) -> u32 {
    var sum = own;
    for (var distance = 1u; distance < WORKGROUP_THREADS; distance *= 2u) {
        partials[thread] = sum;
        workgroupBarrier();
        if thread >= distance {
            sum += partials[thread - distance];
        }
        workgroupBarrier();
    }
    return sum;
}

fn sum_counts(first: u32) -> u32 {
    var sum = 0u;
    for (var bucket = first; bucket < min(first + thread_len, parameters.buckets); bucket++) {
        sum += positions[bucket];
    }
    return sum;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn total(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    let sum = running_sum(sum_counts((tile * tile_len) + (thread * thread_len)), thread);
    if thread == (WORKGROUP_THREADS - 1u) {
        totals[tile + 1u] = sum;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn spread(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    var earlier = 0u;
    for (var other = thread; other < tile; other += WORKGROUP_THREADS) {
        earlier += totals[other + 1u];
    }
    atomicStore(&samples[thread], running_sum(earlier, thread));
    let first = (tile * tile_len) + (thread * thread_len);
    let own = sum_counts(first);
    let before = running_sum(own, thread) - own;
    var start = atomicLoad(&samples[WORKGROUP_THREADS - 1u]) + before;
    for (var bucket = first; bucket < min(first + thread_len, parameters.buckets); bucket++) {
        let len = positions[bucket];
        positions[bucket] = start;
        start += len;
        if (bucket + 1u) == parameters.buckets {
            totals[0] = start;
        }
    }
}

fn start_of(bucket: u32) -> u32 {
    return select(positions[max(bucket, 1u) - 1u], 0u, bucket == 0u);
}

// The slices are as short as their count allows, so that a list with many zeros dropped still fills the GPU.
fn slice_at(i: u32) -> Slice {
    let len = positions[parameters.buckets - 1u];
    var bits = parameters.min_slice_bits;
    while (bits < MAX_SLICE_BITS) && (len > (parameters.max_slices << bits)) {
        bits++;
    }
    let first = i << bits;
    if first >= len {
        return Slice(0u, 0u, 0u, 0u);
    }
    var bucket = 0u;
    for (var width = 1u << firstLeadingBit(parameters.buckets); width > 0u; width >>= 1u) {
        let next = bucket + width;
        if (next < parameters.buckets) && (positions[next - 1u] <= first) {
            bucket = next;
        }
    }
    let first_slice = start_of(bucket) >> bits;
    let last_slice = (positions[bucket] - 1u) >> bits;
    return Slice(bucket, i - first_slice, (last_slice - first_slice) + 1u, (min(len - first, 1u << bits) << 5u) | bits);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn mark(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.buckets {
        let start = start_of(i);
        if start < positions[i] {
            heads[i] = entries[start];
            entries[start] = head_flag | i;
        }
    }
    if i < parameters.max_slices {
        slices[i] = slice_at(i);
    }
}
