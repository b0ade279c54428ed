// Each thread finds two residues of a * b + c * d + e * f, or of its first terms.

struct Parameters {
    // Each term's two.
    places: array<vec4<u32>, 3>,
    channels: Divisor,
    result_place: Place,
    len: u32,
    bits: u32,
    terms: u32,
    // Whether the results hold the sum of earlier terms.
    is_continued: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(2) var<storage, read_write> results: array<Pair>;
@group(0) @binding(3) var<storage, read> a: array<Pair>;
@group(0) @binding(4) var<storage, read> b: array<Pair>;
@group(0) @binding(5) var<storage, read> c: array<Pair>;
@group(0) @binding(6) var<storage, read> d: array<Pair>;
@group(0) @binding(7) var<storage, read> e: array<Pair>;
@group(0) @binding(8) var<storage, read> f: array<Pair>;

// The positions of a term's factors.
fn positions(term: u32, row: Division, i: u32) -> vec2<u32> {
    let places = parameters.places[term];
    return (vec2<u32>(row_start(places.xy, row.quotient, row.remainder), row_start(places.zw, row.quotient, row.remainder)) + i) >> vec2(1u);
}

fn add_products(sums: array<Double, 2>, x: Pair, y: Pair, prime: Prime) -> array<Double, 2> {
    return array(add_product(sums[0], first(x), first(y), prime), add_product(sums[1], second(x), second(y), prime));
}

fn total(sum: Double, earlier: Word, radix: Word, prime: Prime) -> Word {
    return reduce_once(add(reduce(mul_full(reduce_lazily(sum, prime), radix), prime), earlier), prime.modulus);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = 2u * thread_index(id);
    if index >= parameters.len {
        return;
    }
    let row = divide(index >> parameters.bits, parameters.channels);
    let prime = prime_of(row.remainder);
    // id.z is zero. Without it, lavapipe compiles the kernel again for each value.
    let terms = parameters.terms + id.z;

    let ab = positions(0u, row, within_row(index));
    var sums = array(mul_full(first(a[ab.x]), first(b[ab.y])), mul_full(second(a[ab.x]), second(b[ab.y])));
    if terms > 1u {
        let cd = positions(1u, row, within_row(index));
        sums = add_products(sums, c[cd.x], d[cd.y], prime);
    }
    if terms > 2u {
        let ef = positions(2u, row, within_row(index));
        sums = add_products(sums, e[ef.x], f[ef.y], prime);
    }
    let position = (parameters.result_place.x + index) >> 1u;
    var earlier: Pair;
    if parameters.is_continued != id.z {
        earlier = results[position];
    }
    let radix = word(channels[row.remainder].radix);
    results[position] = pair(total(sums[0], first(earlier), radix, prime), total(sums[1], second(earlier), radix, prime));
}
