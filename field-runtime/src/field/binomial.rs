//! The host's arithmetic in an extension, on its coefficients.

use std::array;

use gpu_field_templates::spec::Binomial as Step;
use num_bigint::BigUint;

use super::blueprint::{Blueprint, Literal};
use super::irreducibility::Irreducibility;
use super::{Computable, Description, Field, bits_of, plain};
use crate::Error;

/// A field that an attribute declared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an extension's base",
    label = "write a type that `#[gpu_field]` or `#[gpu_extension]` declared"
)]
#[doc(hidden)]
pub trait Declared: Field {
    /// How it was declared.
    const BLUEPRINT: &'static Blueprint;

    /// x * `literal`, by additions alone. The literal has this field's shape.
    fn mul_literal(x: Self, literal: &Literal) -> Self;
}

/// [`Declared::mul_literal`] in a prime field.
#[inline(always)]
pub fn mul_integer<F: Field>(x: F, literal: &Literal) -> F {
    let Literal::Integer { is_negative, magnitude } = *literal else {
        unreachable!("the attribute checks a literal's shape")
    };
    let bits =
        magnitude.last().map_or(0, |top| 64 * magnitude.len() - top.leading_zeros() as usize);
    let mut multiple = if bits == 0 { F::ZERO } else { x };
    for bit in (0..bits.saturating_sub(1)).rev() {
        multiple += multiple;
        if (magnitude[bit / 64] >> (bit % 64)) & 1 == 1 {
            multiple += x;
        }
    }
    if is_negative { -multiple } else { multiple }
}

/// What an extension works out once, when it is first needed.
pub struct Derived<B> {
    /// The field, for the GPU's plans.
    pub description: Description,
    nonresidue: B,
    /// See [`Step::odd_root`].
    odd_root: B,
}

/// `Base[x]` / (x^`D` - `NONRESIDUE`). The attribute gives the required items.
#[doc(hidden)]
pub trait Binomial<const D: usize>: Declared {
    /// The field of the coefficients.
    type Base: Declared;
    /// An element of the base.
    const NONRESIDUE: Literal;
    /// The type's name.
    const NAME: &'static str;
    /// The stem of its names in WGSL.
    const WGSL_NAME: &'static str;

    /// What the compiler can tell of the binomial.
    const IRREDUCIBILITY: Irreducibility = Self::BLUEPRINT.quick_irreducibility();

    /// The result of [`derive`], kept for good.
    fn derived() -> &'static Derived<Self::Base>;
}

/// Checks the binomial in full, and finds its constants.
pub fn derive<E: Binomial<D>, const D: usize>() -> Derived<E::Base> {
    let base = E::Base::description();
    if let Err(error) = base.check() {
        let zero = E::Base::ZERO;
        return Derived {
            description: Description::refused(error),
            nonresidue: zero,
            odd_root: zero,
        };
    }
    let nonresidue = E::Base::mul_literal(E::Base::ONE, &E::NONRESIDUE);
    let is_field = E::IRREDUCIBILITY == Irreducibility::Irreducible
        || E::BLUEPRINT.irreducibility(usize::MAX) == Irreducibility::Irreducible;
    let reducible =
        || Error::Reducible { field: E::NAME, degree: D, nonresidue: format!("{nonresidue:?}") };
    Derived {
        description: base.extended(
            step(D, nonresidue),
            E::WGSL_NAME,
            is_field.then_some(()).ok_or_else(reducible),
        ),
        nonresidue,
        odd_root: odd_root(D, nonresidue),
    }
}

/// An error if the binomial is reducible. It costs nothing where the compiler has seen a field.
#[inline(always)]
pub fn check<E: Binomial<D>, const D: usize>() -> Result<(), Error> {
    if const { matches!(E::IRREDUCIBILITY, Irreducibility::Irreducible) } {
        Ok(())
    } else {
        E::derived().description.check()
    }
}

/// Comes before any arithmetic on the host, whose operators cannot return an error.
///
/// # Panics
/// If the binomial is reducible.
#[inline(always)]
pub fn require_field<E: Binomial<D>, const D: usize>() {
    if let Err(error) = check::<E, D>() {
        panic!("{error}");
    }
}

