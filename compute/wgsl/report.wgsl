
@group(0) @binding(FAULT_BINDING) var<storage, read_write> gpu_field_faults: atomic<u32>;

// `gpu_field_fault` gets the line of this thread's first index out of range.

// It has no branch, so that a kernel with many indices still compiles quickly.
fn gpu_field_in_range(len: u32, line: u32, index: u32) -> u32 {
    gpu_field_fault = select(gpu_field_fault, line, (index >= len) & (gpu_field_fault == 0u));
    return select(0u, index, index < len);
}

// Lavapipe gives a thread a budget of iterations, and past it ends every loop after one round.
fn gpu_field_check_loops(two: u32) {
    var rounds = 0u;
    loop {
        rounds++;
        continuing {
            break if rounds >= two;
        }
    }
    gpu_field_fault = select(LOOP_CUT_SHORT, gpu_field_fault, rounds == 2u);
}

fn gpu_field_report() {
    if gpu_field_fault != 0u {
        atomicMax(&gpu_field_faults, gpu_field_fault);
    }
}
