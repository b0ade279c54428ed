
// One level of a scan. Each thread takes a run of neighbouring elements: `total` folds it, and
// `spread` writes its running values, given what the earlier runs carry into it.
//
// Horner's rule is the scan that goes down from the last element, with total * point + x as its step.

struct Parameters {
    len: u32,
    packets: u32,
    // The position of this buffer's first run among the totals, or the carries.
    first_run: u32,
    // This level's point is the bound one, squared so often.
    squarings: u32,
    // Whether an element's running value leaves the element out.
    is_exclusive: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> totals: array<Stored>;
@group(0) @binding(1) var<storage, read_write> results: array<Packet>;
@group(0) @binding(2) var<storage, read> values: array<Packet>;
@group(0) @binding(3) var<storage, read> points: array<Stored>;
@group(0) @binding(4) var<storage, read> carries: array<Stored>;

DISPATCH

const is_horner = IS_HORNER;
const threads = THREAD_COUNT;
const run_bits = RUN_BITS;
const run_packets = 1u << run_bits;

// A workgroup's runs pass through here, so that neighbouring threads move neighbouring packets.
var<workgroup> tile: array<Packet, (threads * run_packets)>;

// Each run has its packets in another order, which spreads a step of all threads over the banks.
fn slot(packet: u32) -> u32 {
    return packet ^ ((packet >> run_bits) & (run_packets - 1u));
}

fn load_tile(first_run: u32, thread: u32) {
    for (var k = 0u; k < run_packets; k++) {
        let packet = (k * threads) + thread;
        tile[slot(packet)] = values[min((first_run << run_bits) + packet, parameters.packets - 1u)];
    }
    workgroupBarrier();
}

fn level_point() -> Felt {
    var point = felt_one();
    if is_horner {
        point = unpack(points[0]);
        for (var done = 0u; done < parameters.squarings; done++) {
            point = felt_square(point);
        }
    }
    return point;
}

// The k-th of `count` places, in the scan's direction.
fn nth(k: u32, count: u32) -> u32 {
    return select(k, (count - 1u) - k, is_horner);
}

fn advance(state: Felt, point: Felt, x: Stored) -> Felt {
    var scaled = state;
    if is_horner {
        scaled = felt_mul(state, point);
    }
    return COMBINE(scaled, unpack(x));
}

@compute @workgroup_size(threads)
fn total(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_run = workgroup_index(group) * threads;
    load_tile(first_run, thread);
    let run = first_run + thread;
    if (run << run_bits) < parameters.packets {
        let point = level_point();
        var state = IDENTITY();
        for (var k = 0u; k < run_packets; k++) {
            let packet = nth(k, run_packets);
            var xs = split(tile[slot((thread << run_bits) + packet)]);
            for (var j = 0u; j < packet_len; j++) {
                let e = nth(j, packet_len);
                if ((((run << run_bits) + packet) * packet_len) + e) < parameters.len {
                    state = advance(state, point, xs[e]);
                }
            }
        }
        totals[parameters.first_run + run] = pack(state);
    }
}

@compute @workgroup_size(threads)
fn spread(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_run = workgroup_index(group) * threads;
    load_tile(first_run, thread);
    let run = first_run + thread;
    if (run << run_bits) < parameters.packets {
        let point = level_point();
        var state = unpack(carries[parameters.first_run + run]);
        for (var k = 0u; k < run_packets; k++) {
            let packet = nth(k, run_packets);
            let place = slot((thread << run_bits) + packet);
            var xs = split(tile[place]);
            for (var j = 0u; j < packet_len; j++) {
                let e = nth(j, packet_len);
                if ((((run << run_bits) + packet) * packet_len) + e) < parameters.len {
                    let before = state;
                    state = advance(state, point, xs[e]);
                    xs[e] = pack(felt_select(state, before, parameters.is_exclusive == 1u));
                }
            }
            tile[place] = join(xs);
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < run_packets; k++) {
        let packet = (k * threads) + thread;
        if ((first_run << run_bits) + packet) < parameters.packets {
            results[(first_run << run_bits) + packet] = tile[slot(packet)];
        }
    }
}
