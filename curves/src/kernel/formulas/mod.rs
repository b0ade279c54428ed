//! Points in XYZZ coordinates, as limb code.
//!
//! A sum is (x / zz, y / zzz), where zz^3 = zzz^2, and all zeros is the identity. A chord and a tangent are each a
//! *slope*, rise / run, from which the same steps finish. So a doubling adds little code to an addition.

mod looped;
mod straight;

use gpu_field_runtime::{BigUint, Result};
use gpu_field_templates::arith::{self, Arithmetic, Bound, Value};
use gpu_field_templates::kernel::stored::{stored_shape, stored_slot};
use gpu_field_templates::limb::{Binary, Builder, Range, Shape, Signature, Slot, Word};
use gpu_field_templates::spec::Flavour;
use gpu_field_templates::wgsl::{Names, print};

use super::Facts;

/// Coordinates of more limbs take the looped law. The straight one would overflow a GPU's registers and instruction cache.
const MAX_STRAIGHT_LIMBS: usize = 14;

/// How the products of an addition are laid out.
#[derive(Clone, Copy, PartialEq)]
enum Law {
    /// One after another, with few reductions between them.
    Straight,
    /// One product, in a loop.
    Looped,
}

/// What a parameter or a result is.
#[derive(Clone, Copy)]
enum Kind<'a> {
    /// x and y, with their limbs side by side in vectors. So are the next two.
    Affine,
    /// x, y, zz and zzz.
    Sum,
    /// The run and the rise.
    Slope,
    /// One, as an array of its limbs.
    Coordinate,
    /// The same, which may be the difference of two.
    Factor,
    /// One element of the public functions' type.
    Opaque(&'a Names),
}

pub(super) struct Formulas<'a> {
    facts: &'a Facts,
    flavour: Flavour,
    field: Box<dyn Arithmetic>,
    slope: Bound,
    factor: Bound,
    law: Law,
}

fn signature(name: &str, summary: &str, parameters: Vec<Slot>, result: Shape) -> Signature {
    Signature { name: name.to_owned(), summary: summary.to_owned(), parameters, result }
}

fn flag(name: &'static str) -> Slot {
    Slot::new(name, Shape::Bool, vec![Range::up_to(1)])
}

fn define_test(
    b: &mut Builder,
    name: &str,
    summary: &str,
    parameter: Slot,
    test: impl FnOnce(&mut Builder, &[Word]) -> Word,
) {
    b.function(signature(name, summary, vec![parameter], Shape::Bool), |b, words| {
        vec![test(b, &words[0])]
    });
}

fn are_zeros(b: &mut Builder, words: &[Word]) -> Word {
    let any = words[1..].iter().fold(words[0], |any, &word| b.wrapping(Binary::Or, any, word));
    b.wrapping_with(Binary::Less, any, 1)
}

impl<'a> Formulas<'a> {
    pub fn new(facts: &'a Facts, flavour: Flavour) -> Self {
        Self::with_prefix(facts, flavour, "coordinate")
    }

    fn with_prefix(facts: &'a Facts, flavour: Flavour, prefix: &str) -> Self {
        let field = arith::for_field(&facts.working, flavour, prefix);
        // A trial run finds how large a chord's differences are.
        let (mut slope, mut factor, bounds) =
            (field.resting(), field.resting(), [field.resting(), field.loose()]);
        let parameters =
            bounds.iter().map(|bound| Slot::new("x", Shape::Array, bound.limbs.clone())).collect();
        Builder::new(flavour).function(
            signature("trial", "", parameters, Shape::Array),
            |b, limbs| {
                let values = [0, 1].map(|index| bounds[index].value(&limbs[index]));
                for subtrahend in &values {
                    let difference = field.sub(b, &values[0], subtrahend);
                    slope = slope.widened(b, &difference);
                }
                let difference = field.sub(b, &values[0], &values[0]);
                let carried = field.settle_loosely(b, &difference);
                factor = factor.widened(b, &carried);
                Vec::new()
            },
        );
        let law =
            if bounds[0].limbs.len() > MAX_STRAIGHT_LIMBS { Law::Looped } else { Law::Straight };
        Self { facts, flavour, field, slope, factor, law }
    }

    pub fn limbs(&self) -> usize {
        self.field.resting().limbs.len()
    }

    fn bounds(&self, kind: Kind) -> Vec<Bound> {
        let resting = self.field.resting();
        match kind {
            Kind::Affine => vec![resting; 2],
            Kind::Sum if self.law == Law::Looped => vec![resting; 4],
            Kind::Sum => vec![self.field.loose(), resting.clone(), resting.clone(), resting],
            Kind::Slope => vec![self.slope.clone(); 2],
            Kind::Factor => vec![self.factor.clone()],
            Kind::Coordinate | Kind::Opaque(_) => vec![resting],
        }
    }

