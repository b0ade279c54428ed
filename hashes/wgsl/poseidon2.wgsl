
// The full rounds' constants, and then the partial ones'.
@group(0) @binding(5) var<storage, read> constants: array<u32>;

fn start() -> State {
    var state: State;
    return state;
}

// Each kind of round is called in one place, which keeps the code within a GPU's instruction cache.
fn compress(state: State, block: Block) -> State {
    var limbs = first_layer(state);
    for (var i = 0u; i < FULL_ROUNDS; i++) {
        if (2u * i) == FULL_ROUNDS {
            for (var j = 0u; j < PARTIAL_ROUNDS; j++) {
                let first = (FULL_ROUNDS * STATE_WORDS) + (j * ELEMENT_WORDS);
                limbs = partial_round(limbs, PARTIAL_CONSTANT);
            }
        }
        let first = i * STATE_WORDS;
        limbs = full_round(limbs, FULL_CONSTANTS);
    }
    return to_words(limbs);
}
