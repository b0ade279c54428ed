// Long work runs in slices, and a slice of many workgroups in rows of a fixed length.
@group(0) @binding(SLICE_BINDING) var<uniform> first_workgroup: u32;

fn workgroup_index(group: vec3<u32>) -> u32 {
    return first_workgroup + ((group.y * ROW_WORKGROUPS) + group.x);
}

// For workgroups of WORKGROUP_SIZE threads.
fn thread_index(id: vec3<u32>) -> u32 {
    return (first_workgroup * WORKGROUP_THREADS) + ((id.y * ROW_THREADS) + id.x);
}
