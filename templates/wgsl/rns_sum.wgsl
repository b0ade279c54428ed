
// Each thread sums a share of the first `count` items of a line.

struct Parameters {
    // The threads for each line.
    line: Divisor,
    threads: u32,
    count: u32,
    // Each side's first position, and its step from line to line.
    first_residue: u32,
    residue_step: u32,
    first_sum: u32,
    sum_step: u32,
    channels: array<Channel, CHANNEL_COUNT>,
}

@group(0) @binding(1) var<storage, read_write> sums: array<Residue>;
@group(0) @binding(2) var<storage, read> residues: array<Residue>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_index(id) < parameters.threads {
        let place = divide(thread_index(id), parameters.line);
        let items = parameters.count;
        let line = parameters.first_residue + (place.quotient * parameters.residue_step);
        var total: Residue;
        for (var item = place.remainder; item < items; item += parameters.line.x) {
            total = add(total, residues[line + item], parameters.channels[place.quotient]);
        }
        sums[(parameters.first_sum + (place.quotient * parameters.sum_step)) + place.remainder] = total;
    }
}
