
// An element as a buffer holds it, and the least run of them that is a whole number of vectors.
// Buffers are padded, so the last packet can be moved whole.
alias Stored = STORED_TYPE;
alias Packet = PACKET_TYPE;
const packet_len = PACKET_LEN;

fn unpack(stored: Stored) -> Felt {
    return felt_load(STORED_AS_WORDS);
}

fn pack(x: Felt) -> Stored {
    let words = felt_store(x);
    return WORDS_AS_STORED;
}

fn is_zero(stored: Stored) -> bool {
    return (ANY_BITS) == 0u;
}

fn split(packet: Packet) -> array<Stored, packet_len> {
    return array<Stored, packet_len>(PACKET_AS_ELEMENTS);
}

fn join(elements: array<Stored, packet_len>) -> Packet {
    return ELEMENTS_AS_PACKET;
}
