//! The self-tests and `verify`, on a sound driver and on one that miscompiles.

use gpu_field::__private::{Flavours, Injection, compilations, compile_rounds, inject, reopen};
use gpu_field::Error;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks2};
use gpu_field::groth16::quotient;
use gpu_field::prelude::*;

use super::workload::STEPS;
use crate::support::{open, random};

#[test]
fn a_sound_driver_keeps_the_wide_flavour() {
    let device = Device::gpu().unwrap();
    let mut column = device.upload(&random::<Bn254Fr>(8, 1)).unwrap();
    let ntt = Ntt::new(8).unwrap().coset(Bn254Fr::GENERATOR).evaluations(Order::BitReversed);
    ntt.forward(&mut column).unwrap();
    column.running_product().unwrap();
    let column = device.zeros::<Goldilocks2>(3).unwrap();
    column.inverse().unwrap().neg().unwrap().dot(&column).unwrap();
    column.evaluate(Goldilocks2::ONE).unwrap();
    let basis = RnsBasis::new(&[u64::MAX]).unwrap();
    device.upload_rns(&basis, &[5.into()]).unwrap().neg().unwrap().to_bigints().unwrap();
    assert_eq!((device.demotion(), device.info().is_portable()), (None, false));
}

#[test]
fn a_first_transform_compiles_in_one_round_with_its_tables_and_checks() {
    let (device, xs) = (Device::gpu().unwrap(), random::<Bn254Fr>(512, 1));
    let mut column = device.upload(&xs).unwrap();
    Ntt::new(512).unwrap().evaluations(Order::BitReversed).forward(&mut column).unwrap();
    assert_eq!(column.to_vec().unwrap()[0], xs.iter().sum());
    assert_eq!(compile_rounds(&device), 1);
}

#[test]
fn a_first_quotient_compiles_its_three_transforms_in_one_round() {
    let rounds = |is_transformed: bool| {
        let device = Device::gpu().unwrap();
        let mut column = device.upload(&random::<BabyBear>(512, 1)).unwrap();
        let other = column.try_clone().unwrap();
        if is_transformed {
            quotient(&column, &column, &column).unwrap();
        }
        // The quotient's other steps.
        column.mul_assign(&other).unwrap();
        column.sub_assign(&other).unwrap();
        column.bit_reverse().unwrap();
        column.scale_assign(BabyBear::GENERATOR).unwrap();
        compile_rounds(&device)
    };
    assert!(rounds(true) <= rounds(false) + 1);
}

#[test]
fn a_miscompiled_wide_flavour_gives_way_to_the_portable_one() {
    let first = Device::gpu().unwrap();
    // These start with arithmetic. Kernels that only move elements are the same in both flavours.
    for step in &STEPS[..3] {
        let device = reopen(&first).unwrap();
        inject(&device, Injection::WrongResults(Flavours::Wide), 0);
        assert_eq!((step.run)(&device), Ok(step.expected()), "{}", step.name);
        assert!(
            device.info().is_portable()
                && matches!(device.demotion(), Some(Error::SelfTest { .. }))
        );
    }
}

#[test]
fn the_error_has_what_a_bug_report_needs() {
    let device = Device::gpu().unwrap();
    let column = device.upload(&[BabyBear::ONE]).unwrap();
    inject(&device, Injection::WrongResults(Flavours::Both), 0);
    let error = column.mul(&column).unwrap_err();
    let (message, info) = (error.to_string(), device.info());
    for part in
        [info.name(), info.driver().unwrap(), "portable", "modulo 2013265921", "the operands [["]
    {
        assert!(message.contains(part), "{message:?} lacks {part:?}");
    }
    assert!(error.is_device_fault());
    assert_eq!(column.to_vec(), Ok(vec![BabyBear::ONE]));
}

#[test]
fn verify_catches_every_wrong_kernel_of_a_first_run() {
    let device = open(Device::builder().verify(true));
    for step in &STEPS {
        // Each round verifies one more operation, and then meets the fault in the next.
        let caught = (0..40).filter(|&delay| {
            inject(&device, Injection::WrongResults(Flavours::Both), delay);
            matches!((step.run)(&device), Err(Error::Verification { .. }))
        });
        assert!(caught.count() > 0, "{}", step.name);
    }
}

#[test]
fn verify_changes_no_result_and_a_failure_no_column() {
    let device = Device::builder().verify(true).gpu().unwrap();
    for step in STEPS.iter().chain(&STEPS) {
        assert_eq!((step.run)(&device), Ok(step.expected()), "{}", step.name);
    }
    let (xs, ntt) = (random::<BabyBear>(256, 1), Ntt::<BabyBear>::new(256).unwrap());
    let mut column = device.upload(&xs).unwrap();
    inject(&device, Injection::WrongResults(Flavours::Both), 0);
    let message = ntt.forward(&mut column).unwrap_err().to_string();
    assert!(
        message.contains("of 256 from a transform") && message.contains(device.info().name()),
        "{message}"
    );
    assert_eq!(column.to_vec().as_ref(), Ok(&xs));

    // The tables from the failed run are gone, and its kernels are checked again.
    inject(&device, Injection::PassCutShort, usize::MAX);
    let compiled = compilations(&device);
    ntt.forward(&mut column).unwrap();
    assert_eq!(column.to_vec().unwrap()[0], xs.iter().sum());
    assert_eq!(compilations(&device), compiled);
}
