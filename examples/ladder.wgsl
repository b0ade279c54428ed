// The Montgomery ladder on y^2 = x^3 + A x^2 + x, with points as x / z.

struct Point {
    x: Fp,
    z: Fp,
}

fn pick(p: Point, q: Point, second: bool) -> Point {
    return Point(fp_select(p.x, q.x, second), fp_select(p.z, q.z, second));
}

// a24 is (A + 2) / 4.
fn twice(p: Point, a24: Fp) -> Point {
    let sum = fp_square(fp_add(p.x, p.z));
    let difference = fp_square(fp_sub(p.x, p.z));
    let gap = fp_sub(sum, difference);
    return Point(fp_mul(sum, difference), fp_mul(gap, fp_add(difference, fp_mul(a24, gap))));
}

// p + q, where p - q has the coordinate x.
fn plus(p: Point, q: Point, x: Fp) -> Point {
    let left = fp_mul(fp_sub(p.x, p.z), fp_add(q.x, q.z));
    let right = fp_mul(fp_add(p.x, p.z), fp_sub(q.x, q.z));
    return Point(fp_square(fp_add(left, right)), fp_mul(x, fp_square(fp_sub(left, right))));
}

fn ladder(x: Fp, scalar: array<u32, 8>, a24: Fp) -> Point {
    var words = scalar;
    var low = Point(fp_one(), fp_zero());
    var high = Point(x, fp_one());
    for (var done = 0u; done < 256u; done++) {
        let place = 255u - done;
        let bit = ((words[place >> 5u] >> (place & 31u)) & 1u) == 1u;
        let sum = plus(low, high, x);
        let doubled = twice(pick(low, high, bit), a24);
        low = pick(doubled, sum, bit);
        high = pick(sum, doubled, bit);
    }
    return low;
}
