//! Plonky3's fields as elements.

#![expect(unsafe_code, reason = "the layouts are asserted")]

use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::{DEGREES, MAX_DIMENSION, MAX_ELEMENT_BYTES, StoredForm};
use p3_field::extension::{BinomialExtensionField, BinomiallyExtendable};
use p3_field::{
    BasedVectorSpace, Field, PrimeCharacteristicRing, PrimeField32, PrimeField64, TwoAdicField,
};
use p3_goldilocks::Goldilocks;
use p3_mersenne_31::Mersenne31;
use p3_monty_31::{FieldParameters, MontyField31, TwoAdicData};

use crate::FieldElement;
use crate::field::{Computable, Description, Plain, binomial};
use crate::interop::foreign;

fn prime<F: PrimeField64>(form: StoredForm, two_adicity: usize, root: F) -> Description {
    foreign::remembered::<F>(|| {
        let [generator, root_of_unity] = [F::GENERATOR, root].map(|x| x.as_canonical_u64().into());
        let roots = Roots { two_adicity: two_adicity as u32, generator, root_of_unity };
        foreign::prime::<F>(F::ORDER_U64.into(), form, roots)
    })
}

fn two_adic<F: PrimeField64 + TwoAdicField>(form: StoredForm) -> Description {
    prime(form, F::TWO_ADICITY, F::two_adic_generator(F::TWO_ADICITY))
}

// SAFETY: a transparent wrapper of a `u32`.
unsafe impl<P: FieldParameters + TwoAdicData> Plain for MontyField31<P> {}

impl<P: FieldParameters + TwoAdicData> Computable for MontyField31<P> {
    fn description() -> Description {
        const { assert!(size_of::<Self>() == 4 && P::MONTY_BITS == 32) };
        two_adic::<Self>(StoredForm::Montgomery32)
    }

    foreign::host_arithmetic!(Self::ONE, Field::try_inverse);
}

foreign::element!([P: FieldParameters + TwoAdicData] MontyField31<P>);

impl<P: FieldParameters + TwoAdicData> FieldElement for MontyField31<P> {
    type PrimeSubfield = Self;
}

// SAFETY: a transparent wrapper of a `u64`.
unsafe impl Plain for Goldilocks {
    const __MAY_BE_UNREDUCED: bool = true;

    #[inline]
    fn __reduced(x: Self) -> Self {
        Self::new(x.as_canonical_u64())
    }
}

impl Computable for Goldilocks {
    fn description() -> Description {
        const { assert!(size_of::<Self>() == 8) };
        two_adic::<Self>(StoredForm::Canonical)
    }

    foreign::host_arithmetic!(Self::ONE, Field::try_inverse);
}

foreign::element!([] Goldilocks);

impl FieldElement for Goldilocks {
    type PrimeSubfield = Self;
}

// SAFETY: a transparent wrapper of a `u32`.
unsafe impl Plain for Mersenne31 {
    const __MAY_BE_UNREDUCED: bool = true;

    #[inline]
    fn __reduced(x: Self) -> Self {
        if x.as_canonical_u32() == 0 { Self::ZERO } else { x }
    }
}

impl Computable for Mersenne31 {
    fn description() -> Description {
        const { assert!(size_of::<Self>() == 4) };
        prime(StoredForm::Canonical, 1, Self::NEG_ONE)
    }

    foreign::host_arithmetic!(Self::ONE, Field::try_inverse);
}

foreign::element!([] Mersenne31);

impl FieldElement for Mersenne31 {
    type PrimeSubfield = Self;
}

// SAFETY: a transparent wrapper of `[F; D]`.
unsafe impl<F: BinomiallyExtendable<D> + FieldElement, const D: usize> Plain
    for BinomialExtensionField<F, D>
{
    const __MAY_BE_UNREDUCED: bool = F::__MAY_BE_UNREDUCED;

    #[inline]
    fn __reduced(x: Self) -> Self {
        let coefficients: &[F] = x.as_basis_coefficients_slice();
        Self::new(std::array::from_fn(|i| F::__reduced(coefficients[i])))
    }
}

impl<F: BinomiallyExtendable<D> + FieldElement, const D: usize> Computable
    for BinomialExtensionField<F, D>
{
    fn description() -> Description {
        const { assert!(size_of::<Self>() == D * size_of::<F>()) };
        foreign::remembered::<Self>(|| {
            let base = F::description();
            if DEGREES.contains(&D)
                && D * base.spec().dimension() <= MAX_DIMENSION
                && size_of::<Self>() <= MAX_ELEMENT_BYTES
            {
                base.extended(binomial::step(D, F::W), base.wgsl_name(), base.check())
            } else {
                foreign::refused::<Self>(format!(
                    "a degree must be in {DEGREES:?}, and an element can have {MAX_DIMENSION} coordinates"
                ))
            }
        })
    }

    foreign::host_arithmetic!(Self::ONE, Field::try_inverse);
}

foreign::element!([F: BinomiallyExtendable<D> + FieldElement, const D: usize] BinomialExtensionField<F, D>);

impl<F: BinomiallyExtendable<D> + FieldElement, const D: usize> FieldElement
    for BinomialExtensionField<F, D>
{
    type PrimeSubfield = <F as FieldElement>::PrimeSubfield;
}

impl<F: BinomiallyExtendable<D> + FieldElement<PrimeSubfield = F>, const D: usize>
    crate::expr::Contains<F> for BinomialExtensionField<F, D>
{
}
