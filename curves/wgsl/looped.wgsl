
// The group law, as a loop around one product. Each turn is named after what that product is. Its case keeps the result,
// and picks the next operands. What `difference` gives is not settled, and goes only into products and tests.

// These give an affine q the denominators of p.
const affine_x = 0u;
const affine_y = 1u;
// These give both points the product of their denominators.
const scaled_qx = 2u;
const scaled_zz = 3u;
const scaled_x = 4u;
const scaled_qy = 5u;
const scaled_zzz = 6u;
const scaled_y = 7u;
// A tangent's rise.
const x_square = 8u;
const zz_square = 9u;
const a_term = 10u;
// These two take no product.
const has_chord = 11u;
const has_slope = 12u;
const run_square = 13u;
const new_zz = 14u;
const own_x = 15u;
const run_cube = 16u;
const new_zzz = 17u;
const own_y = 18u;
const rise_square = 19u;
const climb = 20u;
const done = 21u;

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
    var turn = select(scaled_qx, affine_x, is_affine);
    var is_tangent = !is_chord;
    var cancels = false;
    // Until their turns, q's denominators wait in the two variables whose own values are the first operands.
    if !is_affine {
        run = zz_of(q);
        zz = zzz_of(q);
    }
    if is_tangent {
        left = x;
        right = x;
        turn = x_square;
    }
    while (turn != done) && !cancels {
        var found: array<u32, LIMB_COUNT>;
        if (turn == run_square) || (turn == rise_square) {
            found = square(left);
        } else {
            found = product(left, right);
        }
        let last = turn;
        turn++;
        switch last {
            case affine_x: { run = found; left = rise; right = zzz; }
            case affine_y: { rise = found; turn = has_chord; }
            case scaled_qx: { left = right; right = run; run = found; }
            case scaled_zz: { left = x; x = zz; zz = found; }
            case scaled_x: { left = rise; right = zzz; rise = x; x = found; }
            case scaled_qy: { left = right; right = rise; rise = found; }
            case scaled_zzz: { zzz = found; left = y; }
            case scaled_y: { y = found; turn = has_chord; }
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
            case own_y: { y = found; left = rise; }
            case rise_square: {
                let third = third_x(found, x, run, is_tangent);
                left = difference(x, third);
                right = rise;
                x = third;
            }
            case climb, default: { y = minus(found, y); }
        }
        if turn == has_chord {
            run = difference(run, x);
            rise = difference(rise, y);
            turn = has_slope;
        }
        if turn == has_slope {
            left = run;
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
