//! Fields that are values, against num-bigint and against the same fields as types.

use fastrand::Rng;
use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::prelude::*;

use crate::support::{
    CPU, PORTABLE_SPLIT, WIDE, assert_refused, extremes, integers, random, random_below,
};

fn operands(p: &BigUint, seed: u64) -> Vec<BigUint> {
    let mut rng = Rng::with_seed(seed);
    let mut values: Vec<BigUint> = extremes(p)
        .into_iter()
        .chain((0..100).map(|_| random_below(&mut rng, p)))
        .take(100)
        .collect();
    rng.shuffle(&mut values);
    values
}

#[test]
fn arithmetic_agrees_with_big_integers() {
    for (device, text) in
        [(&*CPU, "2^521 - 1"), (&*WIDE, "2^127 - 1"), (&*PORTABLE_SPLIT, " 0xFFFF_FFFB ")]
    {
        let field: DynField = text.parse().unwrap();
        let (p, (xs, ys)) =
            (field.modulus(), (operands(field.modulus(), 1), operands(field.modulus(), 2)));
        let [a, b] = [&xs, &ys].map(|values| device.upload_dyn(&field, values).unwrap());
        let read = |column: gpu_field::Result<DynColumn>| column.unwrap().to_biguints().unwrap();
        let each = |f: &dyn Fn(&BigUint, &BigUint) -> BigUint| -> Vec<BigUint> {
            xs.iter().zip(&ys).map(|(x, y)| f(x, y) % p).collect()
        };
        assert_eq!(read(a.add(&b)), each(&|x, y| x + y));
        assert_eq!(read(a.sub(&b)), each(&|x, y| x + p - y));
        assert_eq!(read(a.mul(&b)), each(&|x, y| x * y));
        assert_eq!(read(a.scale(&ys[0]).unwrap().neg()), each(&|x, _| p * p - x * &ys[0]));
        assert_eq!(read(a.pow(&(p * p))), each(&|x, _| x.modpow(&(p * p), p)));
        assert_eq!(read(a.inverse()), each(&|x, _| x.modpow(&(p - 2u32), p)));
        assert_eq!(read(a.dot(&b)), [each(&|x, y| x * y).iter().sum::<BigUint>() % p]);
        assert_eq!(read(a.running_sum())[99], xs.iter().sum::<BigUint>() % p);
        assert_eq!(
            read(a.evaluate(&ys[1])),
            [xs.iter().rfold(BigUint::ZERO, |sum, x| (sum * &ys[1] + x) % p)]
        );
        assert_eq!(read(a.resized(0).unwrap().product()), [BigUint::ONE]);
        assert_eq!(read(a.resized(101))[99..], [xs[99].clone(), BigUint::ZERO]);
        assert_refused(a.div(&b).unwrap().resized(1).unwrap().to_biguints(), "by zero");
    }
}

#[test]
fn a_parsed_field_is_the_declared_one() {
    fn check<F: PrimeField + bytemuck::NoUninit>(device: &Device) {
        let field = DynField::new(F::modulus()).unwrap();
        assert_eq!(
            (Ok(&field), field.two_adicity()),
            (DynField::of::<F>().as_ref(), F::TWO_ADICITY)
        );
        let (field, xs) = (DynField::of::<F>().unwrap(), random::<F>(64, 1));
        let mut column = device.upload_stored(&field, bytemuck::cast_slice(&xs)).unwrap();
        let (ntt, larger) = (
            DynNtt::negacyclic(&field, 64).unwrap(),
            DynNtt::new(&field, 128).unwrap().coset(7u32.into()).evaluations(Order::BitReversed),
        );
        ntt.forward(&mut column).unwrap();
        let psi = F::root_of_unity(128).unwrap();
        let at = |point: F| xs.iter().rfold(F::ZERO, |sum, &x| sum * point + x);
        let values: Vec<F> = (0..64).map(|i| at(psi.pow(&[2 * i + 1]))).collect();
        assert_eq!(column.to_typed::<F>().unwrap().to_vec().unwrap(), values);
        let extension = ntt.extend_to(&column, &larger).unwrap().to_biguints().unwrap();
        assert_eq!(
            extension[..3],
            integers(&[F::ONE, -F::ONE, psi.pow(&[32])].map(|root| at(F::from(7) * root)))
        );
        ntt.inverse(&mut column).unwrap();
        assert_eq!(
            column.sub(&device.upload(&xs).unwrap().into()).unwrap().to_biguints(),
            Ok(vec![BigUint::ZERO; 64])
        );
    }
    check::<Bn254Fr>(&CPU);
    check::<BabyBear>(&WIDE);
}

#[test]
fn mistakes_are_named() {
    assert_refused("2^64".parse::<DynField>(), "2 divides it");
    assert_refused("15".parse::<DynField>(), "prime");
    let [field, other]: [DynField; 2] = ["97", "193"].map(|text| text.parse().unwrap());
    assert_refused(CPU.upload_dyn(&field, &[97u32.into()]), "below the modulus");
    assert_refused(CPU.upload_stored(&field, &97u32.to_le_bytes()), "below the modulus");
    assert_refused(CPU.upload_stored(&field, &[0; 7]), "whole number");
    let [mut a, b] = [&field, &other].map(|field| CPU.upload_dyn(field, &[BigUint::ONE]).unwrap());
    assert_refused(a.mul(&b), "fields differ");
    assert_refused(a.scale(&97u32.into()), "below the modulus");
    assert_refused(a.to_typed::<BabyBear>(), "fields differ");
    assert_refused(DynNtt::new(&other, 1).unwrap().forward(&mut a), "fields differ");
    assert_refused(
        DynNtt::new(&field, 1).unwrap().coset(97u32.into()).forward(&mut a),
        "below the modulus",
    );
    assert_refused(DynNtt::new(&field, 64), "too large");
}
