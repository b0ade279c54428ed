
// Each thread sums a share of the first `count` items of a line.

@group(0) @binding(1) var<storage, read_write> sums: array<Residue>;
@group(0) @binding(2) var<storage, read> residues: array<Residue>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_index(id) < parameters.threads {
        let place = divide(thread_index(id), parameters.line);
        let items = parameters.count;
        // Each side's first position, and its step from line to line.
        let sides = parameters.figures;
        let line = sides.x + (place.quotient * sides.y);
        var total: Residue;
        for (var item = place.remainder; item < items; item += parameters.line.x) {
            total = add(total, residues[line + item], parameters.channels[place.quotient]);
        }
        sums[(sides.z + (place.quotient * sides.w)) + place.remainder] = total;
    }
}
