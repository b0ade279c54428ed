// A field's public names with no arithmetic, against which a user's text is checked.
alias FeltWords = array<u32, WORD_COUNT>;
ELEMENT
fn felt_load(words: FeltWords) -> Felt { return Felt(); }
fn felt_store(x: Felt) -> FeltWords { return FeltWords(); }
fn felt_to_canonical(x: Felt) -> FeltWords { return FeltWords(); }
fn felt_zero() -> Felt { return Felt(); }
fn felt_one() -> Felt { return Felt(); }
fn felt_from_u32(x: u32) -> Felt { return Felt(); }
fn felt_add(x: Felt, y: Felt) -> Felt { return x; }
fn felt_sub(x: Felt, y: Felt) -> Felt { return x; }
fn felt_neg(x: Felt) -> Felt { return x; }
fn felt_mul(x: Felt, y: Felt) -> Felt { return x; }
fn felt_square(x: Felt) -> Felt { return x; }
fn felt_inverse(x: Felt) -> Felt { return x; }
fn felt_eq(x: Felt, y: Felt) -> bool { return false; }
fn felt_select(x: Felt, y: Felt, condition: bool) -> Felt { return x; }
fn felt_from_canonical(words: FeltWords) -> Felt { return Felt(); }
fn felt_double(x: Felt) -> Felt { return x; }
fn felt_pow(x: Felt, exponent: u32) -> Felt { return x; }
alias felt_constant = Felt;
