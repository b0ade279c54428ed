// Counts some indices into one buffer of the bins.
//
// Atomics on one address take turns. So each workgroup samples its indices, and counts those that it drew in its own
// memory: any index that is common is likely among them.

struct Parameters {
    len: u32,
    // The bins that the buffer has, and the last of all.
    first_bin: u32,
    bins: u32,
    last_bin: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
// The greatest index out of range.
@group(0) @binding(2) var<storage, read_write> excess: atomic<u32>;
@group(0) @binding(3) var<storage, read> indices: array<u32>;

DISPATCH

const thread_len = THREAD_LEN;

var<workgroup> samples: array<atomic<u32>, WORKGROUP_SIZE>;
var<workgroup> sample_counts: array<atomic<u32>, WORKGROUP_SIZE>;

fn slot(index: u32) -> u32 {
    return (index * 0x9e3779b1u) >> (32u - firstLeadingBit(WORKGROUP_THREADS));
}

fn add(index: u32, count: u32) {
    let bin = index - parameters.first_bin;
    if index > parameters.last_bin {
        atomicMax(&excess, index);
    } else if (index >= parameters.first_bin) && (bin < parameters.bins) {
        atomicAdd(&counts[bin], count);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = (workgroup_index(group) * (thread_len * WORKGROUP_THREADS)) + thread;
    var own: array<u32, thread_len>;
    for (var k = 0u; k < thread_len; k++) {
        own[k] = indices[min(first + (k * WORKGROUP_THREADS), parameters.len - 1u)];
    }
    atomicStore(&samples[thread], 0u);
    atomicStore(&sample_counts[thread], 0u);
    workgroupBarrier();
    atomicStore(&samples[slot(own[0])], own[0]);
    workgroupBarrier();
    for (var k = 0u; k < thread_len; k++) {
        if (first + (k * WORKGROUP_THREADS)) < parameters.len {
            if atomicLoad(&samples[slot(own[k])]) == own[k] {
                atomicAdd(&sample_counts[slot(own[k])], 1u);
            } else {
                add(own[k], 1u);
            }
        }
    }
    workgroupBarrier();
    let count = atomicLoad(&sample_counts[thread]);
    if count > 0u {
        add(atomicLoad(&samples[thread]), count);
    }
}
