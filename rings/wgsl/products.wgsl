// Each thread finds one residue of a * b + c * d + e * f, or of its first terms.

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
@group(0) @binding(2) var<storage, read_write> results: array<Stored>;
@group(0) @binding(3) var<storage, read> a: array<Stored>;
@group(0) @binding(4) var<storage, read> b: array<Stored>;
@group(0) @binding(5) var<storage, read> c: array<Stored>;
@group(0) @binding(6) var<storage, read> d: array<Stored>;
@group(0) @binding(7) var<storage, read> e: array<Stored>;
@group(0) @binding(8) var<storage, read> f: array<Stored>;

// The positions of a term's factors.
fn positions(term: u32, row: Division, i: u32) -> vec2<u32> {
    let places = parameters.places[term];
    return vec2<u32>(row_start(places.xy, row.quotient, row.remainder), row_start(places.zw, row.quotient, row.remainder)) + i;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_index(id);
    if index >= parameters.len {
        return;
    }
    let row = divide(index >> parameters.bits, parameters.channels);
    let prime = prime_of(row.remainder);
    // id.z is zero. Without it, lavapipe compiles the kernel again for each value.
    let terms = parameters.terms + id.z;

    let first = positions(0u, row, within_row(index));
    var sum = mul_full(unpack(a[first.x]), unpack(b[first.y]));
    if terms > 1u {
        let second = positions(1u, row, within_row(index));
        sum = add_product(sum, unpack(c[second.x]), unpack(d[second.y]), prime);
    }
    if terms > 2u {
        let third = positions(2u, row, within_row(index));
        sum = add_product(sum, unpack(e[third.x]), unpack(f[third.y]), prime);
    }
    var total = reduce(mul_full(reduce_lazily(sum, prime), word(channels[row.remainder].radix)), prime);
    if parameters.is_continued != id.z {
        total = reduce_once(add(total, unpack(results[parameters.result_place.x + index])), prime.modulus);
    }
    results[parameters.result_place.x + index] = pack(total);
}
