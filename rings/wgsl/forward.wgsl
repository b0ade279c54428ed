const is_inverse = false;

// Cooley and Tukey's, on values below 4q.
fn butterfly(x: ptr<function, Word>, y: ptr<function, Word>, factor: Factor, prime: Prime) {
    let twice = add(prime.modulus, prime.modulus);
    let left = reduce_once(*x, twice);
    let right = times(*y, factor, prime);
    *x = add(left, right);
    *y = sub(add(left, twice), right);
}

fn finished(x: Word, scale: Word, prime: Prime) -> Word {
    return reduce_once(reduce_once(x, add(prime.modulus, prime.modulus)), prime.modulus);
}
