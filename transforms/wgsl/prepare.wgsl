// Copies the first `len` twiddles of a table in their prepared form.

@group(0) @binding(0) var<uniform> len: u32;
@group(0) @binding(1) var<storage, read_write> entries: array<PREPARED_TYPE>;
@group(0) @binding(2) var<storage, read> twiddles: array<ELEMENT_TYPE>;

DISPATCH
FUNCTIONS
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < len {
        entries[i] = prepare(twiddles[i]);
    }
}
