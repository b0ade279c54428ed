// One pass of a transform, on tiles of 16 KiB. A tile is several short rows, or a part of a long one.
//
// Places and indices count vectors of neighbouring residues. In each round a thread's registers hold the vectors whose
// places in the tile differ in some neighbouring bits, and it does stages on those. Between rounds the threads trade them
// through workgroup memory. The stages within a vector come last, or in the inverse first.

struct Parameters {
    // In x the lowest bit of a place that picks a register, and in y a bit for each of those that has its stage now.
    rounds: array<vec4<u32>, 6>,
    channels: Divisor,
    round_count: u32,
    rows: u32,
    tiles: u32,
    // log2 of a row's vectors, and of one row's places in a tile.
    bits: u32,
    row_bits: u32,
    // An index in a row is a place's lowest `run_bits`, then the `gap_bits` that pick the tile, and then the place's others.
    run_bits: u32,
    gap_bits: u32,
    is_first: u32,
    is_last: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(2) var<storage, read_write> data: array<VECTOR_TYPE>;
@group(0) @binding(3) var<storage, read> twiddles: array<Stored>;

var<workgroup> slots: array<VECTOR_TYPE, TILE_LEN>;

// A thread's part in one round.
struct Share {
    start: u32,
    first_twiddle: u32,
    // The registers that hold data: none past the last row, and a short one's vectors.
    count: u32,
    // The first register's place in the tile and index in the row, and log2 of the steps to the next one's.
    place: u32,
    index: u32,
    shift: u32,
    stride_bits: u32,
}

// A twiddle w in Shoup's form, whose products need one high word where Montgomery's need two.
struct Factor {
    plain: Word,
    // w R / q, rounded down.
    quotient: Word,
}

// w R is the quotient times q, plus the prepared w, which is not zero.
fn factor_of(prepared: Word, prime: Prime) -> Factor {
    let quotient = mul_low(sub(word(vec2<u32>()), prepared), prime.inverse);
    return Factor(add(mul_full(quotient, prime.modulus).high, word(vec2<u32>(1u, 0u))), quotient);
}

// Below 2q, for any x.
fn times(x: Word, factor: Factor, prime: Prime) -> Word {
    return sub(mul_low(x, factor.plain), mul_low(mul_full(x, factor.quotient).high, prime.modulus));
}

BUTTERFLY

fn low_bits(x: u32, count: u32) -> u32 {
    return x & ((1u << count) - 1u);
}

// Makes room for `count` bits in x, above its lowest `kept`.
fn spread(x: u32, kept: u32, count: u32) -> u32 {
    return ((x >> kept) << (kept + count)) | low_bits(x, kept);
}

fn share(tile: u32, thread: u32, row: u32, first_twiddle: u32, shift: u32) -> Share {
    let place = spread(thread, shift, REGISTER_BITS);
    let in_tile = spread(low_bits(place, parameters.row_bits), parameters.run_bits, parameters.gap_bits);
    let index = in_tile | (low_bits(tile, parameters.gap_bits) << parameters.run_bits);
    let stride_bits = shift + select(0u, parameters.gap_bits, shift >= parameters.run_bits);
    let count = select(0u, 1u << parameters.bits, row < parameters.rows);
    return Share(row << parameters.bits, first_twiddle, count, place, index, shift, stride_bits);
}

fn load(own: Share, number: u32) -> VECTOR_TYPE {
    if number < own.count {
        return data[(own.start + own.index) + (number << own.stride_bits)];
    }
    return VECTOR_TYPE();
}

fn store(own: Share, number: u32, x: VECTOR_TYPE) {
    if number < own.count {
        data[(own.start + own.index) + (number << own.stride_bits)] = x;
    }
}

// In every round, this gives neighbouring threads different banks of memory.
fn swizzled(place: u32) -> u32 {
    return place ^ ((place >> REGISTER_BITS) & BANK_MASK);
}

fn slot(own: Share, number: u32) -> u32 {
    return swizzled(own.place) ^ swizzled(number << own.shift);
}

// For a block among so many in its stage.
fn block_twiddle(own: Share, block: u32, blocks: u32) -> Word {
    let mirrored = select(block, ~block, is_inverse) & (blocks - 1u);
    return unpack(twiddles[(own.first_twiddle + blocks) + mirrored]);
}

// For one of a thread's blocks, in the stage on this bit of a register's number. A row may have no such stage.
fn twiddle(own: Share, bit: u32, block: u32) -> Word {
    let block_bits = (own.stride_bits + bit) + 1u;
    return block_twiddle(own, (own.index >> block_bits) + block, max((1u << parameters.bits) >> block_bits, 1u));
}

// For one of the 2^`bits` blocks within a register's vector.
fn lane_twiddle(own: Share, number: u32, bits: u32, block: u32) -> Word {
    return block_twiddle(own, ((own.index + (number << own.stride_bits)) << bits) + block, 1u << (parameters.bits + bits));
}

@compute @workgroup_size(THREAD_COUNT)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = workgroup_index(group);
    if tile >= parameters.tiles {
        return;
    }
    let first_row = (tile >> parameters.gap_bits) << (TILE_BITS - parameters.row_bits);
    let row = first_row + (thread >> (parameters.row_bits - REGISTER_BITS));
    let channel = divide(row, parameters.channels).remainder;
    let prime = prime_of(channel);
    var own = share(tile, thread, row, channels[channel].first_twiddle, parameters.rounds[0].x);
    LOAD
    // group.z is zero. Without it, lavapipe compiles the kernel again for each value.
    if parameters.is_first != group.z {
        FIRST_STAGES
    }
    for (var turn = group.z; turn < parameters.round_count; turn++) {
        // The twiddles are on their way while the threads trade.
        let next = share(tile, thread, row, own.first_twiddle, parameters.rounds[turn].x);
        TWIDDLES
        if turn > 0u {
            // These are the slots that it last took from, so it need not wait.
            PUT
            workgroupBarrier();
            own = next;
            TAKE
        }
        let stages = parameters.rounds[turn].y;
        STAGES
    }
    if parameters.is_last != group.z {
        LAST_STAGES
        let scale = word(channels[channel].scale);
        FINISH
    }
    STORE
}
