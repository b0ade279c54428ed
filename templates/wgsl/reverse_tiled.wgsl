
const item_words = ITEM_WORDS;
const edge_bits = EDGE_BITS;
const edge = 1u << edge_bits;
// A thread moves this many words of each tile.
const turns = ((edge * edge) * item_words) / WORKGROUP_SIZE;
// One spare word keeps the words of a tile's column in different banks.
const row_slots = (edge * item_words) + 1u;

var<workgroup> firsts: array<u32, edge * row_slots>;
var<workgroup> seconds: array<u32, edge * row_slots>;

// The row of a thread's word in its tile, and its place in that row.
fn place(thread: u32, turn: u32) -> Division {
    return divide((turn * WORKGROUP_SIZE) + thread, Divisor(edge * item_words, 0xffffffffu / (edge * item_words)));
}

// For small items. A workgroup reads two tiles by rows, and writes each in the other's place.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    let middle_bits = parameters.bits - (2u * edge_bits);
    let middle = tile & ((1u << middle_bits) - 1u);
    let other_middle = reverse(middle, middle_bits);
    if (tile < parameters.count) && (middle <= other_middle) {
        let column = (tile >> middle_bits) * parameters.column_len;
        let starts = vec2<u32>(column) + (vec2<u32>(middle, other_middle) * (edge * item_words));
        let row_len = item_index(1u, 0u, 0u) * item_words;
        for (var turn = 0u; turn < turns; turn++) {
            let word = place(thread, turn);
            let offset = (word.quotient * row_len) + word.remainder;
            let slot = (word.quotient * row_slots) + word.remainder;
            firsts[slot] = data[starts.x + offset];
            seconds[slot] = data[starts.y + offset];
        }
        workgroupBarrier();
        for (var turn = 0u; turn < turns; turn++) {
            let word = place(thread, turn);
            let offset = (word.quotient * row_len) + word.remainder;
            let item = divide(word.remainder, Divisor(item_words, 0xffffffffu / item_words));
            let row = reverse(item.quotient, edge_bits);
            let slot = ((row * row_slots) + (reverse(word.quotient, edge_bits) * item_words)) + item.remainder;
            data[starts.x + offset] = seconds[slot];
            data[starts.y + offset] = firsts[slot];
        }
    }
}
