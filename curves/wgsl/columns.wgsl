
// Operations on a piece of a column. Most write sums, which `normalize_sums` makes into points with few inverses.

struct Parameters {
    len: u32,
    // With fewer threads than points, each takes every so many.
    threads: u32,
    first_point: u32,
    point_step: u32,
    first_other: u32,
    first_result: u32,
    // Those of an integer, and of a window of it.
    bits: u32,
    window_bits: u32,
    plane_len: u32,
    integer_step: u32,
    // Whether `multiply` reads, or `normalize_sums` writes, the working form.
    is_working: u32,
    is_negated: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> sums: array<Sum>;
@group(0) @binding(1) var<storage, read> finished: array<Sum>;
@group(0) @binding(2) var<storage, read> points: array<Words>;
@group(0) @binding(3) var<storage, read> others: array<Words>;
// A plane for each word.
@group(0) @binding(4) var<storage, read> integers: array<u32>;
@group(0) @binding(5) var<storage, read_write> results: array<Words>;
@group(0) @binding(6) var<storage, read_write> products: array<Felt>;
// The distance from the column's end of its first point off the curve, and of its first outside the subgroup.
@group(0) @binding(7) var<storage, read_write> defects: array<atomic<u32>>;

fn thread_number(group: vec3<u32>, thread: u32) -> u32 {
    return (workgroup_index(group) * threads) + thread;
}

fn bit_of(i: u32, bit: u32) -> u32 {
    return (integers[((bit >> 5u) * parameters.plane_len) + (i * parameters.integer_step)] >> (bit & 31u)) & 1u;
}

@compute @workgroup_size(threads)
fn neg(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.len {
        results[parameters.first_result + i] = negate(points[parameters.first_point + i]);
    }
}

@compute @workgroup_size(threads)
fn add(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.len {
        let words = to_working(points[parameters.first_point + i]);
        var sum: Sum;
        if !is_infinite(words) {
            sum = from_affine(unpack(words, false));
        }
        sums[i] = add_point(sum, to_working(others[parameters.first_other + i]), parameters.is_negated == 1u);
    }
}

// Adds to the sums that are there.
@compute @workgroup_size(threads)
fn gather(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.threads {
        var sum = sums[i];
        for (var point = i; point < parameters.len; point += parameters.threads) {
            sum = add_point(sum, to_working(points[parameters.first_point + point]), false);
        }
        sums[i] = sum;
    }
}

// Each bit has a turn that doubles, and one that may add.
@compute @workgroup_size(threads)
fn multiply(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.len {
        var words = points[parameters.first_point + (i * parameters.point_step)];
        if parameters.is_working == 0u {
            words = to_working(words);
        }
        let q = unpack(words, false);
        var sum: Sum;
        for (var turn = select(2u * parameters.bits, 0u, is_infinite(words)); turn > 0u; turn--) {
            let is_chord = (turn & 1u) == 1u;
            if !is_chord || (bit_of(i, turn >> 1u) == 1u) {
                if !is_identity(sum) {
                    sum = add_or_double(sum, q, is_chord);
                } else if is_chord {
                    sum = from_affine(q);
                }
            }
        }
        sums[i] = sum;
    }
}

// The points are a table in the working form, with a row of one base's multiples for each window.
@compute @workgroup_size(threads)
fn look_up(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.len {
        var sum: Sum;
        var row = 0u;
        for (var first = 0u; first < parameters.bits; first += parameters.window_bits) {
            var digit = 0u;
            for (var bit = first; bit < min(first + parameters.window_bits, parameters.bits); bit++) {
                digit |= bit_of(i, bit) << (bit - first);
            }
            sum = add_point(sum, points[row + digit], false);
            row += 1u << parameters.window_bits;
        }
        sums[i] = sum;
    }
}

fn factor(i: u32) -> Felt {
    return felt_select(denominator(finished[i]), felt_one(), is_identity(finished[i]));
}

// Montgomery's trick, on each thread's points.
@compute @workgroup_size(threads)
fn normalize_sums(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = thread_number(group, thread);
    if first < parameters.threads {
        var product = felt_one();
        var i = first;
        for (; i < parameters.len; i += parameters.threads) {
            products[i] = product;
            product = felt_mul(product, factor(i));
        }
        var inverse = felt_inverse(product);
        while i > first {
            i -= parameters.threads;
            var words = to_affine(finished[i], felt_mul(inverse, products[i]));
            if parameters.is_working == 0u {
                words = to_stored(words);
            }
            results[parameters.first_result + i] = words;
            inverse = felt_mul(inverse, factor(i));
        }
    }
}

// `first_other` is the piece's distance from the column's end.
@compute @workgroup_size(threads)
fn check_curve(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if i < parameters.len {
        let words = to_working(points[parameters.first_point + i]);
        if !is_infinite(words) && !is_on_curve(unpack(words, false)) {
            atomicMax(&defects[0], parameters.first_other - i);
        }
    }
}

@compute @workgroup_size(threads)
fn check_order(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let i = thread_number(group, thread);
    if (i < parameters.len) && !is_identity(finished[i]) {
        atomicMax(&defects[1], parameters.first_other - i);
    }
}
