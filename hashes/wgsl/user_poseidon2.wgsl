fn first_layer(state: array<Felt, WIDTH>) -> array<Felt, WIDTH> {
    FIRST_BODY
}

fn full_round(state: array<Felt, WIDTH>, index: u32) -> array<Felt, WIDTH> {
    var constants: array<Felt, WIDTH>;
    switch index {
        FULL_CASES default: {}
    }
    FULL_BODY
}

fn partial_round(state: array<Felt, WIDTH>, index: u32) -> array<Felt, WIDTH> {
    var constants: array<Felt, 1>;
    switch index {
        PARTIAL_CASES default: {}
    }
    PARTIAL_BODY
}

fn permute(input: array<Felt, WIDTH>) -> array<Felt, WIDTH> {
    var state = first_layer(input);
    for (var i = 0u; i < FULL_ROUNDS; i++) {
        if (2u * i) == FULL_ROUNDS {
            for (var j = 0u; j < PARTIAL_ROUNDS; j++) {
                state = partial_round(state, j);
            }
        }
        state = full_round(state, i);
    }
    return state;
}
