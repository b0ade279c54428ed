// Swaps item i with item reverse(i), in each column of 2^bits items.
//
// An index is [high | middle | low], where high and low have `edge_bits` bits each. The items with
// one middle form a tile, whose rows are runs in memory, and which swaps with one other tile.

struct Parameters {
    // The units in an item.
    item: Divisor,
    // The threads of `direct`, or the workgroups of `tiled`.
    count: u32,
    bits: u32,
    edge_bits: u32,
    // The units from the start of one column to the next.
    column_len: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> data: array<UNIT_TYPE>;

DISPATCH

fn item_index(high: u32, middle: u32, low: u32) -> u32 {
    return ((high << (parameters.bits - parameters.edge_bits)) + (middle << parameters.edge_bits)) + low;
}
