
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = (workgroup_index(group) * GROUP_ROWS) + thread;
    if first < parameters[0].x {
        evaluate(first, parameters[0].x - 1u);
    }
}
