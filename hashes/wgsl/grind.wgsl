
// Each thread tries the nonce that is its index past the message's.

alias Nonce = array<u32, NONCE_WORDS>;

struct Parameters {
    // The bits of the sample that must be zero.
    mask: vec2<u32>,
    len: u32,
    // The message's, with its padding.
    words: u32,
    message_bytes: u32,
    // Where the nonce starts, and at which bit of that word.
    nonce_word: u32,
    nonce_shift: u32,
    sample_word: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
// From the end, of the first thread that has succeeded.
@group(0) @binding(1) var<storage, read_write> distance: atomic<u32>;
@group(0) @binding(2) var<storage, read> message: array<u32>;

fn message_word(k: u32, nonce: Nonce) -> u32 {
    var word = message[k];
    PICK_NONCE
    return word;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let thread = thread_index(id);
    if (thread < parameters.len) && (atomicLoad(&distance) < (parameters.len - thread)) {
        let nonce = nonce_words(thread);
        var state = start();
        for (var i = 0u; (i * block_words) < parameters.words; i++) {
            let k = i * block_words;
            PUT_SOME
            state = compress(state, Block(i, parameters.message_bytes, (k + block_words) >= parameters.words));
        }
        if all((sample_of(state) & parameters.mask) == vec2(0u)) {
            atomicMax(&distance, parameters.len - thread);
        }
    }
}
