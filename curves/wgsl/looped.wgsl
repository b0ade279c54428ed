
// The group law, as a loop around one product. Each turn is named after what that product is. Its case keeps the result,
// and picks the next operands.

// These give both points one denominator. An affine q needs only the first two.
const scaled_qx = 0u;
const scaled_qy = 1u;
const scaled_x = 2u;
const scaled_zz = 3u;
const scaled_y = 4u;
const scaled_zzz = 5u;
// A tangent's rise.
const x_square = 6u;
const zz_square = 7u;
const a_term = 8u;
// These two take no product.
const has_chord = 9u;
const has_slope = 10u;
const run_square = 11u;
const new_zz = 12u;
const own_x = 13u;
const run_cube = 14u;
const new_zzz = 15u;
const own_y = 16u;
const rise_square = 17u;
const climb = 18u;
const done = 19u;

// p plus q, or without a chord, twice p.
fn advance(p: Sum, q: Sum, is_affine: bool, is_chord: bool) -> Sum {
    var x = x_of(p);
    var y = y_of(p);
    var zz = zz_of(p);
    var zzz = zzz_of(p);
    var run = x_of(q);
    var rise = y_of(q);
    var left = run;
    var right = zz;
    var turn = scaled_qx;
    var is_tangent = !is_chord;
    var cancels = false;
    if is_tangent {
        left = x;
        right = x;
        turn = x_square;
    }
    while (turn != done) && !cancels {
        let found = product(left, right);
        let last = turn;
        turn++;
        switch last {
            case scaled_qx: { run = found; left = rise; right = zzz; }
            case scaled_qy: {
                rise = found;
                if is_affine { turn = has_chord; } else { left = x; right = zz_of(q); }
            }
            case scaled_x: { x = found; left = zz; }
            case scaled_zz: {
                zz = found;
                if !is_affine { left = y; right = zzz_of(q); }
            }
            case scaled_y: { y = found; left = zzz; }
            case scaled_zzz: { zzz = found; turn = has_chord; }
            case x_square: {
                run = plus(y, y);
                rise = plus(plus(found, found), found);
                if HAS_A { left = zz; right = zz; } else { turn = has_slope; }
            }
            case zz_square: {
                if HAS_A { left = found; right = coefficient_a(); }
            }
            case a_term: {
                if HAS_A { rise = plus(rise, found); turn = has_slope; }
            }
            case run_square: { left = zz; right = found; }
            case new_zz: { zz = found; left = x; }
            case own_x: { x = found; left = run; }
            case run_cube: { run = found; left = zzz; right = found; }
            case new_zzz: { zzz = found; left = y; }
            case own_y: { y = found; left = rise; right = rise; }
            case rise_square: {
                let third = third_x(found, x, run, is_tangent);
                left = minus(x, third);
                x = third;
            }
            case climb, default: { y = minus(found, y); }
        }
        if turn == has_chord {
            run = minus(run, x);
            rise = minus(rise, y);
            turn = has_slope;
        }
        if turn == has_slope {
            left = run;
            right = run;
            turn = run_square;
            if may_be_zero(run) && is_zero(run) {
                cancels = is_tangent || !is_zero(rise);
                is_tangent = true;
                left = x;
                right = x;
                turn = x_square;
            }
        }
    }
    var sum: Sum;
    if !cancels {
        sum = sum_of(x, y, zz, zzz);
    }
    return sum;
}

fn add_or_double(p: Sum, q: Affine, is_chord: bool) -> Sum {
    return advance(p, from_affine(q), true, is_chord);
}

fn add_other(p: Sum, q: Sum) -> Sum {
    return advance(p, q, false, true);
}
