//! Each kind of fault, at every event of every step of the workload.

use gpu_field::__private::{Flavours, Injection, has_struck, inject, reopen};
use gpu_field::Error;
use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;

use super::workload::{STEPS, Step};
use crate::support::{open, random};

/// The errors of a step at which the fault struck, of that step again, and of the next.
type Errors = Vec<Option<Error>>;

fn sweep(injection: Injection, device: impl Fn() -> Device, check: impl Fn(&Device, &Errors)) {
    let (expected, mut trials, mut errors) = (STEPS.each_ref().map(|step| step.expected()), 0, 0);
    for (struck, Step { name: context, .. }) in STEPS.iter().enumerate() {
        for delay in 0.. {
            let device = device();
            let run = |index: usize| {
                let step = &STEPS[index];
                let outcome = (step.run)(&device);
                assert!(
                    outcome
                        .as_ref()
                        .map_or_else(Error::is_device_fault, |found| *found == expected[index]),
                    "{injection:?} at event {delay} of {context}, then {}: {outcome:?}",
                    step.name
                );
                outcome.err()
            };
            inject(&device, injection, delay);
            let first = run(struck);
            if !has_struck(&device) {
                assert_eq!(first, None);
                // Only a step without arithmetic has no self-test.
                assert!(delay > 0 || *context == "movement", "{injection:?} misses {context}");
                break;
            }
            let next = (struck + 1) % STEPS.len();
            let found: Errors = vec![first, run(struck), run(next)];
            check(&device, &found);
            trials += 1;
            errors += usize::from(found[0].is_some());
        }
    }
    println!(
        "{injection:?} struck {trials} times: {errors} errors, and {} right results",
        trials - errors
    );
    assert!(trials >= STEPS.len());
}

/// New devices that compile each kernel once between them.
fn siblings() -> impl Fn() -> Device {
    let first = Device::gpu().unwrap();
    move || reopen(&first).unwrap()
}

fn assert_lost(_: &Device, errors: &Errors) {
    assert!(
        errors.iter().all(|error| matches!(error, Some(Error::DeviceLost { .. }))),
        "{errors:?}"
    );
}

#[test]
fn a_wrong_self_test() {
    let device = siblings();
    sweep(Injection::WrongSelfTests(Flavours::Wide), &device, |device, errors| {
        assert_eq!(errors, &[None, None, None]);
        assert_eq!(device.info().is_portable(), device.demotion().is_some());
    });
    sweep(Injection::WrongSelfTests(Flavours::Both), &device, |_, errors| {
        // Moving elements takes no arithmetic, so the last step may need no further self-test.
        use Error::SelfTest;
        assert!(
            matches!(
                errors[..],
                [Some(SelfTest { .. }), Some(SelfTest { .. }), None | Some(SelfTest { .. })]
            ),
            "{errors:?}"
        );
    });
}

#[test]
fn a_pass_cut_short() {
    sweep(Injection::PassCutShort, siblings(), assert_lost);
}

#[test]
fn a_lost_transfer() {
    sweep(Injection::LostTransfer, siblings(), assert_lost);
}

/// No kernel runs, and the readback buffer still holds the earlier read.
#[test]
fn a_lost_transfer_never_gives_an_earlier_ones_bytes() {
    let device = siblings();
    let transfers = (0..3).map(|delay| (Injection::LostTransfer, delay));
    for (injection, delay) in transfers.chain([(Injection::LostParameters, 0)]) {
        let device = device();
        assert_eq!(device.upload(&[1u32; 8]).unwrap().to_vec(), Ok(vec![1; 8]));
        inject(&device, injection, delay);
        let column = device.upload(&[2u32; 8]).unwrap();
        let outcomes = [column.to_vec(), device.zeros(8).and_then(|zeros| zeros.to_vec())];
        assert!(has_struck(&device));
        assert!(matches!(outcomes[1], Err(Error::DeviceLost { .. })), "{delay}: {outcomes:?}");
        assert!(outcomes[0].is_err() || outcomes[0] == Ok(vec![2; 8]), "{delay}: {outcomes:?}");
    }
}

/// Under this limit a piece has 2 MiB, so each is submitted while other threads fill the next.
#[test]
fn a_fault_at_any_piece_of_a_long_upload() {
    const PIECES: usize = 5;
    let xs = random::<BabyBear>((9 << 18) + 3, 1);
    let device = || open(Device::builder().memory_limit(32 << 20));
    assert!(device().upload(&xs).unwrap().to_vec().unwrap() == xs);
    for injection in [Injection::LostTransfer, Injection::Destruction] {
        for piece in 0..PIECES {
            let device = device();
            inject(&device, injection, piece);
            let column = device.upload(&xs);
            assert!(has_struck(&device), "{injection:?} misses piece {piece}");
            let error = column.and_then(|column| column.to_vec()).err();
            assert!(matches!(error, Some(Error::DeviceLost { .. })), "piece {piece}: {error:?}");
        }
    }
}

#[test]
fn a_refused_allocation() {
    sweep(Injection::RefusedAllocation, siblings(), |device, errors| {
        assert!(
            matches!(errors[..], [None | Some(Error::OutOfMemory { .. }), None, None]),
            "{errors:?}"
        );
        assert_eq!(device.demotion(), None);
    });
}

#[test]
fn a_destroyed_device() {
    sweep(Injection::Destruction, || open(Device::builder()), assert_lost);
}
