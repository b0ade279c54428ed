// Copies the parameters to a short buffer, which saves an upload its submission.
@group(0) @binding(0) var<uniform> vectors: array<vec4<u32>, PARAMETER_VECTORS>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4<u32>>;

// Workgroup i copies vector i.
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3<u32>) {
    copy[group.x] = vectors[group.x];
}
