use gpu_field::prelude::*;

#[gpu_field(modulus = 17)]
struct Felt;

// Not even the field's own module can make an unreduced element.
fn main() {
    let mut x = Felt::ONE;
    x.0.0 = 18;
}
