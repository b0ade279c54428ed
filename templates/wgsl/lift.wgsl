
// Between an extension and its prime field, which the user has named too.
fn felt_coordinates(x: Felt) -> array<PRIME, DIMENSION> {
    let words = felt_store(x);
    return array<PRIME, DIMENSION>(LOADS);
}

fn felt_from_coordinates(x: array<PRIME, DIMENSION>) -> Felt {
STORES
    return felt_load_unchecked(ALL_WORDS);
}

fn felt_lift(x: PRIME) -> Felt {
    return felt_from_coordinates(array<PRIME, DIMENSION>(x, ZEROS));
}

fn felt_mul_prime(x: Felt, y: PRIME) -> Felt {
    let parts = felt_coordinates(x);
    return felt_from_coordinates(array<PRIME, DIMENSION>(PRODUCTS));
}
