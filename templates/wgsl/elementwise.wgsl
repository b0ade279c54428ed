
struct FeltParameters {
    // The threads that have work.
    threads: u32,
    // Where `operand` is an exponent, this dispatch takes in its bits from top - 2 down to `lowest`.
    top: u32,
    lowest: u32,
    // Whether the results hold the powers for the higher bits. Otherwise `top` is the bit length.
    is_continued: u32,
    // A stored element or an exponent, lowest word first.
    operand: OPERAND_TYPE,
}

@group(0) @binding(0) var<uniform> parameters: FeltParameters;

// A packet is the least run of elements that is a whole number of vectors. One thread takes one
// packet, so buffers are padded to a multiple of 16 bytes.
@group(0) @binding(1) var<storage, read_write> results: array<PACKET_TYPE>;
@group(0) @binding(2) var<storage, read> first: array<PACKET_TYPE>;
@group(0) @binding(3) var<storage, read> second: array<PACKET_TYPE>;

DISPATCH
