// Copies a buffer. On NVIDIA's cards this is three times as fast as the API's own copy.
@group(0) @binding(0) var<uniform> vectors: u32;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read> original: array<vec4<u32>>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < vectors {
        copy[i] = original[i];
    }
}
