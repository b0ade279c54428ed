// One pass of a transform: STAGE_COUNT stages of butterflies, on tiles in workgroup memory.
//
// A lane is the 2^STAGE_COUNT elements, `stride` apart, that those stages combine. Lanes are numbered
// through the stride first, then through the blocks of a column, then through the columns.

struct Parameters {
    stride: Divisor,
    tiles: u32,
    lanes: u32,
    // The elements in a row, which is 1 where each column is contiguous.
    width: Divisor,
    // Workgroup i takes the tile first_tile + i * tile_step, in wrapping arithmetic.
    first_tile: u32,
    tile_step: u32,
    // log2 of the blocks in a column.
    block_bits: u32,
    // From the start of one column to the next, where they are not side by side.
    column_len: u32,
    // The row at which this buffer starts, and the rows in a stride.
    first_row: u32,
    row_stride: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> data: array<PACKET_TYPE>;

DISPATCH
// Two views of one table: the twiddle of each block.
@group(0) @binding(2) var<storage, read> twiddles: array<ELEMENT_TYPE>;
@group(0) @binding(3) var<storage, read> twiddle_vectors: array<vec4<u32>>;
// The first twiddles in a larger form, with which a product needs a third of a reduction.
@group(0) @binding(4) var<storage, read> prepared_twiddles: array<PREPARED_TYPE>;
@group(0) @binding(5) var<storage, read> factors: array<ELEMENT_TYPE>;

var<workgroup> slots: array<u32, SLOT_COUNT>;

// Whether the stride and the width are powers of two, and the lanes fill every tile.
const is_regular = IS_REGULAR;
// Whether blocks are numbered as in a heap, so that each stage has twiddles of its own.
const is_heap = IS_HEAP;

fn split(x: u32, divisor: Divisor) -> Division {
    if is_regular {
        return Division(x >> firstTrailingBit(divisor.x), x & (divisor.x - 1u));
    }
    return divide(x, divisor);
}

// The position of a lane's first element, its block, and its row. Past the last lane, those of lane 0.
fn locate(lane: u32) -> array<u32, 3> {
    let outer = split(select(0u, lane, is_regular || (lane < parameters.lanes)), parameters.stride);
    let column = outer.quotient >> parameters.block_bits;
    let block = outer.quotient - (column << parameters.block_bits);
    let strides = block << STAGE_COUNT;
    let position = ((column * parameters.column_len) + (strides * parameters.stride.x)) + outer.remainder;
    let row = (strides * parameters.row_stride) + split(outer.remainder, parameters.width).quotient;
    let first_block = select(0u, 1u << parameters.block_bits, is_heap);
    return array<u32, 3>(position, first_block + block, parameters.first_row + row);
}

fn load(packet: u32) -> PACKET_TYPE {
    return data[packet];
}

fn store(lane: u32, packet: u32, words: PACKET_TYPE) {
    if is_regular || (lane < parameters.lanes) {
        data[packet] = words;
    }
}

fn twiddle(block: u32) -> ELEMENT_TYPE {
    return twiddles[block];
}

fn twiddle_vector(index: u32) -> array<vec4<u32>, 1> {
    return array<vec4<u32>, 1>(twiddle_vectors[index]);
}

fn prepared_twiddle(block: u32) -> PREPARED_TYPE {
    return prepared_twiddles[block];
}

fn factor(index: u32) -> ELEMENT_TYPE {
    return factors[index];
}

fn put(slot: u32, word: u32) {
    slots[slot] = word;
}

fn take(slot: u32) -> u32 {
    return slots[slot];
}

fn barrier() {
    workgroupBarrier();
}
FUNCTIONS
@compute @workgroup_size(THREAD_COUNT)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = workgroup_index(group);
    if i < parameters.tiles {
        let tile = parameters.first_tile + (i * parameters.tile_step);
        butterflies(tile, thread, parameters.stride.x, parameters.row_stride);
    }
}
