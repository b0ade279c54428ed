
// Blake3 joins its chunks as a tree. The finished subtrees wait on a stack, which follows a row's saved state.

fn stacked(depth: u32, word: u32, row: u32) -> u32 {
    return saved(24u + (8u * depth) + word, row);
}

fn join_chunks(compressed: State, block: Block, row: u32) -> State {
    var state = compressed;
    if ends_chunk(block) {
        // Each bit of the chunk's number stands for one subtree before it.
        let chunk = block.index >> 4u;
        var depth = countOneBits(chunk);
        let kept = select(countOneBits(chunk + 1u) - 1u, 0u, block.is_last);
        while depth > kept {
            depth--;
            var pair = start();
            POP_LEFT
            COPY_RIGHT
            state = blake_rounds(pair, vec4(0u, 0u, 64u, select(parent, parent | root, block.is_last && (depth == 0u))));
        }
        if !block.is_last {
            PUSH
            state = start();
        }
    }
    return state;
}
