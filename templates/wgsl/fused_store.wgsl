
fn STORE(row: u32, position: u32, words: STORED_TYPE) {
    if row < parameters[0].x {
        BUFFER[position] = words;
    }
}
