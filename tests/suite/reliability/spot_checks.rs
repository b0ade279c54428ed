//! The checks on each pipeline's first result, on a driver that gets one word of it wrong.

use gpu_field::__private::{Injection, has_struck, inject, profile};
use gpu_field::fields::{BabyBear, BabyBear4, Goldilocks, Mersenne31};
use gpu_field::prelude::*;
use gpu_field::{Error, Result};

use crate::support::{CPU, counts, eager, random};

type F = BabyBear;

fn column<F: PrimeField>(device: &Device, len: usize) -> Result<Column<F>> {
    device.upload(&random(len, 1))
}

fn assert_caught<T>(outcome: Result<T>, name: &str) {
    let message = outcome
        .err()
        .filter(|error| matches!(error, Error::Verification { .. }))
        .map(|error| error.to_string());
    // No word of the data may follow, since it could be secret.
    let is_bare = |message: &String| message.contains(name) && message.ends_with(" failed");
    assert!(message.as_ref().is_some_and(is_bare), "{name}: {message:?}");
}

#[test]
fn a_wrong_first_result_is_an_error_at_the_next_read() {
    type Operation = fn(&mut Column<F>) -> Result<()>;
    let operations: [(&str, Operation); 7] = [
        ("an expression", |a| a.device().map([&*a], |[x]| x * x + F::ONE).map(drop)),
        ("a copy", |a| a.slice(3..9).map(drop)),
        ("gather", |a| a.gather(&[9, 2]).map(drop)),
        ("try_clone", |a| a.try_clone().map(drop)),
        ("a constant", |a| a.device().powers(F::GENERATOR, 9).map(drop)),
        ("a transform", |a| Ntt::new(256)?.evaluations(Order::BitReversed).forward(a)),
        ("a transform", |a| Ntt::new(256)?.coset(F::GENERATOR).inverse(a)),
    ];
    for (name, operation) in operations {
        let device = Device::gpu().unwrap();
        let mut a = column(&device, 256).unwrap();
        inject(&device, Injection::WrongResult, 0);
        operation(&mut a).unwrap();
        assert!(has_struck(&device));
        assert_caught(a.to_vec(), name);
        // Any column may have come from the same kernels.
        assert_caught(device.wait(), name);
        assert_caught(a.square(), name);
    }
}

/// A wrong word in either buffer spoils two outputs. The first two dispatches build tables, and spoil an unused entry.
#[test]
fn a_transform_is_caught_in_any_dispatch() {
    let mut caught = 0;
    for delay in 0..6 {
        let device = Device::builder().max_binding_size(4 << 10).gpu().unwrap();
        let mut a = column::<Mersenne31>(&device, 2048).unwrap();
        let mut expected = column::<Mersenne31>(&CPU, 2048).unwrap();
        inject(&device, Injection::WrongResult, delay);
        [&mut a, &mut expected]
            .into_iter()
            .for_each(|data| CircleFft::new(2048).unwrap().inverse(data).unwrap());
        match a.to_vec() {
            Ok(found) => assert_eq!(Ok(found), expected.to_vec(), "{delay}"),
            outcome => {
                assert_caught(outcome, "a transform");
                caught += 1;
            }
        }
    }
    assert!(caught >= 3, "{caught}");
}

/// The copy of its input, three tables and then its three passes come first.
#[test]
fn a_joined_extension_is_caught_in_each_pass() {
    let plan = |bits: u32| Ntt::<F>::new(1 << bits).unwrap().evaluations(Order::BitReversed);
    for delay in 4..7 {
        let device = Device::gpu().unwrap();
        let values = column::<F>(&device, 1 << 13).unwrap();
        inject(&device, Injection::WrongResult, delay);
        let extension = plan(13).extend_to(&values, &plan(14)).unwrap();
        assert!(has_struck(&device));
        assert_caught(extension.to_vec(), "an extension");
    }
}

/// The check folds these outputs in four pieces.
#[test]
fn a_long_joined_extension_is_checked_in_both_orders() {
    for order in [Order::Natural, Order::BitReversed] {
        let plan = |bits: u32| Ntt::<F>::new(1 << bits).unwrap().evaluations(order);
        let device = Device::gpu().unwrap();
        let values = device.powers(F::GENERATOR, 1 << 20).unwrap();
        let extension = plan(20).extend_to(&values, &plan(22).coset(F::GENERATOR));
        assert_eq!(extension.and_then(|_| device.wait()), Ok(()));
    }
}

#[test]
fn sound_transforms_pass_in_every_order_and_layout() {
    let device = Device::builder().max_binding_size(4 << 10).gpu().unwrap();
    let orders = [Order::Natural, Order::BitReversed];
    // Each size has pipelines of its own.
    for (bits, (coefficients, evaluations)) in
        (6..).zip(orders.into_iter().flat_map(|a| orders.map(|b| (a, b))))
    {
        let ntt = Ntt::new(1 << bits)
            .unwrap()
            .coset(F::GENERATOR)
            .coefficients(coefficients)
            .evaluations(evaluations)
            .ignore_padding();
        let elements: Vec<BabyBear4> = random::<F>(12 * ((1 << bits) + 1), 1)
            .chunks(4)
            .map(|x| BabyBear4::from_coefficients(x).unwrap())
            .collect();
        let mut matrix =
            device.upload_matrix(&elements, 3, crate::support::LAYOUTS[bits % 2]).unwrap();
        ntt.forward(&mut matrix).unwrap();
        ntt.inverse(&mut matrix).unwrap();
        assert_eq!(matrix.to_vec(), Ok(elements));
    }
}

#[test]
fn only_a_first_use_is_checked() {
    let device = Device::gpu().unwrap();
    let (mut a, ntt) = (column::<Goldilocks>(&device, 512).unwrap(), Ntt::new(512).unwrap());
    let mut sums = || {
        profile(&device, || ntt.forward(&mut a))
            .unwrap()
            .iter()
            .filter(|time| time.label == "Weighted sum")
            .count()
    };
    assert_eq!([sums() > 0, sums() > 0], [true, false]);
}

#[test]
fn a_fault_in_the_data_puts_the_check_off() {
    let device = Device::gpu().unwrap();
    let a = column::<F>(&device, 8).unwrap();
    let cube = |x: &Column<F>| device.map([x], |[x]| x * x * x).unwrap().to_vec();
    assert_eq!(cube(&a.div(&device.zeros(8).unwrap()).unwrap()), Err(Error::ZeroDivisor));
    device.wait().unwrap();
    inject(&device, Injection::WrongResult, 0);
    assert_caught(cube(&a), "an expression");
}

#[test]
fn an_executor_repeats_the_job_on_the_cpu() {
    let device = Device::gpu().unwrap();
    let job = |device: &Device| device.map([&column::<F>(device, 8)?], |[x]| x * x - x)?.to_vec();
    let executor = eager(&device);
    inject(&device, Injection::WrongResult, 0);
    assert_eq!((executor.run(8, job), counts(&executor)), (job(&CPU), [0, 0, 1]));
}
