
// What the fields' `load` functions report through.
var<private> gpu_field_fault: u32;

fn gpu_field_note(fault: u32) {
    gpu_field_fault = select(gpu_field_fault, fault, gpu_field_fault == 0u);
}
