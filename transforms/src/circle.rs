//! The circle FFT's plan, and the checks on it.

use gpu_field_templates::spec::{FieldSpec, MERSENNE31};

use crate::description::{Direction, Domain, Transform};
use crate::run::{check_height, extended_bits, run};
use gpu_field_runtime::algorithm::Computable;
use gpu_field_runtime::algorithm::padded;
use gpu_field_runtime::{Columns, Error, FieldElement, Order, Result};

/// A domain of n points consists of points of order 2n, and the circle has 2^31.
const MAX_BITS: u32 = 30;

/// A circle FFT of one size over Mersenne31, equal to that of stwo 2.3's CPU back end.
///
/// It takes a [`Column`](gpu_field_runtime::Column) or each column of a [`Matrix`](gpu_field_runtime::Matrix), on any
/// device, of Mersenne31 or of an extension of it.
///
/// - G = (2, 1268011823) has order 2^31 on x^2 + y^2 = 1, and G_k = G^(2^31 / k) has order k.
/// - Point i of the domain is G_2n * G_(n/2)^i for i < n/2, and then the conjugate of point i - n/2.
/// - Coefficient j belongs to y^j0 * x^j1 * pi(x)^j2 * pi(pi(x))^j3 ..., where j0 is j's lowest bit
///   and pi(x) = 2x^2 - 1.
/// - Evaluations are always in bit-reversed order.
///
/// ```
/// use gpu_field::fields::Mersenne31;
/// use gpu_field::prelude::*;
///
/// let constant = Device::new()?.upload(&[Mersenne31::from(5); 4])?;
/// let extension = CircleFft::new(4)?.extend(&constant, 2)?;
/// assert_eq!(extension.to_vec()?, [Mersenne31::from(5); 8]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CircleFft {
    bits: u32,
    ignores_padding: bool,
}

impl CircleFft {
    /// The transform of `n` points: a power of two from 2 to 2^30.
    pub fn new(n: usize) -> Result<Self> {
        match Error::check_power_of_two("the size of a transform", n)? {
            0 => Err(Error::TransformTooSmall { size: n, min_size: 2 }),
            bits @ ..=MAX_BITS => Ok(Self { bits, ignores_padding: false }),
            bits => Err(Error::TransformTooLarge { bits, max_bits: MAX_BITS }),
        }
    }

    /// Accepts data that is taller than n. Its first n rows are transformed, and the rest left alone.
    pub fn ignore_padding(self) -> Self {
        Self { ignores_padding: true, ..self }
    }

    /// Turns coefficients into evaluations, in place.
    pub fn forward<D: Columns<Element: FieldElement>>(&self, data: &mut D) -> Result<()> {
        run(&self.transform(data)?, Direction::Forward, data)
    }

    /// Undoes [`CircleFft::forward`], 1/n included, in place.
    pub fn inverse<D: Columns<Element: FieldElement>>(&self, data: &mut D) -> Result<()> {
        run(&self.transform(data)?, Direction::Inverse, data)
    }

    /// The same polynomial's evaluations on the domain of n * `blowup` points.
    ///
    /// A matrix keeps its layout, and loses its padding. `blowup` is a power of two, from 1 up.
    pub fn extend<D: Columns<Element: FieldElement>>(
        &self,
        evaluations: &D,
        blowup: usize,
    ) -> Result<D> {
        let _span = tracing::debug_span!("extend", bits = self.bits, blowup).entered();
        let small = self.transform(evaluations)?;
        let bits = extended_bits(self.bits, blowup, MAX_BITS)?;
        let mut extension = padded(evaluations, 1 << self.bits, 1 << bits)?;
        run(&small, Direction::Inverse, &mut extension)?;
        run(&Transform { bits, ..small }, Direction::Forward, &mut extension)?;
        Ok(extension)
    }

    fn transform<F: FieldElement>(&self, data: &impl Columns<Element = F>) -> Result<Transform> {
        let field = F::PrimeSubfield::description();
        if *field.spec() != FieldSpec::new(MERSENNE31.into()) {
            return Err(Error::NotMersenne31 { modulus: field.spec().modulus().clone() });
        }
        check_height(data, self.bits, self.ignores_padding)?;
        Ok(Transform {
            field,
            bits: self.bits,
            domain: Domain::Circle,
            coefficients: Order::Natural,
            evaluations: Order::BitReversed,
        })
    }
}
