// One level of a scan of `u32`s. A workgroup takes a tile of four strips, and each thread a vector of every strip:
// `total` sums the tile, and `spread` writes its running sums, given what the earlier tiles carry into it.

struct Parameters {
    len: u32,
    tiles: u32,
    // The position of this buffer's first tile among the totals, or the carries.
    first_tile: u32,
    is_exclusive: u32,
    has_carries: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4<u32>>;
// Becomes 1 if a sum does not fit.
@group(0) @binding(2) var<storage, read_write> has_overflow: atomic<u32>;
@group(0) @binding(3) var<storage, read> values: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> carries: array<u32>;

DISPATCH

var<workgroup> sums: array<u32, WORKGROUP_SIZE>;
var<workgroup> strip_sums: array<vec4<u32>, WORKGROUP_SIZE>;
var<private> wrapped: bool;

fn position(tile: u32, strip: u32, thread: u32) -> u32 {
    return (((4u * tile) + strip) * WORKGROUP_THREADS) + thread;
}

// Zeros past the end.
fn load(vector: u32) -> vec4<u32> {
    let is_inside = (vec4(4u * vector) + vec4(0u, 1u, 2u, 3u)) < vec4(parameters.len);
    return select(vec4(0u), values[min(vector, (parameters.len - 1u) >> 2u)], is_inside);
}

fn checked_add(x: u32, y: u32) -> u32 {
    wrapped |= (x + y) < x;
    return x + y;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn total(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    if tile < parameters.tiles {
        var sum = 0u;
        for (var strip = 0u; strip < 4u; strip++) {
            let x = load(position(tile, strip, thread));
            sum = checked_add(sum, checked_add(checked_add(x.x, x.y), checked_add(x.z, x.w)));
        }
        // Each slot is written once, so one barrier a round is enough.
        for (var width = WORKGROUP_THREADS >> 1u; width > 0u; width >>= 1u) {
            if (thread >= width) && (thread < (2u * width)) {
                sums[thread] = sum;
            }
            workgroupBarrier();
            if thread < width {
                sum = checked_add(sum, sums[thread + width]);
            }
        }
        if wrapped {
            atomicStore(&has_overflow, 1u);
        }
        if thread == 0u {
            totals[parameters.first_tile + tile] = sum;
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn spread(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    if tile < parameters.tiles {
        var xs: array<vec4<u32>, 4>;
        var own: vec4<u32>;
        for (var strip = 0u; strip < 4u; strip++) {
            xs[strip] = load(position(tile, strip, thread));
            own[strip] = (xs[strip].x + xs[strip].y) + (xs[strip].z + xs[strip].w);
        }
        var running = own;
        strip_sums[thread] = running;
        workgroupBarrier();
        for (var distance = 1u; distance < WORKGROUP_THREADS; distance *= 2u) {
            if thread >= distance {
                running += strip_sums[thread - distance];
            }
            workgroupBarrier();
            strip_sums[thread] = running;
            workgroupBarrier();
        }
        let whole = strip_sums[WORKGROUP_THREADS - 1u];
        var carry = carries[parameters.first_tile + tile] * parameters.has_carries;
        for (var strip = 0u; strip < 4u; strip++) {
            let x = xs[strip];
            let before = vec4(carry + (running[strip] - own[strip])) + vec4(0u, x.x, x.x + x.y, own[strip] - x.w);
            if (4u * position(tile, strip, thread)) < parameters.len {
                results[position(tile, strip, thread)] = before + (x * (1u - parameters.is_exclusive));
            }
            carry += whole[strip];
        }
    }
}
