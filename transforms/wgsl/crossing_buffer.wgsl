
@group(0) @binding(BINDING) var<storage, read_write> BUFFER: array<ELEMENT_TYPE>;

fn LOAD(i: u32) -> ELEMENT_TYPE {
    return BUFFER[i];
}

fn STORE(i: u32, words: ELEMENT_TYPE) {
    BUFFER[i] = words;
}
