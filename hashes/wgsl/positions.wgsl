// Turns the indices of leaves into those of their rows in a shorter matrix, or of their siblings in the heap.

struct Parameters {
    len: u32,
    // The last leaf.
    last: u32,
    first: u32,
    shift: u32,
    flip: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> positions: array<u32>;
// The greatest index out of range.
@group(0) @binding(2) var<storage, read_write> excess: atomic<u32>;
@group(0) @binding(3) var<storage, read> indices: array<u32>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        if indices[i] > parameters.last {
            atomicMax(&excess, indices[i]);
        }
        positions[i] = ((parameters.first + min(indices[i], parameters.last)) >> parameters.shift) ^ parameters.flip;
    }
}