    fn slot(&self, name: &'static str, kind: Kind) -> Slot {
        let bounds = self.bounds(kind);
        let ranges = (0..bounds[0].limbs.len())
            .flat_map(|limb| bounds.iter().map(move |bound| bound.limbs[limb]));
        let shape = match kind {
            Kind::Opaque(names) => Shape::Struct(names.element().to_owned()),
            Kind::Coordinate | Kind::Factor => Shape::Array,
            _ => Shape::Vectors(bounds.len()),
        };
        Slot::new(name, shape, ranges.collect())
    }

    fn shape(&self, kind: Kind) -> Shape {
        self.slot("", kind).shape
    }

    fn values<const N: usize>(&self, kind: Kind, limbs: &[Word]) -> [Value; N] {
        let bounds = self.bounds(kind);
        std::array::from_fn(|index| {
            bounds[index].value(&limbs[index..].iter().copied().step_by(N).collect::<Vec<_>>())
        })
    }

    /// The values, reduced as far as their kind demands.
    fn limbs_of(&self, b: &mut Builder, kind: Kind, values: &[Value]) -> Vec<Word> {
        let each = |(index, (x, bound)): (usize, (&Value, Bound))| {
            let x = match kind {
                Kind::Slope => x.clone(),
                Kind::Factor => self.field.settle_loosely(b, x),
                Kind::Sum if index == 0 && self.law == Law::Straight => {
                    self.field.settle_loosely(b, x)
                }
                _ => self.field.settle(b, x),
            };
            bound.limbs_of(b, &x)
        };
        let limbs: Vec<Vec<Word>> =
            values.iter().zip(self.bounds(kind)).enumerate().map(each).collect();
        (0..limbs[0].len()).flat_map(|limb| limbs.iter().map(move |limbs| limbs[limb])).collect()
    }

    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.field.sum_of_products(b, &[[x.clone(), y.clone()]])
    }

    fn neg(&self, b: &mut Builder, x: &Value) -> Value {
        let zero = self.field.constant(b, &BigUint::ZERO);
        self.field.sub(b, &zero, x)
    }

    /// That of the line's third point. The run's cube is the chord's other x less p's own, and a tangent has no other.
    fn third_x(
        &self,
        b: &mut Builder,
        rise_square: &Value,
        own_x: &Value,
        cube: &[Word],
        is_tangent: Word,
    ) -> Value {
        let (field, zero) = (&*self.field, b.u32(0));
        let distance: Vec<Word> =
            cube.iter().map(|&limb| b.select(is_tangent, zero, limb)).collect();
        let twice = field.add(b, own_x, own_x);
        let both = field.add(b, &twice, &field.resting().value(&distance));
        field.sub(b, rise_square, &both)
    }

    fn is_zero(&self, b: &mut Builder, x: &Value) -> Word {
        let words = self.field.store(b, x);
        are_zeros(b, &words)
    }

    fn constant(&self, b: &mut Builder, coordinates: &[BigUint]) -> Value {
        let spec = &self.facts.working;
        let words: Vec<Word> = coordinates
            .iter()
            .flat_map(|x| spec.split(&spec.to_stored(x)))
            .map(|word| b.u32(word))
            .collect();
        self.field.load(b, &words)
    }

    /// Makes words of the stored form into those of the working form, or back.
    fn converted(&self, b: &mut Builder, x: &Value, to_working: bool) -> Vec<Word> {
        let (stored, working) = (self.facts.field.spec(), &self.facts.working);
        let (from, to) = if to_working { (stored, working) } else { (working, stored) };
        let factor = to.to_stored(&from.to_canonical(&BigUint::ONE));
        if factor == BigUint::ONE {
            return self.field.store(b, x);
        }
        let factor = self.field.constant(b, &factor);
        let product = self.mul(b, x, &factor);
        self.field.store(b, &product)
    }

    /// All but those that meet the field's public functions.
    pub fn text(&self) -> Result<String> {
        let mut b = Builder::new(self.flavour);
        self.define_forms(&mut b);
        self.define_tests(&mut b);
        let law = match self.law {
            Law::Straight => self.define_straight(&mut b),
            Law::Looped => self.define_looped(&mut b),
        };
        Ok(print(&b.finish()?, ..) + &law)
    }

    fn define_forms(&self, b: &mut Builder) {
        let (field, len) = (&*self.field, self.facts.working.words());
        let (words, shape) = (|| stored_slot("words", 2 * len), stored_shape(2 * len));
        for (name, summary, to_working) in [
            ("to_working", "A stored point in the working form.", true),
            ("to_stored", "The reverse.", false),
        ] {
            b.function(signature(name, summary, vec![words()], shape.clone()), |b, words| {
                let each = |words| {
                    let x = field.load(b, words);
                    self.converted(b, &x, to_working)
                };
                words[0].chunks(len).flat_map(each).collect()
            });
        }
        let affine =
            |b: &mut Builder, words: &[Word], is_negated: Word| {
                let (x, y) = (field.load(b, &words[..len]), field.load(b, &words[len..]));
                let [plain, negated] = [y.clone(), self.neg(b, &y)]
                    .map(|y| self.limbs_of(b, Kind::Affine, &[x.clone(), y]));
                plain
                    .into_iter()
                    .zip(negated)
                    .map(|(plain, negated)| {
                        if plain == negated { plain } else { b.select(is_negated, negated, plain) }
                    })
                    .collect()
            };
        let summary = "The point with these words in the working form, or its negative.";
        b.function(
            signature(
                "unpack",
                summary,
                vec![words(), flag("is_negated")],
                self.shape(Kind::Affine),
            ),
            |b, words| affine(b, &words[0], words[1][0]),
        );
        b.function(
            signature("negate", "The negative, in either form.", vec![words()], shape),
            |b, words| {
                let y = field.load(b, &words[0][len..]);
                let negated = self.neg(b, &y);
                [&words[0][..len], &field.store(b, &negated)].concat()
            },
        );
        b.function(
            signature(
                "from_affine",
                "For any point but the identity.",
                vec![self.slot("q", Kind::Affine)],
                self.shape(Kind::Sum),
            ),
            |b, limbs| {
                let ([x, y], one) =
                    (self.values(Kind::Affine, &limbs[0]), field.constant(b, &BigUint::ONE));
                self.limbs_of(b, Kind::Sum, &[x, y, one.clone(), one])
            },
        );
        b.function(
            signature(
                "export_sum",
                "Its four coordinates in the stored form.",
                vec![self.slot("p", Kind::Sum)],
                stored_shape(4 * len),
            ),
            |b, limbs| {
                self.values::<4>(Kind::Sum, &limbs[0])
                    .iter()
                    .flat_map(|x| self.converted(b, x, false))
                    .collect()
            },
        );
    }

    fn define_tests(&self, b: &mut Builder) {
        let field = &*self.field;
        define_test(
            b,
            "is_infinite",
            "Whether these are the identity's words.",
            stored_slot("words", 2 * self.facts.working.words()),
            are_zeros,
        );
        define_test(
            b,
            "is_identity",
            "No other sum's zz is a multiple of p.",
            self.slot("p", Kind::Sum),
            |b, limbs| are_zeros(b, &limbs[2..].iter().copied().step_by(4).collect::<Vec<_>>()),
        );
        define_test(
            b,
            "is_on_curve",
            "For any point but the identity.",
            self.slot("q", Kind::Affine),
            |b, limbs| {
                let ([x, y], a, constant) = (
                    self.values(Kind::Affine, limbs),
                    self.constant(b, &self.facts.a),
                    self.constant(b, &self.facts.b),
                );
                let (square, minus_y) = (self.mul(b, &x, &x), self.neg(b, &y));
                let factor = field.add(b, &square, &a);
                let products = field.sum_of_products(b, &[[x, factor], [y, minus_y]]);
                let excess = field.add(b, &products, &constant);
                self.is_zero(b, &excess)
            },
        );
    }

    /// The way back to affine points, through the public functions with these names.
    pub fn inverse_text(&self, names: &Names) -> Result<String> {
        let (own, mut b, opaque) = (
            Self::with_prefix(self.facts, self.flavour, "affine"),
            Builder::new(self.flavour),
            Kind::Opaque(names),
        );
        b.function(
            signature("denominator", "zzz.", vec![own.slot("p", Kind::Sum)], own.shape(opaque)),
            |b, limbs| own.limbs_of(b, opaque, &own.values::<4>(Kind::Sum, &limbs[0])[3..]),
        );
        let (parameters, result) = (
            vec![own.slot("p", Kind::Sum), own.slot("inverse", opaque)],
            stored_shape(2 * self.facts.working.words()),
        );
        b.function(
            signature(
                "to_affine",
                "The words in the working form, given 1 / zzz.",
                parameters,
                result,
            ),
            |b, limbs| {
                let ([x, y, zz, _], [inverse]) =
                    (own.values(Kind::Sum, &limbs[0]), own.values(opaque, &limbs[1]));
                let root = own.mul(b, &zz, &inverse);
                let square = own.mul(b, &root, &root);
                [own.mul(b, &x, &square), own.mul(b, &y, &inverse)]
                    .iter()
                    .flat_map(|x| own.field.store(b, x))
                    .collect()
            },
        );
        Ok(print(&b.finish()?, ..))
    }
}
