
// Calls a user's function on each row of a slice. Every name here has the reserved prefix.

// The slice's rows, its first position, the number 2 and the shift that ends a bit reversal; then two vectors
// for each view, one for each buffer, and the constants.
@group(0) @binding(0) var<uniform> gpu_field_parameters: array<vec4<u32>, PARAMETER_VECTORS>;
@group(0) @binding(1) var<storage, read_write> gpu_field_fault_word: atomic<u32>;
@group(0) @binding(SLICE_BINDING) var<uniform> gpu_field_first_workgroup: u32;
BUFFERS
var<private> gpu_field_fault: u32;
// True, though no compiler can tell.
var<private> gpu_field_is_true: bool;

// A row's first fault may have caused its others.
fn gpu_field_note(fault: u32) {
    if gpu_field_fault == 0u {
        gpu_field_fault = fault;
    }
}

fn gpu_field_index(len: u32, fault: u32, index: u32) -> u32 {
    if index < len {
        return index;
    }
    gpu_field_note(fault);
    return 0u;
}

// Lavapipe gives a thread a budget of iterations, and past it ends every loop after one round.
fn gpu_field_loops_still_run() -> bool {
    var rounds = 0u;
    loop {
        rounds++;
        continuing {
            break if rounds >= gpu_field_parameters[0].z;
        }
    }
    return rounds == 2u;
}

@compute @workgroup_size(THREAD_COUNT)
fn gpu_field_main(@builtin(global_invocation_id) gpu_field_id: vec3<u32>) {
    let gpu_field_row = ((gpu_field_first_workgroup + (gpu_field_id.y * ROW_WORKGROUPS)) * THREAD_COUNT) + gpu_field_id.x;
    gpu_field_is_true = gpu_field_id.z == 0u;
    if gpu_field_row < gpu_field_parameters[0].x {
STATEMENTS
        let gpu_field_worst = select(LOOP_CUT_SHORT, gpu_field_fault, gpu_field_loops_still_run());
        if gpu_field_worst != 0u {
            atomicMax(&gpu_field_fault_word, gpu_field_worst);
        }
    }
}
