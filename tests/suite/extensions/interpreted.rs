//! Generated arithmetic in many towers, run by the interpreter, against the oracle.

use fastrand::Rng;
use gpu_field::BigUint;
use gpu_field_templates::arith::{Adjugate, Arithmetic, Extension};
use gpu_field_templates::limb::{Builder, Shape, Signature, Slot, interpret};
use gpu_field_templates::modulus;
use gpu_field_templates::spec::{Binomial, FieldSpec, Flavour};
use rayon::prelude::*;

use super::oracle::{Element, Oracle};

/// Every kind of prime arithmetic, with and without a spare bit.
const MODULI: [&str; 10] = [
    "13",
    "65537",
    "2^31 - 1",
    "15 * 2^27 + 1",
    "2^31 - 19",
    "2^32 - 5",
    "2^64 - 2^32 + 1",
    "2^64 - 59",
    "2^127 - 1",
    "2^255 - 19",
];
const DEGREES: [&[usize]; 10] =
    [&[2], &[3], &[4], &[5], &[6], &[7], &[8], &[2, 2], &[2, 3], &[3, 2, 2]];

struct Tower {
    spec: FieldSpec,
    oracle: Oracle,
}

impl Tower {
    /// By a seeded nonresidue, small or large, if this field has an irreducible binomial of this degree.
    fn extended(self, degree: usize, rng: &mut Rng) -> Option<Self> {
        let (Self { spec, oracle }, odd_part) = (self, degree >> degree.trailing_zeros());
        let group = oracle.order() - 1u32;
        let divides = |r: usize| &group % r == BigUint::ZERO;
        if !divides(odd_part) || (degree.is_multiple_of(4) && !divides(4)) {
            return None;
        }
        let reach = if rng.bool() { 20 } else { i64::MAX };
        let candidate = |rng: &mut Rng| {
            let coordinates: Vec<i64> =
                (0..oracle.dimension()).map(|_| rng.i64(-reach..reach)).collect();
            let extended = oracle.clone().extended(degree, &coordinates);
            let nonresidue = extended.steps.last()?.nonresidue.clone();
            let is_power = |r: usize| {
                [oracle.one(), oracle.padded(Vec::new())]
                    .contains(&oracle.pow(&nonresidue, &(&group / r)))
            };
            if [2, 3, 5, 7].into_iter().any(|r| degree.is_multiple_of(r) && is_power(r)) {
                return None;
            }
            let odd_root = oracle.pow(&nonresidue, &(&group / odd_part));
            Some(Self {
                spec: spec.extended(Binomial { degree, nonresidue, odd_root }),
                oracle: extended,
            })
        };
        std::iter::repeat_with(|| candidate(rng)).flatten().next()
    }

    fn check(&self, flavour: Flavour) {
        let Self { spec, oracle } = self;
        let (field, mut b) = (Extension::new(spec, flavour, "felt"), Builder::new(flavour));
        let slot = |words| Slot::words("x", Shape::Array, words);
        let parameters = [spec.words(), spec.words(), spec.prime_words()].map(slot).into();
        let signature = Signature {
            name: "all".to_owned(),
            summary: String::new(),
            parameters,
            result: Shape::Array,
        };
        let function = b.function(signature, |b, words| {
            let [x, y, lifted] = [0, 1, 2].map(|position| field.load(b, &words[position]));
            let (product, mixed) = (field.mul(b, &x, &y), field.mul(b, &y, &lifted));
            let (sum, difference) =
                (field.add(b, &product, &mixed), field.sub(b, &lifted, &product));
            let (square, unreduced) = (field.square(b, &sum), field.mul(b, &sum, &difference));
            let Adjugate { numerator, norm } = field.adjugate(b, &x);
            [square, unreduced, numerator, norm]
                .iter()
                .flat_map(|value| field.store(b, value))
                .collect()
        });
        let module = b.finish().unwrap_or_else(|error| panic!("{error} for {spec:?}"));

        let words = |x: &[BigUint]| -> Vec<u32> {
            x.iter().flat_map(|x| spec.split(&spec.to_stored(x))).collect()
        };
        let greatest = vec![spec.to_canonical(&(&oracle.p - 1u32)); oracle.dimension()];
        let [xs, ys] =
            [1, 2].map(|seed| [oracle.operands(10, seed), vec![greatest.clone()]].concat());
        for (x, y) in xs.iter().zip(&ys) {
            let stored = interpret(&module, function, &[&words(x), &words(y), &words(&x[..1])])
                .unwrap_or_else(|violation| panic!("{violation} for {spec:?}"));
            let integer = |words| spec.to_canonical(&BigUint::from_slice(words));
            let found: Element = stored.chunks(spec.prime_words()).map(integer).collect();
            let [square, unreduced, numerator, norm] =
                found.chunks(x.len()).collect::<Vec<_>>()[..]
            else {
                panic!("there are four results")
            };
            let (product, lifted) = (oracle.mul(x, y), oracle.padded(x[..1].to_vec()));
            let sum = oracle.add(&product, &oracle.mul(y, &lifted));
            assert_eq!(square, oracle.mul(&sum, &sum), "{spec:?}");
            assert_eq!(unreduced, oracle.mul(&sum, &oracle.sub(&lifted, &product)), "{spec:?}");
            assert_eq!(oracle.mul(x, numerator), oracle.padded(norm[..1].to_vec()), "{spec:?}");
            assert_eq!(norm[0] == BigUint::ZERO, x.iter().all(|x| *x == BigUint::ZERO), "{spec:?}");
        }
    }
}

#[test]
fn products_and_norms_in_towers_of_every_degree() {
    let towers = MODULI.par_iter().flat_map_iter(|text| {
        let (p, mut rng) = (modulus::parse(text).unwrap(), Rng::with_seed(text.len() as u64));
        DEGREES.iter().filter_map(move |degrees| {
            let prime = Tower { spec: FieldSpec::new(p.clone()), oracle: Oracle::prime(p.clone()) };
            degrees.iter().try_fold(prime, |tower, &degree| tower.extended(degree, &mut rng))
        })
    });
    let checked =
        towers.map(|tower| [Flavour::Wide, Flavour::Portable].map(|flavour| tower.check(flavour)));
    assert!(checked.count() > 60);
}
