
// Each thread sums those terms of its segment that these buffers have.

struct Parameters {
    len: u32,
    first_segment: u32,
    first_result: u32,
    // The terms that `values` has, and the position of the first one's column.
    first_term: u32,
    terms: u32,
    first_column: u32,
    // The vector's elements that `factors` has.
    first_factor: u32,
    factors: u32,
    // Whether a term is its value times its column's factor.
    is_weighted: u32,
    // Whether the results already hold the sums of other terms.
    is_continued: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> results: array<Stored>;
@group(0) @binding(2) var<storage, read> segments: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> values: array<Stored>;
@group(0) @binding(4) var<storage, read> columns: array<u32>;
@group(0) @binding(5) var<storage, read> factors: array<Stored>;

DISPATCH

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_index(id);
    if i < parameters.len {
        let own = max(segments[parameters.first_segment + i], vec2(parameters.first_term)) - parameters.first_term;
        let end = min(min(own.y, parameters.terms), own.x + MAX_SEGMENT_LEN);
        var sum = felt_zero();
        if parameters.is_continued == 1u {
            sum = unpack(results[parameters.first_result + i]);
        }
        for (var term = own.x; term < end; term++) {
            var x = unpack(values[term]);
            if parameters.is_weighted == 1u {
                let column = columns[parameters.first_column + term] - parameters.first_factor;
                var factor: Stored;
                if column < parameters.factors {
                    factor = factors[column];
                }
                x = felt_mul(x, unpack(factor));
            }
            sum = felt_add(sum, x);
        }
        results[parameters.first_result + i] = pack(sum);
    }
}
