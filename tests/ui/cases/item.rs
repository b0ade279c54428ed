use gpu_field::prelude::*;

#[gpu_field(modulus = 17)]
struct Tuple(u64);

#[gpu_field(modulus = 17)]
struct Braces {}

#[gpu_field(modulus = 17)]
struct Generic<const N: usize>;

#[gpu_field(modulus = 17)]
enum Choice {}

#[gpu_field(modulus = 17)]
fn function() {}

fn main() {
    let _ = Tuple::ONE + Tuple::from(2);
    function();
}
