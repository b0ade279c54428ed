//! arkworks' prime fields, quadratic extensions and points as elements.

#![expect(unsafe_code, reason = "the layouts are asserted")]

use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{
    BigInt, BigInteger, Field, Fp, Fp2, Fp2Config, MontBackend, MontConfig, PrimeField,
    QuadExtConfig, QuadExtField, SmallFp, SmallFpConfig,
};
use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::{FieldSpec, MAX_ELEMENT_BYTES, StoredForm};
use gpu_field_templates::user::ElementType;
use num_bigint::BigUint;

use crate::field::{Computable, Description, Plain, binomial};
use crate::interop::foreign;
use crate::{DynField, Element, FieldElement, Result};

/// The integer with these words.
pub fn integer(words: impl BigInteger) -> BigUint {
    BigUint::from_bytes_le(&words.to_bytes_le())
}

fn roots<F: PrimeField>() -> Roots {
    let [generator, root_of_unity] =
        [F::GENERATOR, F::TWO_ADIC_ROOT_OF_UNITY].map(|x| integer(x.into_bigint()));
    Roots { two_adicity: F::TWO_ADICITY, generator, root_of_unity }
}

/// Any of its prime fields, in Montgomery form on as many words as its integers have.
fn description<F: PrimeField>() -> Description {
    // A `SmallFp`'s own words have another form, which is remembered under `F`.
    foreign::remembered::<(F, F::BigInt)>(|| {
        let form = StoredForm::Montgomery64 { words: F::BigInt::NUM_LIMBS };
        foreign::prime::<F>(integer(F::MODULUS), form, roots::<F>())
    })
}

/// That field, for code that knows only the trait.
pub fn dyn_field<F: PrimeField>() -> Result<DynField> {
    let field = description::<F>();
    field.check().map(|()| DynField(field))
}

// SAFETY: its only member with a size is `[u64; N]`, and `description` asserts that it adds nothing.
unsafe impl<P: MontConfig<N>, const N: usize> Plain for Fp<MontBackend<P, N>, N> {
    const __MAY_BE_UNREDUCED: bool = true;

    #[inline]
    fn __is_reduced(x: &Self) -> bool {
        x.0 < P::MODULUS
    }

    #[inline]
    fn __reduced(x: Self) -> Self {
        if Self::__is_reduced(&x) { x } else { Self::new_unchecked(remainder(x.0, P::MODULUS)) }
    }
}

#[cold]
fn remainder<const N: usize>(x: BigInt<N>, p: BigInt<N>) -> BigInt<N> {
    let digits = (integer(x) % integer(p)).to_u64_digits();
    BigInt(std::array::from_fn(|index| digits.get(index).copied().unwrap_or(0)))
}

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

/// The integers that a [`SmallFp`] can have on a device. Sealed.
#[diagnostic::on_unimplemented(
    message = "this `SmallFp` is stored in a `{Self}`, and a device's elements are whole 32-bit words",
    label = "declare a field of under 2^16 elements with `MontConfig` or `#[gpu_field]`"
)]
pub trait WholeWords: Plain {
    /// The form with that integer's size.
    const FORM: StoredForm;
}

impl WholeWords for u32 {
    const FORM: StoredForm = StoredForm::Montgomery32;
}

impl WholeWords for u64 {
    const FORM: StoredForm = StoredForm::Montgomery64 { words: 1 };
}

// SAFETY: its only member with a size is a `u32` or a `u64`, and `description` asserts that it adds nothing.
unsafe impl<P: SmallFpConfig<T: WholeWords>> Plain for SmallFp<P> {
    const __MAY_BE_UNREDUCED: bool = true;

    #[inline]
    fn __reduced(x: Self) -> Self {
        if x.value < P::MODULUS { x } else { Self::from_raw(x.value % P::MODULUS) }
    }
}

