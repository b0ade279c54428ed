//! Faults that only running the text can show.

use gpu_field::Error;
use gpu_field::fields::{BabyBear, Goldilocks};
use gpu_field::prelude::*;

use crate::support::{PORTABLE, SMALL_BINDING, WIDE, WIDE_SPLIT, assert_refused, random};

const P: u64 = 0xffff_ffff_0000_0001;

fn conversions() -> Wgsl {
    wgsl!(
        Gl = Goldilocks,
        "
        fn returned(x: vec2u) -> GlWords { return array(x.x, x.y); }
        fn loaded(x: vec2u) -> Gl { return gl_load(array(x.x, x.y)); }
        fn doubled(x: Gl) -> Gl { return gl_add(x, x); }
    "
    )
}

fn convert(device: &Device, function: &str, last: u64) -> Column<Goldilocks> {
    let words = device.upload(&[vec![P - 1; SMALL_BINDING / 4], vec![last]].concat()).unwrap();
    device.call(&conversions(), function).input(&words).run().unwrap()
}

#[test]
fn words_of_p_or_more_are_an_error_at_the_read() {
    for device in [&WIDE_SPLIT, &PORTABLE] {
        for function in ["returned", "loaded"] {
            for last in [P, P + 1, u64::MAX] {
                let words = format!("`{function}`, which {function} words of p or more");
                assert_refused(convert(device, function, last).to_vec(), &words);
            }
            for last in [P - 1, u64::from(u32::MAX), P - 2] {
                assert_eq!(
                    convert(device, function, last).to_vec().unwrap().last(),
                    Some(&last.into())
                );
            }
        }
    }
}

#[test]
fn a_fault_spoils_what_depends_on_it_and_nothing_else() {
    let device = &*WIDE_SPLIT;
    let (good, bad) = (convert(device, "returned", 1), convert(device, "returned", P));
    let mut updated = good.try_clone().unwrap();
    updated.add_assign(&bad).unwrap();
    let mut untouched = vec![Goldilocks::ONE; bad.len()];
    // The first round finds the fault, and the second knows it.
    for _ in 0..2 {
        assert_refused(updated.to_vec(), "p or more");
        assert_refused(bad.sum().unwrap().read(), "p or more");
        assert_refused(good.scale(bad.value(0).unwrap()).unwrap().to_vec(), "p or more");
        assert_refused(device.map([&good, &bad], |[a, b]| a * b).unwrap().to_vec(), "p or more");
        let reshaped = bad.try_clone().unwrap().take_matrix(5, Layout::ColumnMajor).unwrap();
        assert_refused(reshaped.to_vec(), "p or more");
        assert_refused(bad.read_into(&mut untouched), "p or more");
        assert_eq!(good.value(0).unwrap().read(), Ok(-Goldilocks::ONE));
    }
    assert!(untouched.iter().all(|&x| x == Goldilocks::ONE));
    drop((bad, updated));
    assert_eq!(good.neg().unwrap().to_vec().unwrap()[0], Goldilocks::ONE);
}

#[test]
fn a_fault_survives_a_long_run_of_calls() {
    let code = conversions();
    let doubled_often = |last| {
        let double = |column, _| WIDE.call(&code, "doubled").input(&column).run().unwrap();
        (0..200).fold(convert(&WIDE, "loaded", last), double).to_vec()
    };
    assert_eq!(doubled_often(1).unwrap().last(), Some(&Goldilocks::from(2).pow(&[200])));
    assert_refused(doubled_often(P), "function `loaded`, which");
}

#[test]
fn a_loop_gives_its_result_or_an_error() {
    let code = wgsl!(
        Fp = BabyBear,
        "
        fn power(x: Fp, exponent: u32) -> Fp {
            var power = fp_one();
            for (var i = 0u; i < exponent; i++) {
                power = fp_mul(power, x);
            }
            return power;
        }
    "
    );
    let x = random::<BabyBear>(1, 1)[0];
    for exponent in [60_000, 65_534, 65_535, 65_536, 200_000u32] {
        let call = WIDE.call(&code, "power").constant(x).constant(exponent).rows(1);
        match call.run::<Column<BabyBear>>().unwrap().to_vec() {
            Ok(found) => assert_eq!(found, [x.pow(&[exponent.into()])], "{exponent}"),
            Err(error) => {
                assert!(matches!(error, Error::LoopCutShort { .. }) && error.is_device_fault());
                assert!(exponent > 60_000 && WIDE.info().is_software(), "{error}");
            }
        }
    }
}

#[test]
fn an_index_out_of_range_is_an_error_with_its_line() {
    let text = "fn table() -> array<u32, 256> { var t: array<u32, 256>; for (var i = 0u; i < 256u; i++) { t[i] = 3u * i; } return t; }
        fn value(i: u32) -> u32 { let t = table(); return t[i]; }
        fn signed(i: u32) -> u32 { var t = table(); return t[255 - i32(i)]; }
        fn stored(i: u32) -> u32 { var t = table(); let p = &t; (*p)[i] += 1u; return t[255]; }
        fn nested(i: u32) -> u32 { let t = table(); let v = vec4(1u, 2u, 3u, 4u); return t[v[i - 252u]]; }
        fn guarded(i: u32) -> u32 { let t = table(); return u32(i < 256u && t[i] > 0u); }";
    let code = Wgsl::new(text).file_name("tables.wgsl");
    for device in [&WIDE, &PORTABLE] {
        let run = |function, last: u32| {
            let indices = device.upload(&[255, last]).unwrap();
            device.call(&code, function).input(&indices).run::<Column<u32>>().unwrap().to_vec()
        };
        let cases = [("value", 765), ("signed", 0), ("stored", 766), ("nested", 12)];
        for ((function, expected), line) in cases.into_iter().zip(2..) {
            assert_eq!(run(function, 255), Ok(vec![expected; 2]), "{function}");
            assert_refused(
                run(function, 256),
                &format!(
                    "`{function}`, which used an index out of range at line {line} of tables.wgsl"
                ),
            );
        }
        assert_eq!(run("guarded", 256), Ok(vec![1, 0]));
    }
    let code =
        Wgsl::new("fn f(i: vec2u) -> u32 { return array(4u, 5u)[u64(i.x) | (u64(i.y) << 32u)]; }");
    let run =
        |i: u64| WIDE.call(&code, "f").constant(i).rows(1).run::<Column<u32>>().unwrap().to_vec();
    assert_eq!(run(1), Ok(vec![5]));
    assert_refused(run(1 << 32), "out of range at line 1");
}
