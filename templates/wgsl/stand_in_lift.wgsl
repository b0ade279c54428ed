fn felt_coordinates(x: Felt) -> array<PRIME, DIMENSION> { return array<PRIME, DIMENSION>(); }
fn felt_from_coordinates(x: array<PRIME, DIMENSION>) -> Felt { return Felt(); }
fn felt_lift(x: PRIME) -> Felt { return Felt(); }
fn felt_mul_prime(x: Felt, y: PRIME) -> Felt { return x; }
