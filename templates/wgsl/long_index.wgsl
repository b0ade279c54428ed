fn gpu_field_long_index(len: u32, fault: u32, index: u64) -> u32 {
    return gpu_field_index(len, fault, u32(min(index, u64(len))));
}
