
const chunk_start = 1u;
const chunk_end = 2u;
const parent = 4u;
const root = 8u;

fn start() -> State {
    return with_chain(low_initial, high_initial);
}

// A chunk has 16 blocks.
fn ends_chunk(block: Block) -> bool {
    return block.is_last || ((block.index & 15u) == 15u);
}

fn compress(state: State, block: Block) -> State {
    var flags = select(0u, chunk_start, (block.index & 15u) == 0u);
    flags |= select(0u, chunk_end, ends_chunk(block));
    flags |= select(0u, root, block.is_last && (block.index < 16u));
    let bytes = select(64u, block.message_bytes - (block.index * 64u), block.is_last);
    return blake_rounds(state, vec4(block.index >> 4u, 0u, bytes, flags));
}
