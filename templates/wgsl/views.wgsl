
// A view turns a row of the segment into a row of a buffer. This one has the first such row, and the step.
fn straight(view: u32, row: u32) -> u32 {
    return parameters[view].x + (row * parameters[view].y);
}

// An offset and the period as a divisor, and then a straight view of the remainder.
fn cyclic(view: u32, row: u32) -> u32 {
    return straight(view + 1u, divide(parameters[view].x + row, parameters[view].yz).remainder);
}

// A rotation of bit-reversed rows. The view has an offset and a shift, which keep the bits of the
// row that matter, an offset for those, their count, and then the rotation.
fn reversed(view: u32, row: u32) -> u32 {
    let words = parameters[view];
    let position = ((words.x + row) >> words.y) + words.z;
    return reverse(reverse(position, words.w) + parameters[view + 1u].x, words.w);
}

// A buffer has the step from row to row, and from column to column.
fn locate(steps: u32, row: u32, column: u32) -> u32 {
    return (row * parameters[steps].x) + (column * parameters[steps].y);
}

fn constant(word: u32) -> u32 {
    return parameters[word >> 2u][word & 3u];
}
