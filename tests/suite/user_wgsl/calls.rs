//! Calls that work.

use gpu_field::__private::compilations;
use gpu_field::fields::{BabyBear, Bls12_381Fr, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;

use crate::support::{
    PORTABLE, PORTABLE_SPLIT, SMALL_BINDING, WIDE, WIDE_SPLIT, assert_same, element, random,
};

#[test]
fn several_fields_inputs_constants_and_results() {
    let code = wgsl!(Big = Bn254Fr, small_field = BabyBear, "
        struct Results { big: Big, pair: array<SmallField, 2>, swapped: vec2u, words: BigWords }

        /* min, /* @group(0) */ and fn big_x are only words here. */
        const OFFSET = 7u;
        var<private> calls: u32;

        fn row(x: Big, pair: array<SmallField, 2>, wide: vec2<u32>, k: Big, total: Big, mask: array<u32, 3>, i: u32) -> Results {
            calls++;
            let low = small_field_from_u32(big_to_canonical(x)[0] ^ mask[2]);
            let sum = small_field_add(pair[0], small_field_from_u32(i + (OFFSET * calls)));
            let big = big_sub(big_mul(x, k), total);
            return Results(big, array(sum, small_field_mul(low, pair[1])), wide.yx, big_store(big_neg(x)));
        }
    ");
    let len = 2 * SMALL_BINDING / 8 + 3;
    let (xs, k, p) = (random::<Bn254Fr>(len, 1), random::<Bn254Fr>(1, 2)[0], &Bn254Fr::modulus());
    let pairs: Vec<[BabyBear; 2]> = random(2 * len, 3).as_chunks().0.to_vec();
    let wides: Vec<u64> =
        random::<Goldilocks>(len, 4).iter().map(|x| x.to_u64().unwrap()).collect();
    let total = xs.iter().map(Bn254Fr::to_biguint).sum::<BigUint>() % p;
    let big =
        |x: &Bn254Fr| element::<Bn254Fr>(&((x.to_biguint() * k.to_biguint() + p - &total) % p));
    let pair = |i: usize| {
        let low = xs[i].to_biguint().to_u32_digits()[0] ^ 0xdead_beef;
        [pairs[i][0] + BabyBear::from(i as u64 + 7), BabyBear::from(u64::from(low)) * pairs[i][1]]
    };
    for device in [&WIDE, &WIDE_SPLIT] {
        let x = device.upload(&xs).unwrap();
        let (pair_column, wide) = (device.upload(&pairs).unwrap(), device.upload(&wides).unwrap());
        let call = device.call(&code, "row").input(&x).input(&pair_column).input(&wide);
        let call = call.constant(k).constant(x.sum().unwrap()).constant([1u32, 2, 0xdead_beef]);
        let found: (Column<Bn254Fr>, Column<[BabyBear; 2]>, Column<u64>, Column<Bn254Fr>) =
            call.row_index().run().unwrap();
        assert_same(&found.0.to_vec().unwrap(), &xs.iter().map(big).collect::<Vec<_>>(), "big");
        assert_same(&found.1.to_vec().unwrap(), &(0..len).map(pair).collect::<Vec<_>>(), "pair");
        let swapped: Vec<u64> = wides.iter().map(|wide| wide.rotate_left(32)).collect();
        assert_same(&found.2.to_vec().unwrap(), &swapped, "swapped");
        assert_same(
            &found.3.to_vec().unwrap(),
            &xs.iter().map(|x| -x).collect::<Vec<_>>(),
            "words",
        );
    }
}

#[test]
fn types_may_have_aliases() {
    let code = wgsl!(Fp = Goldilocks, "
        alias Word = u32;
        alias Stored = array<Word, 2>;
        alias Element = Fp;
        alias Long = vec2u;
        struct Swapped { a: array<Element, 2>, b: array<Stored, 1>, c: array<FpWords, 2>, d: array<Long, 1> }
        fn swap(a: array<FpWords, 2>, b: array<Stored, 1>, c: array<Element, 2>, d: array<Long, 1>) -> Swapped {
            return Swapped(c, b, a, d);
        }
    ");
    let [x, y, z] = *random::<Goldilocks>(3, 1).as_array().unwrap();
    let call = WIDE
        .call(&code, "swap")
        .constant([x, y])
        .constant([z])
        .constant([y, z])
        .constant([u64::MAX - 1]);
    let (a, b, c, d): (Column<_>, Column<_>, Column<_>, Column<_>) = call.rows(1).run().unwrap();
    assert_eq!((a.to_vec(), b.to_vec()), (Ok(vec![[y, z]]), Ok(vec![[z]])));
    assert_eq!((c.to_vec(), d.to_vec()), (Ok(vec![[x, y]]), Ok(vec![[u64::MAX - 1]])));
}

#[test]
fn a_file_saved_on_windows_in_generic_code() {
    fn check<F: PrimeField>(device: &Device) {
        let text = include_str!("windows.wgsl");
        assert!(text.starts_with('\u{feff}') && text.contains("\r\n"));
        let (xs, p) = (random::<F>(SMALL_BINDING / size_of::<F>() + 1, 1), F::modulus());
        let expected: Vec<F> = xs.iter().map(|x| element(&(x.to_biguint().pow(3) % &p))).collect();
        let column = device.upload(&xs).unwrap();
        let checked = wgsl!(Fp = F, file = "suite/user_wgsl/windows.wgsl");
        for code in [checked, Wgsl::new(text).field::<F>("Fp")] {
            let cubes: Column<F> = device.call(&code, "cube").input(&column).run().unwrap();
            assert_same(&cubes.to_vec().unwrap(), &expected, device.info());
        }
    }
    for device in [&WIDE, &PORTABLE_SPLIT] {
        check::<BabyBear>(device);
        check::<Goldilocks>(device);
        check::<Bls12_381Fr>(device);
    }
}

#[test]
fn the_macro_accepts_text_that_knows_its_fields_sizes() {
    let code = wgsl!(
        A = Bn254Fr,
        B = Bls12_381Fr,
        C = Goldilocks,
        "
        fn convert(a: A, c: C) -> B {
            let low: array<u32, 2> = c_to_canonical(c);
            let words: array<u32, 8> = a_to_canonical(a);
            return b_add(b_from_canonical(words), b_from_u32(low[1]));
        }
    "
    );
    let (a, c) = (random::<Bn254Fr>(1, 1)[0], random::<Goldilocks>(1, 2)[0]);
    let found: Column<Bls12_381Fr> =
        WIDE.call(&code, "convert").constant(a).constant(c).rows(1).run().unwrap();
    let q = Bls12_381Fr::modulus();
    assert_eq!(
        found.to_vec().unwrap(),
        [element(&((a.to_biguint() + (c.to_biguint() >> 32u32)) % q))]
    );
}

#[test]
fn any_cost_and_constant_reuse_one_kernel() {
    let device = Device::builder().portable(true).gpu().unwrap();
    let code = wgsl!(
        "struct Both { a: u32, b: u32 } fn both(i: u32, k: u32) -> Both { return Both(i * k, i / k); }"
    );
    let run = |rows: u32, k: u32, cost: u64| {
        let call =
            device.call(&code, "both").row_index().constant(k).rows(rows as usize).cost(cost);
        let [products, quotients]: [Column<u32>; 2] = call.run().unwrap();
        assert_same(
            &products.to_vec().unwrap(),
            &(0..rows).map(|i| i * k).collect::<Vec<_>>(),
            cost,
        );
        // WGSL defines a quotient by zero.
        let expected: Vec<u32> = (0..rows).map(|i| i / k.max(1)).collect();
        assert_same(&quotients.to_vec().unwrap(), &expected, cost);
        compilations(&device)
    };
    let first = run(0, 1, 0);
    for (rows, k, cost) in [(70, 0, u64::MAX), (1000, 3, 1 << 28), (5_000_000, 7, 1)] {
        assert_eq!(run(rows, k, cost), first);
    }
}

#[test]
fn eval_uses_the_fields_own_names() {
    #[gpu_field(modulus = "2^251 + 17*2^192 + 1")]
    struct Felt;
    #[gpu_field(modulus = 65537, wgsl_name = "f4_65537_x")]
    struct Renamed;

    for device in [&WIDE, &PORTABLE] {
        assert_eq!(
            device.eval("felt_mul(felt_from_u32(7u), felt_from_u32(9u))"),
            Ok(Felt::from(63))
        );
        let third =
            device.eval_async::<Renamed>("f4_65537_x_inverse(\r\n f4_65537_x_from_u32(3)); // 1/3");
        assert_eq!(pollster::block_on(third), Ok(Renamed::from(21846)));
    }
}
