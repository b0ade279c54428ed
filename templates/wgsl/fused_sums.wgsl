
// Each thread sums some outputs over its rows, and each workgroup writes a row of partial sums.

@group(0) @binding(BINDING) var<storage, read_write> partials: array<STORED_TYPE>;

const slot_count = SLOT_COUNT;

var<private> totals: array<STORED_TYPE, TOTAL_COUNT>;
var<workgroup> slots: array<STORED_TYPE, slot_count>;

fn accumulate(row: u32, total: u32, words: STORED_TYPE) {
    if row < parameters[0].x {
        totals[total] = add_stored(totals[total], words);
    }
}

fn write_sum(own: STORED_TYPE, position: u32, thread: u32) {
    var sum = own;
    for (var end = WORKGROUP_THREADS; end > 1u; end -= min(end >> 1u, slot_count)) {
        let width = min(end >> 1u, slot_count);
        if (thread < end) && (thread >= (end - width)) {
            slots[thread - (end - width)] = sum;
        }
        workgroupBarrier();
        if thread < width {
            sum = add_stored(sum, slots[thread]);
        }
        workgroupBarrier();
    }
    if thread == 0u {
        partials[position] = sum;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var first = (workgroup_index(group) * GROUP_ROWS) + thread; first < parameters[0].x; first += parameters[0].y * GROUP_ROWS) {
        evaluate(first, parameters[0].x - 1u);
    }
    let start = workgroup_index(group) * parameters[0].z;
WRITES
}