/// x^`degree` - `nonresidue`, as the generator takes it.
pub(crate) fn step<B: Computable>(degree: usize, nonresidue: B) -> Step {
    let integers = |x: B| B::description().integers(&plain::words(&x));
    Step {
        degree,
        nonresidue: integers(nonresidue),
        odd_root: integers(odd_root(degree, nonresidue)),
    }
}

fn odd_root<B: Computable>(degree: usize, nonresidue: B) -> B {
    let odd_part = degree >> degree.trailing_zeros();
    let exponent =
        if odd_part == 1 { BigUint::ZERO } else { B::description().spec().order() / odd_part };
    super::power(nonresidue, bits_of(&exponent.to_u64_digits()))
}

#[inline(always)]
fn times_nonresidue<E: Binomial<D>, const D: usize>(x: E::Base) -> E::Base {
    if const { E::NONRESIDUE.is_small() } {
        E::Base::mul_literal(x, &E::NONRESIDUE)
    } else {
        x * E::derived().nonresidue
    }
}

/// The coefficients of an element of the base.
#[inline]
pub const fn lift<B: Field, const D: usize>(x: B) -> [B; D] {
    let mut coefficients = [B::ZERO; D];
    coefficients[0] = x;
    coefficients
}

/// [`Declared::mul_literal`], by Horner's rule on a list.
#[inline(always)]
pub fn mul_literal<E: Binomial<D>, const D: usize>(
    x: [E::Base; D],
    literal: &Literal,
) -> [E::Base; D] {
    let scaled = |item: &Literal| array::from_fn(|i| E::Base::mul_literal(x[i], item));
    let Literal::List([lower @ .., top]) = *literal else { return scaled(literal) };
    lower.iter().rfold(scaled(top), |sum: [E::Base; D], item| {
        let (term, wrapped): ([E::Base; D], _) =
            (scaled(item), times_nonresidue::<E, D>(sum[D - 1]));
        array::from_fn(|i| term[i] + if i == 0 { wrapped } else { sum[i - 1] })
    })
}

/// x * y. Where a product costs more than three sums, each pair of coefficients takes just one, by
/// Karatsuba's identity.
#[inline]
pub fn mul<E: Binomial<D>, const D: usize>(x: [E::Base; D], y: [E::Base; D]) -> [E::Base; D] {
    require_field::<E, D>();
    let diagonal: [E::Base; D] = array::from_fn(|i| x[i] * y[i]);
    let mut halves = [[E::Base::ZERO; D]; 2];
    for i in 0..D {
        halves[2 * i / D][2 * i % D] += diagonal[i];
        for j in i + 1..D {
            halves[(i + j) / D][(i + j) % D] += match size_of::<E::Base>() {
                4 => x[i] * y[j] + x[j] * y[i],
                _ => (x[i] + x[j]) * (y[i] + y[j]) - diagonal[i] - diagonal[j],
            };
        }
    }
    let [low, high] = halves;
    array::from_fn(|i| if i + 1 < D { low[i] + times_nonresidue::<E, D>(high[i]) } else { low[i] })
}

/// 1 / x, or zero for zero: the product of x's other conjugates, over its norm in the base. Each
/// prime factor of the degree takes one step towards the norm, as in the generator's `adjugate`.
pub fn inverse<E: Binomial<D>, const D: usize>(x: [E::Base; D]) -> [E::Base; D] {
    require_field::<E, D>();
    let odd_root = &E::derived().odd_root;
    let (mut norm, mut numerator, mut stride) = (x, lift(E::Base::ONE), 1);
    while stride < D {
        let (order, root) = if (D / stride).is_multiple_of(2) {
            (2, -E::Base::ONE)
        } else {
            (D / stride, *odd_root)
        };
        let mut conjugate = norm;
        for _ in 1..order {
            let mut factor = E::Base::ONE;
            for coefficient in conjugate.iter_mut().step_by(stride).skip(1) {
                factor *= root;
                *coefficient *= factor;
            }
            (norm, numerator) = (mul::<E, D>(norm, conjugate), mul::<E, D>(numerator, conjugate));
        }
        stride *= order;
    }
    let scale = E::Base::host_inverse(norm[0]);
    numerator.map(|coefficient| coefficient * scale)
}
