
// The parameter block says: 32 bytes of digest, no key, and no tree.
fn start() -> State {
    return with_chain(low_initial ^ vec4(0x01010020u, 0u, 0u, 0u), high_initial);
}

fn compress(state: State, block: Block) -> State {
    let bytes = select((block.index + 1u) * 64u, block.message_bytes, block.is_last);
    let mixed = blake_rounds(state, high_initial ^ vec4(bytes, 0u, select(0u, 0xffffffffu, block.is_last), 0u));
    return with_chain(low_chain(state) ^ low_chain(mixed), high_chain(state) ^ high_chain(mixed));
}
