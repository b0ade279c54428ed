//! The steps of Groth16's quotient, on columns with or without a field's type.

use num_bigint::BigUint;

use crate::description::{Coset, Direction, Domain, Transform, element};
use crate::run::{compile_together, run, run_dynamic};
use gpu_field_runtime::algorithm::{Description, Shaped};
use gpu_field_runtime::{Column, DynColumn, Error, FieldElement, Order, Result};

/// A column of a prime field, as far as the quotient needs one.
pub(crate) trait Polynomial: Shaped + Sized {
    fn transform(&mut self, transform: &Transform, direction: Direction) -> Result<()>;
    fn mul_assign(&mut self, other: &Self) -> Result<()>;
    fn sub_assign(&mut self, other: &Self) -> Result<()>;
    fn bit_reverse(&mut self) -> Result<()>;
    fn scale_assign(&mut self, factor: &BigUint) -> Result<()>;
}

impl<F: FieldElement<PrimeSubfield = F>> Polynomial for Column<F> {
    fn transform(&mut self, transform: &Transform, direction: Direction) -> Result<()> {
        run(transform, direction, self)
    }

    fn mul_assign(&mut self, other: &Self) -> Result<()> {
        Self::mul_assign(self, other)
    }

    fn sub_assign(&mut self, other: &Self) -> Result<()> {
        Self::sub_assign(self, other)
    }

    fn bit_reverse(&mut self) -> Result<()> {
        Self::bit_reverse(self)
    }

    fn scale_assign(&mut self, factor: &BigUint) -> Result<()> {
        Self::scale_assign(self, element::<F>(&F::description().words(factor)))
    }
}

impl Polynomial for DynColumn {
    fn transform(&mut self, transform: &Transform, direction: Direction) -> Result<()> {
        run_dynamic(transform, direction, self, 1)
    }

    fn mul_assign(&mut self, other: &Self) -> Result<()> {
        Self::mul_assign(self, other)
    }

    fn sub_assign(&mut self, other: &Self) -> Result<()> {
        Self::sub_assign(self, other)
    }

    fn bit_reverse(&mut self) -> Result<()> {
        Self::bit_reverse(self)
    }

    fn scale_assign(&mut self, factor: &BigUint) -> Result<()> {
        Self::scale_assign(self, factor)
    }
}

/// One of the polynomials in (A * B - C) / Z.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operand {
    A,
    B,
    C,
}

pub(crate) struct Quotient {
    subgroup: Transform,
    coset: Transform,
    /// 1 / Z on the coset, where Z is constant.
    inverse_of_vanishing: BigUint,
}

impl Quotient {
    /// For inputs of `len` evaluations.
    pub fn new(field: &Description, len: usize) -> Result<Self> {
        if len == 0 {
            return Err(Error::Empty { what: "the input of a quotient" });
        }
        let (size, generator, p) =
            (len.next_power_of_two(), &field.roots().generator, field.spec().modulus());
        let subgroup =
            Transform { coefficients: Order::BitReversed, ..Transform::on_subgroup(field, size)? };
        let inverse_of_vanishing =
            ((generator.modpow(&size.into(), p) + p - 1u32) % p)
                .modinv(p)
                .ok_or_else(|| Error::VanishingCoset { generator: generator.clone(), size })?;
        let domain = Domain::Coset(Coset {
            root: field.root_of_unity(subgroup.bits),
            shift: generator.clone(),
        });
        Ok(Self { coset: Transform { domain, ..subgroup.clone() }, subgroup, inverse_of_vanishing })
    }

    /// The length that inputs are padded to.
    pub fn len(&self) -> usize {
        1 << self.subgroup.bits
    }

    fn transforms(&self) -> [(&Transform, Direction); 3] {
        [
            (&self.subgroup, Direction::Inverse),
            (&self.coset, Direction::Forward),
            (&self.coset, Direction::Inverse),
        ]
    }

    /// Asks for each input just before it is needed, so that a GPU works on one while the host makes the next.
    pub fn run<P: Polynomial>(&self, mut input: impl FnMut(Operand) -> Result<P>) -> Result<P> {
        let mut interpolated = |operand| {
            let mut values = input(operand)?;
            if operand == Operand::A {
                compile_together(&self.transforms(), &values)?;
            }
            values.transform(&self.subgroup, Direction::Inverse).map(|()| values)
        };
        let mut on_coset = |operand| {
            let mut values = interpolated(operand)?;
            values.transform(&self.coset, Direction::Forward).map(|()| values)
        };
        let mut h = on_coset(Operand::A)?;
        h.mul_assign(&on_coset(Operand::B)?)?;
        h.transform(&self.coset, Direction::Inverse)?;
        // Interpolation is linear and Z is constant on the coset, so C need not go there and back.
        h.sub_assign(&interpolated(Operand::C)?)?;
        h.bit_reverse()?;
        h.scale_assign(&self.inverse_of_vanishing).map(|()| h)
    }
}
