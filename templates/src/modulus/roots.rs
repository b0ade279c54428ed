//! A field's generator and its root of unity: the defaults, and the checks on a user's own.

use num_bigint::{BigInt, BigUint};

use super::factors;

/// Why a generator or a root of unity was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's description")]
pub enum RootError {
    #[error("{0} is not between -p and p; write it reduced modulo p")]
    Unreduced(BigInt),
    #[error(
        "the generator {given} is a square modulo p; write a non-residue, such as the default, {default}"
    )]
    Residue { given: BigUint, default: BigUint },
    #[error(
        "the root of unity {given} does not have order 2^{two_adicity}; write one that does, such as the default, {default}"
    )]
    WrongOrder { given: BigUint, two_adicity: u32, default: BigUint },
    #[error(
        "`ff` demands a generator of order p - 1, and the order of {given} divides (p - 1) / {factor}; write one that has it, such as the default, {default}"
    )]
    NotPrimitive { given: BigUint, factor: BigUint, default: BigUint },
    #[error(
        "`ff` demands the root of unity that follows from the generator, {derived}; leave `root_of_unity` out, and give the generator that yours follows from"
    )]
    NotDerived { derived: BigUint },
}

/// The constants that square roots and transforms start from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roots {
    /// The largest s for which 2^s divides p - 1.
    pub two_adicity: u32,
    /// A quadratic non-residue.
    pub generator: BigUint,
    /// An element of order 2^`two_adicity`.
    pub root_of_unity: BigUint,
}

impl Roots {
    /// The default generator of the prime `p`, and the root that follows from it.
    pub fn new(p: &BigUint) -> Self {
        let factors = factors::distinct(p - 1u32);
        let radical: BigUint = factors.iter().product();
        let cofactor = (p - 1u32) / radical;
        let mut generator = BigUint::from(2u32);
        while is_square(&generator, p)
            || !order_has_all(&generator.modpow(&cofactor, p), &factors, p)
        {
            generator += 1u32;
        }
        Self::derived(p, generator)
    }

    /// The user's generator, and the root that follows from it.
    pub fn with_generator(p: &BigUint, generator: BigInt) -> Result<Self, RootError> {
        let given = residue(generator, p)?;
        if is_square(&given, p) {
            return Err(RootError::Residue { given, default: Self::new(p).generator });
        }
        Ok(Self::derived(p, given))
    }

    /// Replaces the root with the user's.
    pub fn with_root_of_unity(self, p: &BigUint, root: BigInt) -> Result<Self, RootError> {
        let given = residue(root, p)?;
        let Self { two_adicity, generator, root_of_unity: default } = self;
        if given.modpow(&(BigUint::ONE << (two_adicity - 1)), p) != p - 1u32 {
            return Err(RootError::WrongOrder { given, two_adicity, default });
        }
        Ok(Self { two_adicity, generator, root_of_unity: given })
    }

    /// An error if the generator is shown not to have the order p - 1, which `ff::PrimeField` demands.
    pub fn check_primitive(&self, p: &BigUint) -> Result<(), RootError> {
        let is_missed = |q: &BigUint| self.generator.modpow(&((p - 1u32) / q), p) == BigUint::ONE;
        factors::distinct(p - 1u32).into_iter().find(is_missed).map_or(Ok(()), |factor| {
            let (given, default) = (self.generator.clone(), Self::new(p).generator);
            Err(RootError::NotPrimitive { given, factor, default })
        })
    }

    /// An error unless the root follows from the generator, which `ff::PrimeField` demands.
    pub fn check_derived(&self, p: &BigUint) -> Result<(), RootError> {
        match Self::derived(p, self.generator.clone()).root_of_unity {
            derived if derived == self.root_of_unity => Ok(()),
            derived => Err(RootError::NotDerived { derived }),
        }
    }

    /// The lesser of the two elements of order 3, if there are any.
    pub fn cube_root_of_unity(p: &BigUint) -> Option<BigUint> {
        let powers = (2u32..).map(|x| BigUint::from(x).modpow(&(p / 3u32), p));
        let root = (p % 3u32 == BigUint::ONE).then_some(powers)?.find(|x| *x != BigUint::ONE)?;
        Some((&root * &root % p).min(root))
    }

    fn derived(p: &BigUint, generator: BigUint) -> Self {
        let two_adicity = (p - 1u32).trailing_zeros().unwrap_or(0) as u32;
        let root_of_unity = generator.modpow(&(p >> two_adicity), p);
        Self { two_adicity, generator, root_of_unity }
    }
}

fn residue(value: BigInt, p: &BigUint) -> Result<BigUint, RootError> {
    match value.magnitude() {
        magnitude if magnitude >= p => Err(RootError::Unreduced(value)),
        magnitude if value < BigInt::ZERO => Ok(p - magnitude),
        magnitude => Ok(magnitude.clone()),
    }
}

/// Euler's criterion. Zero counts as a square.
fn is_square(x: &BigUint, p: &BigUint) -> bool {
    x.modpow(&(p >> 1u32), p) != p - 1u32
}

/// Whether x^(Q/q) != 1 for each q in `factors`, whose product is Q. Halving the list shares the
/// powers, which matters for a smooth p - 1 with a hundred factors.
fn order_has_all(x: &BigUint, factors: &[BigUint], p: &BigUint) -> bool {
    if factors.len() == 1 {
        return *x != BigUint::ONE;
    }
    let (left, right) = factors.split_at(factors.len() / 2);
    let without = |others: &[BigUint]| x.modpow(&others.iter().product(), p);
    order_has_all(&without(right), left, p) && order_has_all(&without(left), right, p)
}
