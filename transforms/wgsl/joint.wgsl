
// The twiddles of the stages before the joint.
@group(0) @binding(6) var<storage, read> earlier_twiddles: array<ELEMENT_TYPE>;
@group(0) @binding(7) var<storage, read> earlier_twiddle_vectors: array<vec4<u32>>;
@group(0) @binding(8) var<storage, read> prepared_earlier_twiddles: array<PREPARED_TYPE>;

fn earlier_twiddle(block: u32) -> ELEMENT_TYPE {
    return earlier_twiddles[block];
}

fn earlier_twiddle_vector(index: u32) -> array<vec4<u32>, 1> {
    return array<vec4<u32>, 1>(earlier_twiddle_vectors[index]);
}

fn prepared_earlier_twiddle(block: u32) -> PREPARED_TYPE {
    return prepared_earlier_twiddles[block];
}
