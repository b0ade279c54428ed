// The last dispatch of every compute pass. A driver can abort a pass or drop a copy and still report
// success; the total then differs from the host's.

struct Token {
    total: u32,
    // A run of copies ends by copying its serial number here.
    stamp: u32,
}

// This pass's serial number, which also shows that the submission's parameters arrived.
@group(0) @binding(0) var<uniform> serial: u32;
@group(0) @binding(1) var<storage, read_write> token: Token;

@compute @workgroup_size(1)
fn main() {
    token = Token(token.total + (serial + token.stamp), 0u);
}
