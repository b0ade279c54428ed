//! Any text is a prime or gets a message, and a prime reads back from each way of writing it.

#![cfg_attr(feature = "link", no_main)]

use gpu_field::{BigInt, BigUint};
use gpu_field_templates::modulus::{MAX_BITS, evaluate, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let value = evaluate(text);
    if let Ok(value) = &value {
        assert_eq!(evaluate(&value.to_string()).as_ref(), Ok(value));
    }
    match parse(text) {
        Ok(p) => {
            assert_eq!(value, Ok(BigInt::from(p.clone())));
            assert!(
                p.bits() <= MAX_BITS
                    && BigUint::from(2u32).modpow(&(&p - 1u32), &p) == BigUint::ONE
            );
            assert_eq!(evaluate(&format!(" ({p:#x})\r\n")), value);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});

#[cfg(not(feature = "link"))]
fn main() -> Result<(), &'static str> {
    Err("run this with `cargo +nightly fuzz run --features link modulus`")
}
