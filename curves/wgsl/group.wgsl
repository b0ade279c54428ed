
// The cases of the group law. Drivers inline every call, so an entry point calls `advance` in one place.

alias Words = WORDS_TYPE;
alias Affine = array<vec2<u32>, LIMB_COUNT>;
alias Sum = array<vec4<u32>, LIMB_COUNT>;
alias Slope = array<vec2<u32>, SLOPE_LIMBS>;

const threads = THREAD_COUNT;

DISPATCH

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

// p plus the point with these words in the working form, or minus it.
fn add_point(p: Sum, words: Words, is_negated: bool) -> Sum {
    var sum = p;
    if !is_infinite(words) {
        let q = unpack(words, is_negated);
        if is_identity(p) {
            sum = from_affine(q);
        } else {
            sum = advance(p, chord(p, q), true);
        }
    }
    return sum;
}

fn add_sum(p: Sum, q: Sum) -> Sum {
    var sum = p;
    if is_identity(p) {
        sum = q;
    } else if !is_identity(q) {
        let rescaled = rescale(p, q);
        sum = advance(rescaled, rescaled_chord(p, q, rescaled), true);
    }
    return sum;
}
