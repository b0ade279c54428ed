
// What Blake2s and Blake3 share. A state is the chain's eight words, and then the block.

const initial = array<u32, 8>(INITIAL_WORDS);

// The rows of the 4 x 4 words that the rounds work on.
struct Rows {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

fn rotate(x: vec4<u32>, bits: u32) -> vec4<u32> {
    return (x >> vec4(bits)) | (x << vec4(32u - bits));
}

fn half_mix(rows: Rows, words: vec4<u32>, first_bits: u32, second_bits: u32) -> Rows {
    let a = (rows.a + words) + rows.b;
    let d = rotate(rows.d ^ a, first_bits);
    let c = rows.c + d;
    return Rows(a, rotate(rows.b ^ c, second_bits), c, d);
}

// The columns, and then the diagonals.
fn blake_round(rows: Rows, m0: vec4<u32>, m1: vec4<u32>, m2: vec4<u32>, m3: vec4<u32>) -> Rows {
    let s = half_mix(half_mix(rows, m0, 16u, 12u), m1, 8u, 7u);
    let t = half_mix(half_mix(Rows(s.a, s.b.yzwx, s.c.zwxy, s.d.wxyz), m2, 16u, 12u), m3, 8u, 7u);
    return Rows(t.a, t.b.wxyz, t.c.zwxy, t.d.yzwx);
}

fn low_chain(state: State) -> vec4<u32> {
    return vec4(state[0], state[1], state[2], state[3]);
}

fn high_chain(state: State) -> vec4<u32> {
    return vec4(state[4], state[5], state[6], state[7]);
}

fn with_chain(low: vec4<u32>, high: vec4<u32>) -> State {
    var state: State;
    state[0] = low.x; state[1] = low.y; state[2] = low.z; state[3] = low.w;
    state[4] = high.x; state[5] = high.y; state[6] = high.z; state[7] = high.w;
    return state;
}

const low_initial = vec4(initial[0], initial[1], initial[2], initial[3]);
const high_initial = vec4(initial[4], initial[5], initial[6], initial[7]);

// The new chain, without the old one fed forward.
fn blake_rounds(state: State, last_row: vec4<u32>) -> State {
    var rows = Rows(low_chain(state), high_chain(state), low_initial, last_row);
    ROUNDS
    return with_chain(rows.a ^ rows.c, rows.b ^ rows.d);
}
