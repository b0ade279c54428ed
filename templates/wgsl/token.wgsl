// The last dispatch of every compute pass. A driver can abort a pass and still report success;
// the count then falls behind the host's.
@group(0) @binding(1) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() {
    passes += 1u;
}
