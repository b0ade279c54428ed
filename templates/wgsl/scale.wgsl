
// The product of each element with one that is in a buffer.
@group(0) @binding(0) var<uniform> packets: u32;
@group(0) @binding(1) var<storage, read_write> results: array<Packet>;
@group(0) @binding(2) var<storage, read> values: array<Packet>;
@group(0) @binding(3) var<storage, read> factors: array<Stored>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < packets {
        let factor = unpack(factors[0]);
        var xs = split(values[i]);
        for (var e = 0u; e < packet_len; e++) {
            xs[e] = pack(felt_mul(unpack(xs[e]), factor));
        }
        results[i] = join(xs);
    }
}
