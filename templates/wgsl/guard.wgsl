
// The words if they are below p. Otherwise zero, and the fault is noted.
fn felt_checked(words: FeltWords, fault: u32) -> FeltWords {
    var is_below = false;
COMPARISONS
    if is_below {
        return words;
    }
    gpu_field_faults |= fault;
    var zero: FeltWords;
    return zero;
}

fn felt_load(words: FeltWords) -> Felt {
    return felt_load_unchecked(felt_checked(words, UNREDUCED_LOAD));
}
