// What the kernels of every hash share.

alias State = array<u32, STATE_WORDS>;
alias Digest = DIGEST_TYPE;

const block_words = BLOCK_WORDS;

struct Block {
    index: u32,
    // Without the padding.
    message_bytes: u32,
    is_last: bool,
}

DISPATCH

fn digest_of(state: State) -> Digest {
    return DIGEST_WORDS;
}
