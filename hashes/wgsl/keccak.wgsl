
// A state is Keccak-f[1600]'s 25 lanes, each with its low word first.

// Two words for each round.
@group(0) @binding(5) var<storage, read> constants: array<u32>;

fn start() -> State {
    var state: State;
    return state;
}

// To the left, by 1 to 31 bits.
fn rotate(lane: vec2<u32>, bits: u32) -> vec2<u32> {
    return (lane << vec2(bits)) | (lane.yx >> vec2(32u - bits));
}

fn keccak_round(state: State) -> State {
    PARITIES
    THETA
    RHO_AND_PI
    var result: State;
    CHI
    return result;
}

fn compress(absorbed: State, block: Block) -> State {
    var state = absorbed;
    for (var i = 0u; i < ROUNDS; i++) {
        state = keccak_round(state);
        state[0] ^= constants[2u * i];
        state[1] ^= constants[(2u * i) + 1u];
    }
    return state;
}
