
@group(0) @binding(BINDING) var<storage, ACCESS> BUFFER: array<STORED_TYPE>;

fn LOAD(position: u32) -> STORED_TYPE {
    return BUFFER[position];
}
