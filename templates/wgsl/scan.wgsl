
// One level of a scan. Each thread takes a run of neighbouring elements: `total` folds it, and
// `spread` writes its running values, given what the earlier runs carry into it.
//
// Horner's rule is the scan that goes down from the last element, with total * point + x as its step.

struct Parameters {
    len: u32,
    runs: u32,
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

const is_horner = IS_HORNER;
const run_packets = RUN_PACKETS;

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

@compute @workgroup_size(WORKGROUP_SIZE)
fn total(@builtin(global_invocation_id) id: vec3<u32>) {
    let run = (id.y * ROW_THREADS) + id.x;
    if run < parameters.runs {
        let point = level_point();
        var state = IDENTITY();
        for (var k = 0u; k < run_packets; k++) {
            let packet = (run * run_packets) + nth(k, run_packets);
            if (packet * packet_len) < parameters.len {
                var xs = split(values[packet]);
                for (var j = 0u; j < packet_len; j++) {
                    let e = nth(j, packet_len);
                    if ((packet * packet_len) + e) < parameters.len {
                        state = advance(state, point, xs[e]);
                    }
                }
            }
        }
        totals[parameters.first_run + run] = pack(state);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn spread(@builtin(global_invocation_id) id: vec3<u32>) {
    let run = (id.y * ROW_THREADS) + id.x;
    if run < parameters.runs {
        let point = level_point();
        var state = unpack(carries[parameters.first_run + run]);
        for (var k = 0u; k < run_packets; k++) {
            let packet = (run * run_packets) + nth(k, run_packets);
            if (packet * packet_len) < parameters.len {
                var xs = split(values[packet]);
                for (var j = 0u; j < packet_len; j++) {
                    let e = nth(j, packet_len);
                    if ((packet * packet_len) + e) < parameters.len {
                        let before = state;
                        state = advance(state, point, xs[e]);
                        xs[e] = pack(felt_select(state, before, parameters.is_exclusive == 1u));
                    }
                }
                results[packet] = join(xs);
            }
        }
    }
}