impl<P: SmallFpConfig<T: WholeWords>> Computable for SmallFp<P> {
    /// arkworks' radix is 2 to the modulus's bits, and not to the word's. The stored 1 shows it.
    fn description() -> Description {
        const { assert!(size_of::<Self>() == size_of::<P::T>()) };
        foreign::remembered::<Self>(|| {
            let (p, bits) = (P::MODULUS_U128, 8 * size_of::<Self>() as u32);
            let shortfall =
                (0..=bits).find(|shortfall| (1 << (bits - shortfall)) % p == P::ONE.value.into());
            let whole = foreign::prime::<Self>(p.into(), P::T::FORM, roots::<Self>());
            match shortfall {
                _ if whole.check().is_err() => whole,
                Some(bits) => Description::new(
                    FieldSpec::with_shortfall(whole.spec().clone(), bits),
                    roots::<Self>(),
                ),
                None => foreign::refused::<Self>(
                    "its elements are not stored times a power of two".to_owned(),
                ),
            }
        })
    }

    foreign::host_arithmetic!(Self::ONE, Field::inverse);
}

foreign::element!([P: SmallFpConfig<T: WholeWords>] SmallFp<P>);

impl<P: SmallFpConfig<T: WholeWords>> FieldElement for SmallFp<P> {
    type PrimeSubfield = Self;
}

// SAFETY: its members are two elements, and the constant that every upload uses asserts their order.
unsafe impl<P: QuadExtConfig<BaseField: FieldElement>> Plain for QuadExtField<P> {
    const __MAY_BE_UNREDUCED: bool = {
        assert!(
            std::mem::offset_of!(Self, c0) == 0
                && size_of::<Self>() == 2 * size_of::<P::BaseField>()
        );
        true
    };

    #[inline]
    fn __is_reduced(x: &Self) -> bool {
        Plain::__is_reduced(&x.c0) && Plain::__is_reduced(&x.c1)
    }

    #[inline]
    fn __reduced(x: Self) -> Self {
        if Self::__MAY_BE_UNREDUCED {
            Self::new(Plain::__reduced(x.c0), Plain::__reduced(x.c1))
        } else {
            x
        }
    }
}

impl<P: QuadExtConfig<BaseField: FieldElement>> Computable for QuadExtField<P> {
    fn description() -> Description {
        foreign::remembered::<Self>(|| match P::BaseField::description() {
            base if size_of::<Self>() <= MAX_ELEMENT_BYTES => {
                base.extended(binomial::step(2, P::NONRESIDUE), base.wgsl_name(), base.check())
            }
            _ => foreign::refused::<Self>(format!("an element can have {MAX_ELEMENT_BYTES} bytes")),
        })
    }

    foreign::host_arithmetic!(Self::ONE, Field::inverse);
}

foreign::element!([P: QuadExtConfig<BaseField: FieldElement>] QuadExtField<P>);

impl<P: QuadExtConfig<BaseField: FieldElement>> FieldElement for QuadExtField<P> {
    type PrimeSubfield = <P::BaseField as FieldElement>::PrimeSubfield;
}

impl<Q: Fp2Config<Fp = Fp<MontBackend<P, N>, N>>, P: MontConfig<N>, const N: usize>
    crate::expr::Contains<Fp<MontBackend<P, N>, N>> for Fp2<Q>
{
}

// SAFETY: its members are two elements and nothing, and the constant that every upload uses asserts their order.
unsafe impl<P: SWCurveConfig<BaseField: FieldElement, ZeroFlag = ()>> Plain for Affine<P> {
    const __MAY_BE_UNREDUCED: bool = {
        assert!(
            std::mem::offset_of!(Self, x) == 0
                && size_of::<Self>() == 2 * size_of::<P::BaseField>()
        );
        true
    };

    #[inline]
    fn __is_reduced(point: &Self) -> bool {
        Plain::__is_reduced(&point.x) && Plain::__is_reduced(&point.y)
    }

    #[inline]
    fn __reduced(point: Self) -> Self {
        if Self::__MAY_BE_UNREDUCED {
            Self::new_unchecked(Plain::__reduced(point.x), Plain::__reduced(point.y))
        } else {
            point
        }
    }
}

impl<P: SWCurveConfig<BaseField: FieldElement, ZeroFlag = ()>> Element for Affine<P> {
    fn __element_type() -> ElementType {
        ElementType::point("Affine", P::BaseField::__element_type())
    }

    fn __check() -> Result<()> {
        P::BaseField::__check()
    }
}
