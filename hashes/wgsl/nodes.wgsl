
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
            var digest = heap[2u * node];
            for (var i = 0u; i <= ((parameters.with_rows >> level) & 1u); i++) {
                digest = hash_pair(digest, heap[select(node, (2u * node) + 1u, i == 0u)]);
            }
            heap[node] = digest;
        }
        storageBarrier();
    }
}
