
// The message's own nonce has zeros wherever the addend has ones.
fn nonce_words(addend: u32) -> Nonce {
    let low = message[parameters.nonce_word] | (addend << parameters.nonce_shift);
    let high = message[parameters.nonce_word + 1u] | ((addend >> 1u) >> (31u - parameters.nonce_shift));
    return array<u32, 2>(low, high);
}

fn sample_of(state: State) -> vec2<u32> {
    return vec2(state[0], state[1]);
}
