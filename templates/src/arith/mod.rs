//! Field arithmetic, written as limb code.
//!
//! Values are reduced lazily: each carries a bound, and an operation reduces an operand only
//! where that bound demands it.

pub mod barrett;
mod columns;
mod extension;
mod goldilocks;
mod karatsuba;
mod montgomery;
mod radix;
mod rescaled;
mod rolled;
mod scalar;
mod terms;
mod tower;
mod word;

use num_bigint::BigUint;

use crate::limb::{Binary, Builder, Range, Word};
use crate::spec::{FieldSpec, Flavour, StoredForm};
pub use extension::{Adjugate, Extension};
pub use rolled::product_iterations;

/// An integer that is congruent to an element's stored value, or to its lowest coordinate's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// `u32` words, lowest first, in the arithmetic's radix. They may hold pending carries.
    limbs: Vec<Word>,
    max: BigUint,
    /// The words that it was loaded from, while it is unchanged.
    stored: Option<Vec<Word>>,
    /// The `u64` that it is the reduction of, if it is a sum of one-word products. Adding these
    /// leaves the earlier reductions unused, and the printer drops them.
    unreduced: Option<Word>,
    /// An extension's further coordinates. Those past the last are zero, so a value of the prime
    /// field is one of its extensions too.
    higher: Vec<Value>,
}

impl Value {
    fn new(limbs: Vec<Word>, max: BigUint) -> Self {
        Self { limbs, max, stored: None, unreduced: None, higher: Vec::new() }
    }

    /// Whether its sum with another such value takes only one reduction.
    pub(crate) fn is_sum_of_products(&self) -> bool {
        self.unreduced.is_some()
    }

    /// The value with these coordinates, of which there is at least one.
    fn joined(mut coordinates: Vec<Self>) -> Self {
        let higher = coordinates.split_off(1);
        Self { higher, ..coordinates.remove(0) }
    }

    /// Exactly `count` coordinates.
    fn coordinates(&self, b: &mut Builder, count: usize) -> Vec<Self> {
        let lowest = Self { higher: Vec::new(), ..self.clone() };
        let mut coordinates = [&[lowest], &self.higher[..]].concat();
        if coordinates.len() < count {
            coordinates.resize(count, Self::new(vec![b.u32(0)], BigUint::ZERO));
        }
        coordinates
    }
}

/// What is known of any value that passes through a parameter, a loop or a workgroup slot.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The range of each limb, coordinate after coordinate.
    pub limbs: Vec<Range>,
    /// Of each coordinate.
    max: BigUint,
    coordinates: usize,
}

impl Bound {
    fn new(limbs: Vec<Range>, max: BigUint) -> Self {
        Self { limbs, max, coordinates: 1 }
    }

    /// The least bound that all of these values of a prime field meet.
    pub fn covering(values: &[Value]) -> Self {
        let len = values.iter().map(|value| value.limbs.len()).max().unwrap_or(0);
        let limb = |index| {
            values
                .iter()
                .filter_map(|value| value.limbs.get(index))
                .map(|limb: &Word| limb.max())
                .max()
        };
        let max = values.iter().map(|value| value.max.clone()).max().unwrap_or_default();
        Self::new((0..len).filter_map(limb).map(Range::up_to).collect(), max)
    }

    /// The least bound that covers this one, and x.
    pub fn widened(&self, b: &mut Builder, x: &Value) -> Self {
        let Self { limbs, max, .. } = Self::covering(&x.coordinates(b, self.coordinates));
        let own = &self.limbs[..self.limbs.len() / self.coordinates];
        let limb = |index: usize| {
            [own, &limbs]
                .iter()
                .filter_map(|limbs| Some(limbs.get(index)?.max))
                .max()
                .map(Range::up_to)
        };
        let limbs: Vec<Range> = (0..).map_while(limb).collect();
        Self { limbs: limbs.repeat(self.coordinates), max: max.max(self.max.clone()), ..*self }
    }

    /// The value whose limbs these are.
    pub fn value(&self, limbs: &[Word]) -> Value {
        let coordinates = limbs.chunks(limbs.len() / self.coordinates);
        Value::joined(
            coordinates.map(|limbs| Value::new(limbs.to_vec(), self.max.clone())).collect(),
        )
    }

    /// A value's limbs, as many as this bound has.
    pub fn limbs_of(&self, b: &mut Builder, value: &Value) -> Vec<Word> {
        let (coordinates, len) = (value.coordinates(b, self.coordinates), self.limbs.len());
        let limbs: Vec<Word> = coordinates
            .iter()
            .flat_map(|x| radix::padded(b, &x.limbs, len / self.coordinates))
            .collect();
        let fits = limbs.len() == len
            && limbs.iter().zip(&self.limbs).all(|(limb, range)| limb.max() <= range.max);
        if !fits || coordinates.iter().any(|x| x.max > self.max) {
            b.refuse(crate::limb::Error::Malformed("a value is greater than its slot declares"));
        }
        limbs
    }
}

