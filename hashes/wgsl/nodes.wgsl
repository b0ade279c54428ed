
// Each workgroup hashes its nodes of one level, and then their ancestors, for which it needs no other's.

struct Parameters {
    // Those of the lowest level. The first is a power of two.
    first: u32,
    len: u32,
    levels: u32,
    // A bit for each level whose places hold the digests of its rows.
    with_rows: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> heap: array<Digest>;

// Each node waits at its first descendant's thread. After a `storageBarrier`, naga's SPIR-V need not show another thread's writes.
var<workgroup> passed: array<Digest, PASSED_LEN>;

fn hash_pair(left: Digest, right: Digest) -> Digest {
    var state = start();
    BLOCKS
    return digest_of(state);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = parameters.first + (workgroup_index(group) * WORKGROUP_THREADS);
    let last = (parameters.first + parameters.len) - 1u;
    for (var level = 0u; level < parameters.levels; level++) {
        let node = (first >> level) + thread;
        if (thread < (WORKGROUP_THREADS >> level)) && (node <= (last >> level)) {
            let place = thread << level;
            var digest: Digest;
            var other: Digest;
            if level == 0u {
                digest = heap[2u * node];
            } else {
                digest = passed[place];
            }
            // A missing sibling's zeros are in the heap.
            if (level == 0u) || (((2u * node) + 1u) > (last >> (level - 1u))) {
                other = heap[(2u * node) + 1u];
            } else {
                other = passed[place + (1u << (level - 1u))];
            }
            for (var i = 0u; i <= ((parameters.with_rows >> level) & 1u); i++) {
                if i == 1u {
                    other = heap[node];
                }
                digest = hash_pair(digest, other);
            }
            heap[node] = digest;
            if (level + 1u) < parameters.levels {
                passed[place] = digest;
            }
        }
        workgroupBarrier();
    }
}
