
// Each workgroup folds a share of a buffer into one partial result.

struct Parameters {
    len: u32,
    packets: u32,
    groups: u32,
    first_partial: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> partials: array<Stored>;
@group(0) @binding(2) var<storage, read> values: array<Packet>;

DISPATCH
// Read only for a dot product.
@group(0) @binding(3) var<storage, read> weights: array<Packet>;

const is_dot = IS_DOT;
const threads = THREAD_COUNT;
// The packets that a thread asks for before it waits for the first.
const burst = BURST_LEN;

var<workgroup> slots: array<Stored, threads>;

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var total = IDENTITY();
    let stride = parameters.groups * (threads * burst);
    for (var first = (workgroup_index(group) * (threads * burst)) + thread; first < parameters.packets; first += stride) {
        var left: array<Packet, burst>;
        var right: array<Packet, burst>;
        for (var k = 0u; k < burst; k++) {
            let packet = min(first + (k * threads), parameters.packets - 1u);
            left[k] = values[packet];
            if is_dot {
                right[k] = weights[packet];
            }
        }
        for (var k = 0u; k < burst; k++) {
            var xs = split(left[k]);
            var ys = split(right[k]);
            for (var e = 0u; e < packet_len; e++) {
                if (((first + (k * threads)) * packet_len) + e) < parameters.len {
                    var x = unpack(xs[e]);
                    if is_dot {
                        x = felt_mul(x, unpack(ys[e]));
                    }
                    total = COMBINE(total, x);
                }
            }
        }
    }
    // Each slot is written once, so one barrier a round is enough.
    for (var width = threads >> 1u; width > 0u; width >>= 1u) {
        if (thread >= width) && (thread < (2u * width)) {
            slots[thread] = pack(total);
        }
        workgroupBarrier();
        if thread < width {
            total = COMBINE(total, unpack(slots[thread + width]));
        }
    }
    if thread == 0u {
        partials[parameters.first_partial + workgroup_index(group)] = pack(total);
    }
}