/// What an extension must know to choose its formulas.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// The additions that take as long as one product.
    pub additions_per_product: u64,
    /// Whether a sum of products needs only one reduction.
    pub sums_products_lazily: bool,
}

/// The operations of one field in one flavour.
pub trait Arithmetic {
    /// The field.
    fn spec(&self) -> &FieldSpec;

    /// What the prime field's operations cost.
    fn costs(&self) -> Costs;

    /// The value of stored words, which hold an integer of at most `max`, below p, for each
    /// coordinate. Words for fewer coordinates leave the rest zero.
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

    /// The sum of each pair's product, with one reduction where that is cheaper. There is at least one pair.
    fn sum_of_products(&self, b: &mut Builder, pairs: &[[Value; 2]]) -> Value {
        separate_products(self, b, pairs)
    }

    /// x * 2^`exponent`, if shifts and sums give that in less time than a product. The exponent is from -32 to 32, and not 0.
    fn mul_power_of_two(&self, _: &mut Builder, _: &Value, _exponent: i32) -> Option<Value> {
        None
    }

    /// A bound with as many limbs as [`Self::resting`], which may let a value keep a few multiples of p.
    fn loose(&self) -> Bound {
        self.resting()
    }

    /// x, reduced just enough to meet [`Self::loose`].
    fn settle_loosely(&self, b: &mut Builder, x: &Value) -> Value {
        self.settle(b, x)
    }

    /// A condition that holds if x is zero, and seldom otherwise.
    fn may_be_zero(&self, b: &mut Builder, x: &Value) -> Word {
        let lowest = self.store(b, x)[0];
        b.wrapping_with(Binary::Less, lowest, 1)
    }

    /// What the entries of a table are multiplied by when it is built, so that products with them are cheaper.
    fn prescale(&self) -> BigUint {
        BigUint::ONE
    }

    /// x * y / [`Self::prescale`].
    fn mul_prescaled(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.mul(b, x, y)
    }

    /// The bound on what [`Self::prepare`] gives, if products with that are cheaper still.
    fn prepared(&self) -> Option<Bound> {
        None
    }

    /// A prescaled y in a larger form, which [`Self::mul_prepared`] takes.
    fn prepare(&self, _: &mut Builder, y: &Value) -> Value {
        y.clone()
    }

    /// [`Self::mul_prescaled`], for a prepared y.
    fn mul_prepared(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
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

    /// The element x of the prime field, as literals.
    fn constant(&self, b: &mut Builder, x: &BigUint) -> Value {
        let stored = self.spec().to_stored(x);
        let words: Vec<Word> =
            self.spec().split(&stored).into_iter().map(|word| b.u32(word)).collect();
        self.unpack(b, &words, stored)
    }
}

fn separate_products(
    field: &(impl Arithmetic + ?Sized),
    b: &mut Builder,
    pairs: &[[Value; 2]],
) -> Value {
    let products: Vec<Value> = pairs
        .iter()
        .map(|[x, y]| if x == y { field.square(b, x) } else { field.mul(b, x, y) })
        .collect();
    products[1..].iter().fold(products[0].clone(), |sum, product| field.add(b, &sum, product))
}

/// The arithmetic of a field. The names of the functions that it defines start with `prefix`.
pub fn for_field(spec: &FieldSpec, flavour: Flavour, prefix: &str) -> Box<dyn Arithmetic> {
    match spec.form() {
        _ if spec.dimension() > 1 => Box::new(Extension::new(spec, flavour, prefix)),
        _ if spec.shortfall() > 0 => Box::new(rescaled::Rescaled::new(spec, flavour, prefix)),
        StoredForm::Canonical | StoredForm::Montgomery32 => Box::new(scalar::Scalar::new(spec)),
        StoredForm::Montgomery64 { .. } => {
            Box::new(montgomery::Montgomery::new(spec, limb_bits(spec, flavour), prefix))
        }
    }
}

/// The limbs of a prime field's [`Arithmetic::resting`] value, found without building its arithmetic.
pub fn limbs(spec: &FieldSpec, flavour: Flavour) -> usize {
    match spec.form() {
        StoredForm::Canonical | StoredForm::Montgomery32 => spec.words(),
        StoredForm::Montgomery64 { .. } => {
            (spec.modulus().bits() + 1).div_ceil(limb_bits(spec, flavour).into()) as usize
        }
    }
}

fn limb_bits(spec: &FieldSpec, flavour: Flavour) -> u32 {
    columns::best_limb_bits(32 * spec.prime_words() as u32, flavour)
}

/// The same field with a radix of whole limbs, so that no product shifts an operand. It repays long work on an element.
pub fn working_form(spec: &FieldSpec, flavour: Flavour) -> FieldSpec {
    let bits = 32 * spec.prime_words() as u32;
    spec.clone().with_excess(match spec.form() {
        StoredForm::Canonical | StoredForm::Montgomery32 => 0,
        StoredForm::Montgomery64 { .. } => bits.next_multiple_of(limb_bits(spec, flavour)) - bits,
    })
}
