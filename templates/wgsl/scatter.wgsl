// Adds stored coordinates, as plain integers, to the sums in one buffer of the bins. A sum has one word more, and
// each addition passes its own carry on, so their order does not matter.

struct Parameters {
    // The coordinates in an element, and the words in one.
    dimension: Divisor,
    words: u32,
    threads: u32,
    first_value: u32,
    first_index: u32,
    // The bins that the buffer has, and the last of all.
    first_bin: u32,
    bins: u32,
    last_bin: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> sums: array<atomic<u32>>;
// The greatest index out of range.
@group(0) @binding(2) var<storage, read_write> excess: atomic<u32>;
@group(0) @binding(3) var<storage, read> values: array<u32>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.threads {
        let place = divide(i, parameters.dimension);
        let index = indices[parameters.first_index + place.quotient];
        let bin = index - parameters.first_bin;
        if index > parameters.last_bin {
            atomicMax(&excess, index);
        } else if (index >= parameters.first_bin) && (bin < parameters.bins) {
            let start = ((parameters.first_value * parameters.dimension.x) + i) * parameters.words;
            var position = ((bin * parameters.dimension.x) + place.remainder) * (parameters.words + 1u);
            var carry = 0u;
            for (var word = start; word < (start + parameters.words); word++) {
                let addend = values[word] + carry;
                // Rows of padding often add zeros to one bin, and would all wait for it.
                var before = 0u;
                if addend != 0u {
                    before = atomicAdd(&sums[position], addend);
                }
                carry = u32((addend < carry) || ((before + addend) < addend));
                position++;
            }
            if carry == 1u {
                atomicAdd(&sums[position], 1u);
            }
        }
    }
}
