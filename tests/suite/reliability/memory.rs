//! Memory is reported, bounded, and given up before a refusal.

use gpu_field::__private::{compilations, profile};
use gpu_field::Error;
use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::prelude::*;

use crate::support::{PORTABLE, assert_same, open, random};

#[test]
fn use_peak_and_limit_are_reported() {
    let limited = Device::builder().memory_limit(1 << 24).gpu().unwrap();
    for (device, limit) in [(Device::cpu(), None), (limited, Some(1 << 24))] {
        let columns = [1 << 18, 1 << 19].map(|len| device.zeros::<u32>(len).unwrap());
        assert_eq!((device.memory().in_use, device.memory().limit), (3 << 20, limit));
        drop(columns);
        assert_eq!((device.memory().in_use, device.memory().peak), (0, 3 << 20));
    }
}

#[test]
fn tables_and_the_pool_are_given_up_before_a_refusal() {
    let device = open(Device::builder().memory_limit(1 << 20));
    let mut column = device.upload(&random::<BabyBear>(1 << 12, 1)).unwrap();
    Ntt::new(1 << 12).unwrap().evaluations(Order::BitReversed).forward(&mut column).unwrap();
    assert!(device.memory().in_use > 4 << 12 && device.memory().pooled > 0);
    assert!(matches!(device.zeros::<u32>(1 << 18), Err(Error::MemoryLimit { .. })));
    assert_eq!((device.memory().in_use, device.memory().pooled), (4 << 12, 0));
    assert!(column.to_vec().is_ok());
}

#[test]
fn a_caller_who_never_reads_takes_bounded_memory() {
    let device = open(Device::builder());
    let mut column = device.upload(&random::<BabyBear>(4, 1)).unwrap();
    let mut peak_after = |shifts: std::ops::Range<u64>| {
        for shift in shifts {
            Ntt::new(4).unwrap().coset(shift.into()).forward(&mut column).unwrap();
            column = column.square().unwrap();
        }
        (device.memory().peak, compilations(&device))
    };
    // Each shift has a table of its own.
    assert_eq!(peak_after(2..1200), peak_after(1200..2000));
}

#[test]
fn the_oldest_kernels_are_forgotten() {
    let device = open(Device::builder());
    // The limit is on the text, so a few long comments reach it.
    let run = |version: u32| {
        let code = Wgsl::new(format!(
            "fn f(i: u32) -> u32 {{ return i + {version}u; }} //{}",
            "x".repeat(1_000_000)
        ));
        let column: Column<u32> = device.call(&code, "f").row_index().rows(1).run().unwrap();
        assert_eq!(column.to_vec(), Ok(vec![version]));
        compilations(&device)
    };
    let all = (0..70).map(run).max().unwrap();
    assert_eq!([run(69), run(0)], [all, all + 1]);
}

#[test]
fn a_long_dispatch_runs_in_slices() {
    let (xs, device) = (random::<Bn254Fr>(700, 1), open(Device::builder().portable(true)));
    let code = Wgsl::new("fn f(x: Fp) -> Fp { return fp_add(x, x); }").field::<Bn254Fr>("Fp");
    let column = device.upload(&xs).unwrap();
    let slices = profile(&device, || {
        let doubles: Column<Bn254Fr> =
            device.call(&code, "f").input(&column).cost(1 << 30).run()?;
        assert_same(
            &doubles.to_vec()?,
            &xs.iter().map(Field::double).collect::<Vec<_>>(),
            "the doubles",
        );
        Ok(())
    });
    assert!(slices.unwrap().len() > 2);

    // So many powers are several slices on all but the fastest cards.
    let (xs, exponent) = (random::<BabyBear>(1 << 16, 1).repeat(400), [0x7654_3210]);
    let powers = PORTABLE.upload(&xs).unwrap().pow(&exponent).unwrap().to_vec().unwrap();
    let expected: Vec<_> = xs[..1 << 16].iter().map(|x| x.pow(&exponent)).collect();
    powers.chunks(1 << 16).for_each(|powers| assert_same(powers, &expected, "the powers"));
}
