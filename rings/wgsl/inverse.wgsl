const is_inverse = true;

// Gentleman and Sande's, on values below 2q, with minus the factor.
fn butterfly(x: ptr<function, Word>, y: ptr<function, Word>, factor: Factor, prime: Prime) {
    let twice = add(prime.modulus, prime.modulus);
    let difference = sub(add(*y, twice), *x);
    *x = reduce_once(add(*x, *y), twice);
    *y = times(difference, factor, prime);
}

fn finished(x: Word, scale: Word, prime: Prime) -> Word {
    return reduce(mul_full(x, scale), prime);
}
