//! arkworks' prime fields as elements.

use ark_ff::{BigInteger, Field, Fp, MontBackend, MontConfig, PrimeField};
use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::StoredForm;
use num_bigint::BigUint;

use crate::FieldElement;
use crate::field::{Computable, Description, Plain};
use crate::interop::foreign;

pub(super) fn integer(words: impl BigInteger) -> BigUint {
    BigUint::from_bytes_le(&words.to_bytes_le())
}

/// Any of its prime fields, in Montgomery form on as many words as its integers have.
pub(super) fn description<F: PrimeField>() -> Description {
    foreign::remembered::<F>(|| {
        let [generator, root_of_unity] =
            [F::GENERATOR, F::TWO_ADIC_ROOT_OF_UNITY].map(|x| integer(x.into_bigint()));
        let roots = Roots { two_adicity: F::TWO_ADICITY, generator, root_of_unity };
        foreign::prime::<F>(
            integer(F::MODULUS),
            StoredForm::Montgomery64 { words: F::BigInt::NUM_LIMBS },
            roots,
        )
    })
}

#[expect(unsafe_code, reason = "the layout is asserted")]
// SAFETY: its only member with a size is `[u64; N]`, and `description` asserts that it adds nothing.
unsafe impl<P: MontConfig<N>, const N: usize> Plain for Fp<MontBackend<P, N>, N> {}

impl<P: MontConfig<N>, const N: usize> Computable for Fp<MontBackend<P, N>, N> {
    fn description() -> Description {
        const { assert!(size_of::<Self>() == 8 * N && align_of::<Self>() <= 8) };
        description::<Self>()
    }

    foreign::host_arithmetic!(Self::ONE, Field::inverse);
}

foreign::element!([P: MontConfig<N>, const N: usize] Fp<MontBackend<P, N>, N>);

impl<P: MontConfig<N>, const N: usize> FieldElement for Fp<MontBackend<P, N>, N> {
    type PrimeSubfield = Self;
}
