//! Field arithmetic, written as limb code.
//!
//! Values are reduced lazily: each carries a bound, and an operation reduces an operand only
//! where that bound demands it.

mod columns;
mod montgomery;
mod radix;
mod scalar;
mod terms;

use num_bigint::BigUint;

use crate::limb::{Builder, Range, Word};
use crate::spec::{FieldSpec, Flavour, StoredForm};

/// An integer that is congruent to an element's stored value.
#[derive(Clone, Debug)]
pub struct Value {
    /// `u32` words, lowest first, in the arithmetic's radix. They may hold pending carries.
    limbs: Vec<Word>,
    max: BigUint,
    /// The words that it was loaded from, while it is unchanged.
    stored: Option<Vec<Word>>,
}

/// What is known of any value that passes through a parameter, a loop or a workgroup slot.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The range of each limb.
    pub limbs: Vec<Range>,
    max: BigUint,
}

impl Bound {
    /// The least bound that all of these values meet.
    pub fn covering(values: &[Value]) -> Self {
        let len = values.iter().map(|value| value.limbs.len()).max().unwrap_or(0);
        let limb = |index| {
            values
                .iter()
                .filter_map(|value| value.limbs.get(index))
                .map(|limb: &Word| limb.max())
                .max()
        };
        Self {
            limbs: (0..len).filter_map(limb).map(Range::up_to).collect(),
            max: values.iter().map(|value| value.max.clone()).max().unwrap_or_default(),
        }
    }

    /// The value whose limbs these are.
    pub fn value(&self, limbs: &[Word]) -> Value {
        Value { limbs: limbs.to_vec(), max: self.max.clone(), stored: None }
    }

    /// A value's limbs, as many as this bound has.
    pub fn limbs_of(&self, b: &mut Builder, value: &Value) -> Vec<Word> {
        let limbs = radix::padded(b, &value.limbs, self.limbs.len());
        let fits = limbs.len() == self.limbs.len()
            && limbs.iter().zip(&self.limbs).all(|(limb, range)| limb.max() <= range.max);
        if !fits || value.max > self.max {
            b.refuse(crate::limb::Error::Malformed("a value is greater than its slot declares"));
        }
        limbs
    }
}

/// The operations of one field in one flavour.
pub trait Arithmetic {
    /// The field.
    fn spec(&self) -> &FieldSpec;

    /// The value of stored words, which hold an integer of at most `max`, below p.
    fn unpack(&self, b: &mut Builder, words: &[Word], max: BigUint) -> Value;

    /// The fully reduced stored words.
    fn store(&self, b: &mut Builder, x: &Value) -> Vec<Word>;

    /// The bound on values between calls of the public functions, and around a loop.
    fn resting(&self) -> Bound;

    /// x, reduced just enough to meet [`Self::resting`].
    fn settle(&self, b: &mut Builder, x: &Value) -> Value;

    /// x + y.
    fn add(&self, b: &mut Builder, x: &Value, y: &Value) -> Value;

    /// x - y.
    fn sub(&self, b: &mut Builder, x: &Value, y: &Value) -> Value;

    /// x * y.
    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value;

    /// x * x.
    fn square(&self, b: &mut Builder, x: &Value) -> Value;

    /// The element that is congruent to any `u32`.
    fn reduce_u32(&self, b: &mut Builder, x: Word) -> Value;

    /// What the entries of a table are multiplied by when it is built, so that products with them are cheaper.
    fn prescale(&self) -> BigUint {
        BigUint::ONE
    }

    /// x * y / [`Self::prescale`].
    fn mul_prescaled(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.mul(b, x, y)
    }

    /// The h for which a table entry's *companion* is the entry / 2^h, where having both is cheaper.
    fn companion_halvings(&self) -> Option<u32> {
        None
    }

    /// [`Self::mul_prescaled`], given the companion of y too.
    fn mul_paired(&self, b: &mut Builder, x: &Value, y: &Value, _companion: &Value) -> Value {
        self.mul_prescaled(b, x, y)
    }

    /// x, in no more limbs than [`Self::resting`] has.
    fn compact(&self, b: &mut Builder, x: &Value) -> Value {
        if x.limbs.len() > self.resting().limbs.len() { self.settle(b, x) } else { x.clone() }
    }

    /// The value of stored words.
    fn load(&self, b: &mut Builder, words: &[Word]) -> Value {
        self.unpack(b, words, self.spec().modulus() - 1u32)
    }

    /// The element x, as literals.
    fn constant(&self, b: &mut Builder, x: &BigUint) -> Value {
        let stored = self.spec().to_stored(x);
        let words: Vec<Word> =
            self.spec().split(&stored).into_iter().map(|word| b.u32(word)).collect();
        self.unpack(b, &words, stored)
    }
}

/// The arithmetic of a field. The names of the functions that it defines start with `prefix`.
pub fn for_field(spec: &FieldSpec, flavour: Flavour, prefix: &str) -> Box<dyn Arithmetic> {
    match spec.form() {
        StoredForm::Canonical | StoredForm::Montgomery32 => Box::new(scalar::Scalar::new(spec)),
        StoredForm::Montgomery64 { .. } => {
            let limb_bits = columns::best_limb_bits(spec.radix_bits(), flavour);
            Box::new(montgomery::Montgomery::new(spec, limb_bits, prefix))
        }
    }
}
