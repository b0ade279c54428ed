// An affine point, with zeros for the identity.
struct Point {
    x: Felt,
    y: Felt,
}

// The point (x / zz, y / zzz). The identity has zz = 0.
struct PointSum {
    x: Felt,
    y: Felt,
    zz: Felt,
    zzz: Felt,
}

fn point_identity() -> Point {
    return Point(felt_zero(), felt_zero());
}

fn point_is_identity(p: Point) -> bool {
    return felt_eq(p.x, felt_zero()) && felt_eq(p.y, felt_zero());
}

fn point_neg(p: Point) -> Point {
    return Point(p.x, felt_neg(p.y));
}

fn point_is_on_curve(p: Point) -> bool {
    let cubic = felt_mul(p.x, felt_add(felt_square(p.x), felt_constant(COEFFICIENT_A)));
    return point_is_identity(p) || felt_eq(felt_square(p.y), felt_add(cubic, felt_constant(COEFFICIENT_B)));
}

fn point_from_affine(p: Point) -> PointSum {
    let z = felt_select(felt_one(), felt_zero(), point_is_identity(p));
    return PointSum(p.x, p.y, z, z);
}

fn point_to_affine(p: PointSum) -> Point {
    let inverse = felt_inverse(p.zzz);
    return Point(felt_mul(p.x, felt_square(felt_mul(p.zz, inverse))), felt_mul(p.y, inverse));
}

// The sum along a chord, or the tangent. A vertical line leaves zz = 0.
fn point_along(p: PointSum, chord_run: Felt, chord_rise: Felt, is_tangent: bool) -> PointSum {
    var run = chord_run;
    var rise = chord_rise;
    if is_tangent {
        let square = felt_square(p.x);
        run = felt_double(p.y);
        rise = felt_add(felt_double(square), square);
        if HAS_A {
            rise = felt_add(rise, felt_mul(felt_square(p.zz), felt_constant(COEFFICIENT_A)));
        }
    }
    let square = felt_square(run);
    let cube = felt_mul(square, run);
    let own_x = felt_mul(p.x, square);
    let x = felt_sub(felt_square(rise), felt_add(felt_double(own_x), felt_select(cube, felt_zero(), is_tangent)));
    let y = felt_sub(felt_mul(rise, felt_sub(own_x, x)), felt_mul(p.y, cube));
    return PointSum(x, y, felt_mul(p.zz, square), felt_mul(p.zzz, cube));
}

fn point_double(p: PointSum) -> PointSum {
    return point_along(p, p.x, p.y, true);
}

// Adds a point that has the same denominators.
fn point_add_scaled(p: PointSum, x: Felt, y: Felt) -> PointSum {
    return point_along(p, felt_sub(x, p.x), felt_sub(y, p.y), felt_eq(x, p.x) && felt_eq(y, p.y));
}

fn point_add_affine(p: PointSum, q: Point) -> PointSum {
    var sum = p;
    if felt_eq(p.zz, felt_zero()) {
        sum = point_from_affine(q);
    } else if !point_is_identity(q) {
        sum = point_add_scaled(p, felt_mul(q.x, p.zz), felt_mul(q.y, p.zzz));
    }
    return sum;
}

fn point_add(p: PointSum, q: PointSum) -> PointSum {
    var sum = p;
    if felt_eq(p.zz, felt_zero()) {
        sum = q;
    } else if !felt_eq(q.zz, felt_zero()) {
        let both = PointSum(felt_mul(p.x, q.zz), felt_mul(p.y, q.zzz), felt_mul(p.zz, q.zz), felt_mul(p.zzz, q.zzz));
        sum = point_add_scaled(both, felt_mul(q.x, p.zz), felt_mul(q.y, p.zzz));
    }
    return sum;
}

// p times an integer, lowest word first.
fn point_mul(p: Point, integer: array<u32, SCALAR_WORDS>) -> PointSum {
    var words = integer;
    var sum = point_from_affine(point_identity());
    for (var bits = 32u * SCALAR_WORDS; bits > 0u; bits--) {
        sum = point_double(sum);
        if ((words[(bits - 1u) >> 5u] >> ((bits - 1u) & 31u)) & 1u) == 1u {
            sum = point_add_affine(sum, p);
        }
    }
    return sum;
}
