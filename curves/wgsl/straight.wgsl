
// The group law, with every product written out.

alias Slope = array<vec2<u32>, SLOPE_LIMBS>;

// p plus the chord's other point, or without a chord, twice p. Neither point is the identity.
fn advance(p: Sum, given: Slope, is_chord: bool) -> Sum {
    var slope = given;
    var is_tangent = !is_chord;
    var cancels = false;
    if is_tangent || may_be_vertical(given) {
        if is_chord && is_vertical(given) {
            is_tangent = is_flat(given);
            cancels = !is_tangent;
        }
        if is_tangent {
            slope = tangent(p);
            cancels = is_vertical(slope);
        }
    }
    var sum: Sum;
    if !cancels {
        sum = finish(p, slope, is_tangent);
    }
    return sum;
}

fn add_or_double(p: Sum, q: Affine, is_chord: bool) -> Sum {
    var slope: Slope;
    if is_chord {
        slope = chord(p, q);
    }
    return advance(p, slope, is_chord);
}

fn add_other(p: Sum, q: Sum) -> Sum {
    let rescaled = rescale(p, q);
    return advance(rescaled, rescaled_chord(p, q, rescaled), true);
}
