//! The attribute's spellings, and the test of a binomial.

use gpu_field::__private::{Blueprint, Irreducibility, Literal};
use gpu_field::fields::{Cm31, Csidh512, Qm31};
use gpu_field::prelude::*;

use super::oracle::{Element, Oracle};
use crate::support::{CPU, WIDE, assert_refused};

macro_rules! squares_of_the_root {
    ($({$($nonresidue:tt)*})*) => {[$({
        #[gpu_extension(nonresidue = $($nonresidue)*, degree = 2, base = gpu_field::fields::Cm31,)]
        struct E;
        E::from_coefficients(&[Cm31::ZERO, Cm31::ONE]).unwrap().square().to_string()
    }),*]};
}

macro_rules! from_fragments {
    ($base:ty, $degree:expr, $nonresidue:expr) => {{
        #[gpu_extension(base = $base, degree = $degree, nonresidue = $nonresidue, wgsl_name = "secure")]
        struct E;
        E::wgsl()
    }};
}

#[test]
fn spellings_of_a_nonresidue_are_one_field() {
    #[rustfmt::skip]
    let squares = squares_of_the_root!({[2, 1]} {"[2, 1]"} {["2", 0x1,]} {[3 - 2^31 + 2^31 - 1, 2^31]} {[3 - 2^31, 1u32]});
    assert_eq!(squares, ["[[2, 1], [0, 0]]"; 5]);
    let renamed = Qm31::wgsl().replace("Qm31", "Secure").replace("qm31", "secure");
    assert!(from_fragments!(Cm31, 1 + 1, [2, 1]) == renamed);
}

/// Whether a monic polynomial of at most half the degree divides x^`degree` - w, by trying each.
fn has_factor(oracle: &Oracle, elements: &[Element], degree: usize, w: &Element) -> bool {
    let zero = oracle.padded(Vec::new());
    (1..=degree / 2).any(|len| {
        (0..elements.len().pow(len as u32)).any(|number| {
            let divisor =
                |i: usize| &elements[number / elements.len().pow(i as u32) % elements.len()];
            let mut rest = vec![zero.clone(); degree + 1];
            (rest[0], rest[degree]) = (oracle.sub(&zero, w), oracle.one());
            for start in (0..=degree - len).rev() {
                let top = rest.pop().unwrap();
                for (i, x) in rest[start..].iter_mut().enumerate() {
                    *x = oracle.sub(x, &oracle.mul(&top, divisor(i)));
                }
            }
            rest.iter().all(|x| *x == zero)
        })
    })
}

#[test]
fn answers_agree_with_trial_division() {
    const MINUS_ONE: Literal = Literal::Integer { is_negative: true, magnitude: &[1] };
    let prime = |p: u32| Oracle::prime(p.into());
    let fields = [
        (prime(3), &Blueprint::Prime(&[3]), 8),
        (prime(5), &Blueprint::Prime(&[5]), 8),
        (prime(7), &Blueprint::Prime(&[7]), 8),
        (prime(11), &Blueprint::Prime(&[11]), 7),
        (prime(29), &Blueprint::Prime(&[29]), 4),
        (
            prime(3).extended(2, &[-1]),
            &Blueprint::Extension {
                base: &Blueprint::Prime(&[3]),
                degree: 2,
                nonresidue: MINUS_ONE,
            },
            8,
        ),
        (
            prime(7).extended(2, &[-1]),
            &Blueprint::Extension {
                base: &Blueprint::Prime(&[7]),
                degree: 2,
                nonresidue: MINUS_ONE,
            },
            3,
        ),
    ];
    for (oracle, base, max_degree) in fields {
        let (p, order) =
            (u32::try_from(&oracle.p).unwrap(), u32::try_from(oracle.order()).unwrap());
        let digits =
            |number: u32| oracle.padded([number % p, number / p].map(BigUint::from).into());
        let elements: Vec<Element> = (0..order).map(digits).collect();
        for (w, degree) in
            elements.iter().flat_map(|w| (2..=max_degree).map(move |degree| (w, degree)))
        {
            let integer = |x: &BigUint| Literal::Integer {
                is_negative: false,
                magnitude: x.to_u64_digits().leak(),
            };
            let nonresidue = match &w[..] {
                [only] => integer(only),
                _ => Literal::List(w.iter().map(integer).collect::<Vec<_>>().leak()),
            };
            let answer = Blueprint::Extension { base, degree, nonresidue }.quick_irreducibility();
            let allowed: &[Irreducibility] = match has_factor(&oracle, &elements, degree, w) {
                true => &[Irreducibility::Reducible, Irreducibility::WrongDegree],
                false => &[Irreducibility::Irreducible],
            };
            assert!(allowed.contains(&answer), "{answer:?} for x^{degree} - {w:?} over {order}");
        }
    }
}

