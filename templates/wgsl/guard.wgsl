
// The words if each coordinate is below p. Otherwise zero, and the fault is noted.
fn felt_checked(words: FeltWords, fault: u32) -> FeltWords {
    var is_reduced = true;
    var is_below: bool;
COMPARISONS
    if is_reduced {
        return words;
    }
    gpu_field_note(fault);
    var zero: FeltWords;
    return zero;
}

fn felt_load(words: FeltWords) -> Felt {
    return felt_load_unchecked(felt_checked(words, UNREDUCED_LOAD));
}
