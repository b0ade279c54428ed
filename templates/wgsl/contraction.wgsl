
// For each output, the sum of a line of a matrix's values, each times the weight of its place.
//
// A workgroup takes a tile of outputs and one split of the terms. A few of its threads, the lanes,
// share the terms of each output. Each split has results of its own, which another dispatch sums.

struct Parameters {
    outputs: u32,
    terms: u32,
    splits: Divisor,
    groups: u32,
    lane_bits: u32,
    // Where a thread's number has its lane, and its place among the tile's outputs.
    lane_shift: u32,
    place_shift: u32,
    first_value: u32,
    output_step: u32,
    term_step: u32,
    first_weight: u32,
    first_result: u32,
    // Whether the results already hold the sums of earlier terms.
    is_continued: u32,
}

alias Value = VALUE_TYPE;

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> results: array<Stored>;
@group(0) @binding(2) var<storage, read> values: array<Value>;
@group(0) @binding(3) var<storage, read> weights: array<Stored>;

DISPATCH

const is_weighted = IS_WEIGHTED;
const threads = THREAD_COUNT;
// The outputs of one thread, which share its loads of the weights.
const thread_outputs = THREAD_OUTPUTS;
// The terms that share a reduction.
const burst = BURST_LEN;

// Whether the lanes' totals for all of a thread's outputs are summed together. That suits short rows, but
// slows the loop of a kernel that has one lane.
const sums_together = SUMS_TOGETHER;
// The lanes whose totals one thread adds at the end.
const last_lanes = 8u;

var<workgroup> slots: array<Stored, select(1u, thread_outputs, sums_together) * threads>;
FUNCTIONS
fn write_total(output: u32, split: u32, own: Felt) {
    if output < parameters.outputs {
        let position = (parameters.first_result + (split * parameters.outputs)) + output;
        var total = own;
        if parameters.is_continued == 1u {
            total = felt_add(total, unpack(results[position]));
        }
        results[position] = pack(total);
    }
}

// The sum of all lanes' totals, in lane 0.
fn sum_lanes(own: Felt, thread: u32, lane: u32) -> Felt {
    var total = own;
    for (var width = (1u << parameters.lane_bits) >> 1u; width > 0u; width >>= 1u) {
        slots[thread] = pack(total);
        workgroupBarrier();
        if lane < width {
            total = felt_add(total, unpack(slots[thread + (width << parameters.lane_shift)]));
        }
        workgroupBarrier();
    }
    return total;
}

// Leaves the sum of all lanes' slots in those of the first `last_lanes`.
fn fold_lanes(thread: u32, lane: u32) {
    workgroupBarrier();
    for (var width = (1u << parameters.lane_bits) >> 1u; width >= last_lanes; width >>= 1u) {
        if lane < width {
            for (var slot = thread; slot < (thread_outputs * threads); slot += threads) {
                slots[slot] = pack(felt_add(unpack(slots[slot]), unpack(slots[slot + (width << parameters.lane_shift)])));
            }
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = workgroup_index(id);
    if group < parameters.groups {
        let tile = divide(group, parameters.splits);
        let lanes = 1u << parameters.lane_bits;
        let places = threads >> parameters.lane_bits;
        let lane = (thread >> parameters.lane_shift) & (lanes - 1u);
        let first_output = (tile.quotient * (thread_outputs * places)) + ((thread >> parameters.place_shift) & (places - 1u));

        var lines: array<u32, thread_outputs>;
        for (var r = 0u; r < thread_outputs; r++) {
            let output = min(first_output + (r * places), parameters.outputs - 1u);
            lines[r] = parameters.first_value + (output * parameters.output_step);
        }
        var no_value: Value;
        var no_weight: Stored;
        var totals: array<Felt, thread_outputs>;
        let stride = parameters.splits.x * (burst * lanes);
        for (var first = (tile.remainder * (burst * lanes)) + lane; first < parameters.terms; first += stride) {
            var xs: array<array<Value, burst>, thread_outputs>;
            var ws: array<Stored, burst>;
            // A term past the end is loaded too, and then dropped: a branch would hold up the loads after it.
            for (var k = 0u; k < burst; k++) {
                let is_past = (first + (k * lanes)) >= parameters.terms;
                let term = min(first + (k * lanes), parameters.terms - 1u);
                for (var r = 0u; r < thread_outputs; r++) {
                    xs[r][k] = values[lines[r] + (term * parameters.term_step)];
                    if is_past && !is_weighted {
                        xs[r][k] = no_value;
                    }
                }
                if is_weighted {
                    ws[k] = weights[parameters.first_weight + term];
                    if is_past {
                        ws[k] = no_weight;
                    }
                }
            }
            for (var r = 0u; r < thread_outputs; r++) {
                totals[r] = accumulate(totals[r], OPERANDS);
            }
        }
        if !sums_together {
            for (var r = 0u; r < thread_outputs; r++) {
                let total = sum_lanes(totals[r], thread, lane);
                if lane == 0u {
                    write_total(first_output + (r * places), tile.remainder, total);
                }
            }
        } else if lanes == 1u {
            for (var r = 0u; r < thread_outputs; r++) {
                write_total(first_output + (r * places), tile.remainder, totals[r]);
            }
        } else {
            for (var r = 0u; r < thread_outputs; r++) {
                slots[(r * threads) + thread] = pack(totals[r]);
            }
            fold_lanes(thread, lane);
            // The lanes share out the outputs, so that all have work.
            for (var r = lane; r < thread_outputs; r += lanes) {
                let first = ((r * threads) + thread) - (lane << parameters.lane_shift);
                var total = unpack(slots[first]);
                for (var other = 1u; other < min(lanes, last_lanes); other++) {
                    total = felt_add(total, unpack(slots[first + (other << parameters.lane_shift)]));
                }
                write_total(first_output + (r * places), tile.remainder, total);
            }
        }
    }
}