/// Against the definition, in towers whose steps have every degree that has a norm's formula.
#[test]
fn answers_through_the_norm_agree_with_powers() {
    let integer = |x: u64| Literal::Integer { is_negative: false, magnitude: vec![x].leak() };
    // 37 is no square and no cube modulo this prime, which is 1 modulo 12.
    const P: u64 = 4_611_686_018_427_388_081;
    let mut rng = fastrand::Rng::with_seed(1);
    for degree in [2, 3, 4, 6, 8] {
        let oracle = Oracle::prime(P.into()).extended(degree, &[37]);
        let base = &*Box::leak(Box::new(Blueprint::Extension {
            base: &Blueprint::Prime(&[P]),
            degree,
            nonresidue: integer(37),
        }));
        for r in [2, 3].repeat(8) {
            let w: Vec<u64> = (0..degree).map(|_| rng.u64(1..P)).collect();
            let power = oracle
                .pow(&w.iter().map(|&x| x.into()).collect::<Element>(), &(oracle.order() / r));
            let nonresidue = Literal::List(w.into_iter().map(integer).collect::<Vec<_>>().leak());
            let expected = if power == oracle.one() {
                Irreducibility::Reducible
            } else {
                Irreducibility::Irreducible
            };
            assert_eq!(
                Blueprint::Extension { base, degree: r, nonresidue }.quick_irreducibility(),
                expected,
                "{degree}, {r}"
            );
        }
    }
}

/// The cube roots of unity are not in `Csidh512`, so no norm decides that 8 is a cube.
#[gpu_extension(base = Csidh512, degree = 2, nonresidue = -1)]
struct Csidh512Squared;
#[gpu_extension(base = Csidh512Squared, degree = 3, nonresidue = 8)]
struct Ring;

#[test]
fn a_large_reducible_binomial_is_refused_at_first_use() {
    let words = "`Ring` is no field: x^3 - [8, 0] is reducible";
    assert_refused(Ring::check(), words);
    assert_refused(Ring::from_coefficients(&[Csidh512Squared::ONE; 3]), words);
    let operators: [fn(Ring) -> Ring; 6] = [
        |x| x + x,
        |x| -x,
        |x| x * x,
        |x| x / x,
        |x| x * Csidh512Squared::ONE,
        |x| x + Csidh512Squared::ONE,
    ];
    for operator in operators {
        let panic = std::panic::catch_unwind(|| operator(Ring::ONE)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains(words));
    }
    for device in [&*CPU, &*WIDE] {
        let base = device.zeros::<<Ring as FieldElement>::PrimeSubfield>(2).unwrap();
        assert_refused(device.upload(&[Ring::ONE]), words);
        assert_refused(device.zeros::<[Ring; 2]>(1), words);
        assert_refused(device.upload_matrix(&[Ring::ONE], 1, Layout::RowMajor), words);
        assert_refused(device.powers(Ring::ONE, 4), words);
        assert_refused(base.lift::<Ring>(), words);
        assert_refused(base.evaluate_lifted(Ring::ONE), words);
        assert_refused(Column::<Ring>::from_prime_columns([&base; 6]), words);
    }
    assert_refused(WIDE.eval::<Ring>("ring_one()"), words);
}
