
fn LEN_FUNCTION() -> u32 {
    return LEN;
}

// Each of the column's buffers but the last has a power of two of its elements.
fn ELEMENT_FUNCTION(gpu_field_at: u32) -> ITEM
{
    let gpu_field_within = gpu_field_at & ((1u << BITS) - 1u);
    var gpu_field_words: STORED_TYPE;
    switch gpu_field_at >> BITS {
CASES        default: {}
    }
    return VALUE;
}
