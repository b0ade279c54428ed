
fn nonce_words(addend: u32) -> Nonce {
    return plus(FIRST_NONCE, addend);
}

fn sample_of(state: State) -> vec2<u32> {
    var words: Nonce;
    PICK_SAMPLE
    let integer = low_words(words);
    return vec2(integer[0], integer[1]);
}
