
// One operation on a vector of residues in each thread. Lines are whole numbers of vectors.

struct Parameters {
    // The threads for each line.
    line: Divisor,
    threads: u32,
    first_packet: u32,
    channels: array<Channel, CHANNEL_COUNT>,
}

alias Packet = array<vec4<u32>, 1>;

@group(0) @binding(1) var<storage, read_write> results: array<Packet>;
@group(0) @binding(2) var<storage, read> first: array<Packet>;
@group(0) @binding(3) var<storage, read> second: array<Packet>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_index(id) < parameters.threads {
        let i = parameters.first_packet + thread_index(id);
        results[i] = operation(OPERANDS, parameters.channels[divide(thread_index(id), parameters.line).quotient]);
    }
}
