
// `add_or_double` and `add_other` take no identity. Drivers inline every call, so an entry point adds in one place.

alias Words = WORDS_TYPE;
alias Affine = array<vec2<u32>, LIMB_COUNT>;
alias Sum = array<vec4<u32>, LIMB_COUNT>;

const threads = THREAD_COUNT;

DISPATCH

// p plus the point with these words in the working form, or minus it.
fn add_point(p: Sum, words: Words, is_negated: bool) -> Sum {
    var sum = p;
    if !is_infinite(words) {
        let q = unpack(words, is_negated);
        if is_identity(p) {
            sum = from_affine(q);
        } else {
            sum = add_or_double(p, q, true);
        }
    }
    return sum;
}
