//! Constraint systems with their witnesses, as `.r1cs` and `.wtns` files.

use num_bigint::BigUint;

const ELEMENT_BYTES: usize = 32;

/// By snarkjs's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    /// BN254.
    Bn128,
    /// BLS12-381.
    Bls12381,
}

impl Curve {
    /// The order of its groups.
    pub fn order(self) -> BigUint {
        let digits = match self {
            Self::Bn128 => b"30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001",
            Self::Bls12381 => b"73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001",
        };
        BigUint::parse_bytes(digits, 16).unwrap()
    }
}

/// The kinds of circuit.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Random sums of earlier signals, multiplied. One public and one private signal are in no constraint.
    Random,
    /// x * x = y, and both are public.
    NoPrivateSignal,
    /// The same, and neither is.
    NoPublicSignal,
}

type Sum = Vec<(usize, BigUint)>;

/// One circuit, and a true witness.
#[derive(Clone)]
pub struct Circuit {
    /// Its curve.
    pub curve: Curve,
    /// The count of signals that follow the leading 1 and are public.
    pub public: usize,
    /// Each signal's value.
    pub witness: Vec<BigUint>,
    constraints: Vec<[Sum; 3]>,
}

fn number(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

fn element(value: &BigUint) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(ELEMENT_BYTES, 0);
    bytes
}

fn container(magic: &[u8], version: usize, sections: &[Vec<u8>]) -> Vec<u8> {
    let section = |(bytes, id): (&Vec<u8>, usize)| {
        [&number(id)[..], &(bytes.len() as u64).to_le_bytes(), bytes].concat()
    };
    [
        magic,
        &number(version),
        &number(sections.len()),
        &sections.iter().zip(1..).flat_map(section).collect::<Vec<_>>(),
    ]
    .concat()
}

impl Circuit {
    /// The constraints depend on the shape alone, and the witness on the seed too.
    pub fn new(curve: Curve, shape: Shape, seed: u64) -> Self {
        let (order, mut layout, mut values) =
            (curve.order(), fastrand::Rng::with_seed(0), fastrand::Rng::with_seed(seed));
        let random =
            |rng: &mut fastrand::Rng| BigUint::new((0..10).map(|_| rng.u32(..)).collect()) % &order;
        let only = |signal: usize| vec![(signal, BigUint::ONE)];
        let mut circuit =
            Self { curve, public: 2, witness: vec![BigUint::ONE], constraints: Vec::new() };
        let multiply = |circuit: &mut Self, a: Sum, b: Sum| {
            let value = |sum: &Sum| {
                sum.iter()
                    .map(|(signal, factor)| factor * &circuit.witness[*signal])
                    .sum::<BigUint>()
            };
            circuit.witness.push(value(&a) * value(&b) % &order);
            circuit.constraints.push([a, b, only(circuit.witness.len() - 1)]);
        };
        match shape {
            Shape::Random => {
                circuit.witness.extend([(); 4].map(|()| random(&mut values)));
                for _ in 0..25 {
                    let len = circuit.witness.len();
                    let [a, b] = [2, 5].map(|odds| {
                        let signals: Vec<_> = (0..len)
                            .filter(|&signal| {
                                signal == len - 1
                                    || ![1, 3].contains(&signal) && layout.u8(..odds) == 0
                            })
                            .collect();
                        signals.into_iter().map(|signal| (signal, random(&mut layout))).collect()
                    });
                    multiply(&mut circuit, a, b);
                }
            }
            Shape::NoPrivateSignal | Shape::NoPublicSignal => {
                circuit.witness.push(random(&mut values));
                multiply(&mut circuit, only(1), only(1));
                circuit.public = if matches!(shape, Shape::NoPublicSignal) { 0 } else { 2 };
            }
        }
        circuit
    }

    fn field(&self) -> Vec<u8> {
        [&number(ELEMENT_BYTES)[..], &element(&self.curve.order()), &number(self.witness.len())]
            .concat()
    }

    /// Its public signals are all inputs.
    pub fn r1cs(&self) -> Vec<u8> {
        let signals = self.witness.len() as u64;
        let header = [
            &self.field()[..],
            &number(0),
            &number(self.public),
            &number(0),
            &signals.to_le_bytes(),
            &number(self.constraints.len()),
        ]
        .concat();
        let sum = |sum: &Sum| {
            let terms = sum
                .iter()
                .flat_map(|(signal, factor)| [&number(*signal)[..], &element(factor)].concat());
            number(sum.len()).into_iter().chain(terms).collect::<Vec<_>>()
        };
        container(
            b"r1cs",
            1,
            &[
                header,
                self.constraints.iter().flatten().flat_map(sum).collect(),
                (0..signals).flat_map(u64::to_le_bytes).collect(),
            ],
        )
    }

    /// The witness.
    pub fn wtns(&self) -> Vec<u8> {
        container(b"wtns", 2, &[self.field(), self.witness.iter().flat_map(element).collect()])
    }
}
