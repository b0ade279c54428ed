
// A state is the chain's eight words, and then the block. Words are big-endian only between these two swaps.

fn rotate(x: u32, bits: u32) -> u32 {
    return (x >> bits) | (x << (32u - bits));
}

fn swap_bytes(x: u32) -> u32 {
    return (rotate(x, 8u) & 0xff00ff00u) | (rotate(x, 24u) & 0x00ff00ffu);
}

fn with_chain(s: array<u32, 8>) -> State {
    var state: State;
    state[0] = s[0]; state[1] = s[1]; state[2] = s[2]; state[3] = s[3];
    state[4] = s[4]; state[5] = s[5]; state[6] = s[6]; state[7] = s[7];
    return state;
}

fn start() -> State {
    return with_chain(array<u32, 8>(INITIAL_WORDS));
}

// From the words 16, 15, 7 and 2 before it.
fn next_scheduled(first: u32, second: u32, third: u32, fourth: u32) -> u32 {
    let low = (rotate(second, 7u) ^ rotate(second, 18u)) ^ (second >> 3u);
    let high = (rotate(fourth, 17u) ^ rotate(fourth, 19u)) ^ (fourth >> 10u);
    return (first + low) + (third + high);
}

fn sha_round(s: array<u32, 8>, word: u32) -> array<u32, 8> {
    let choice = s[6] ^ (s[4] & (s[5] ^ s[6]));
    let majority = (s[0] & s[1]) | (s[2] & (s[0] | s[1]));
    let first = ((s[7] + word) + choice) + ((rotate(s[4], 6u) ^ rotate(s[4], 11u)) ^ rotate(s[4], 25u));
    let second = majority + ((rotate(s[0], 2u) ^ rotate(s[0], 13u)) ^ rotate(s[0], 22u));
    return array<u32, 8>(first + second, s[0], s[1], s[2], s[3] + first, s[4], s[5], s[6]);
}

fn compress(state: State, block: Block) -> State {
    var s = array<u32, 8>(state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]);
    ROUNDS
    s = array<u32, 8>(
        s[0] + state[0], s[1] + state[1], s[2] + state[2], s[3] + state[3],
        s[4] + state[4], s[5] + state[5], s[6] + state[6], s[7] + state[7],
    );
    if block.is_last {
        s = array<u32, 8>(
            swap_bytes(s[0]), swap_bytes(s[1]), swap_bytes(s[2]), swap_bytes(s[3]),
            swap_bytes(s[4]), swap_bytes(s[5]), swap_bytes(s[6]), swap_bytes(s[7]),
        );
    }
    return with_chain(s);
}
