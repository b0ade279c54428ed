
@compute @workgroup_size(WORKGROUP_SIZE)
fn ENTRY(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        results[i] = OPERATION(OPERANDS);
    }
}
