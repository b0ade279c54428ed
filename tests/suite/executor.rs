//! Where an executor's jobs run, and the shared device.

use std::cell::RefCell;

use gpu_field::__private::lose;
use gpu_field::Result;
use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;

use crate::support::{
    CPU, LAYOUTS, PORTABLE, WIDE, WIDE_SPLIT, assert_refused, counts, eager, open, random,
};

/// Squares `len` elements, and returns whether each attempt was on a GPU.
fn attempts(executor: &Executor, len: usize, before: impl Fn(&Device)) -> Vec<bool> {
    let (xs, attempts) = (random::<BabyBear>(len, 1), RefCell::new(Vec::new()));
    let squares = executor.run(len, |device| {
        attempts.borrow_mut().push(device.info().is_gpu());
        before(device);
        device.upload(&xs)?.square()?.to_vec()
    });
    assert_eq!(squares, Ok(xs.iter().map(|x| x * x).collect()));
    attempts.into_inner()
}

#[test]
fn the_threshold_and_a_software_adapter_decide() {
    let executor = Executor::new(WIDE.clone()).allow_software(true);
    assert_eq!(
        [(1 << 14) - 1, 1 << 14].map(|len| attempts(&executor, len, |_| {})),
        [[false], [true]]
    );
    assert_eq!(executor.device_for(1 << 14).as_ref(), Ok(&*WIDE));
    assert_eq!(attempts(&executor.clone().threshold(0), 0, |_| {}), [true]);
    assert_eq!(counts(&executor), [2, 1, 0]);

    let strict = Executor::new(WIDE.clone()).threshold(1);
    assert_eq!(attempts(&strict, 5, |_| {}), [!WIDE.info().is_software()]);
    let without = Executor::new(Device::cpu()).threshold(1);
    assert_eq!((attempts(&without, 5, |_| {}), counts(&without)), (vec![false], [0, 1, 0]));
}

#[test]
fn a_job_that_lacks_memory_runs_again_on_the_cpu() {
    let device = Device::builder().memory_limit(1 << 20).gpu().unwrap();
    let executor = Executor::new(device).threshold(0).allow_software(true);
    assert_eq!(attempts(&executor, 200_000, |_| {}), [true, false]);
    assert_eq!(attempts(&executor, 1000, |_| {}), [true]);
    assert_eq!(counts(&executor), [1, 0, 1]);
}

#[test]
fn a_mistake_is_not_retried() {
    let (executor, calls) =
        (Executor::new(WIDE.clone()).threshold(0).allow_software(true), RefCell::new(0));
    let job = |device: &Device| {
        *calls.borrow_mut() += 1;
        device.zeros::<BabyBear>(2)?.add(&device.zeros(3)?)
    };
    assert_refused(executor.run(2, job), "the lengths differ");
    assert_eq!((calls.into_inner(), counts(&executor)), (1, [1, 0, 0]));
}

#[test]
fn a_fault_in_work_that_was_only_queued_is_seen() {
    let executor = Executor::new(Device::gpu().unwrap()).threshold(0).allow_software(true);
    let job = |device: &Device| -> Result<Column<BabyBear>> {
        let column = device.upload(&[BabyBear::from(3)])?.square()?;
        lose(device);
        Ok(column)
    };
    assert_eq!(executor.run(1, job).unwrap().to_vec(), Ok(vec![BabyBear::from(9)]));
    assert_eq!(counts(&executor), [0, 0, 1]);
}

#[test]
fn an_async_job_falls_back_too() {
    let executor = eager(&Device::builder().memory_limit(1 << 20).gpu().unwrap());
    for len in [200_000, 1000] {
        let xs = random::<BabyBear>(len, 1);
        let run = executor
            .run_async(len, async |device| device.upload(&xs)?.square()?.to_vec_async().await);
        assert_eq!(pollster::block_on(run), Ok(xs.iter().map(|x| x * x).collect()));
    }
    assert_eq!(counts(&executor), [1, 0, 1]);
}

/// The only test that uses the shared device.
#[test]
fn the_shared_device_reopens_once() {
    let executor = Executor::default().threshold(0).allow_software(true);
    let first = Device::shared().unwrap();
    assert_eq!(Device::shared().as_ref(), Ok(&first));
    assert_eq!(attempts(&executor, 9, lose), [true, false]);
    assert_eq!(attempts(&executor, 9, |device| assert_ne!(*device, first)), [true]);
    assert_eq!(attempts(&executor, 9, lose), [true, false]);
    assert_eq!([(); 2].map(|()| attempts(&executor, 9, |_| {})), [[false]; 2]);
    assert_eq!(counts(&executor), [1, 2, 2]);
}

#[test]
fn a_job_that_calls_wgsl_goes_to_the_adapter_or_says_why_not() {
    let job = |device: &Device| device.eval::<BabyBear>("baby_bear_one()");
    let device = Device::gpu().unwrap();
    let executor = Executor::new(device.clone());
    assert_eq!((executor.run(1, job), counts(&executor)), (Ok(BabyBear::ONE), [1, 0, 0]));
    lose(&device);
    assert!(matches!(executor.run(1, job), Err(gpu_field::Error::DeviceLost { .. })));
    assert_refused(Executor::new(Device::cpu()).run(1, job), "needs an adapter");
}

#[test]
fn each_job_goes_to_an_idle_device() {
    let devices = [(); 2].map(|()| open(Device::builder()));
    let executor = Executor::with_devices(devices.clone()).threshold(0).allow_software(true);
    let position = |device: &Device| devices.iter().position(|own| own == device);
    let nested = executor.run(1, |outer| {
        executor.run(1, |inner| Ok([outer, inner, &executor.device_for(1)?].map(position)))
    });
    assert_eq!(nested, Ok([Some(0), Some(1), Some(0)]));

    let barrier = std::sync::Barrier::new(2);
    let job = || executor.run(1, |device| Ok((barrier.wait(), position(device)).1)).unwrap();
    let mut taken = std::thread::scope(|scope| {
        [scope.spawn(job), scope.spawn(job)].map(|thread| thread.join().unwrap())
    });
    taken.sort();
    assert_eq!(taken, [Some(0), Some(1)]);

    lose(&devices[0]);
    assert_eq!(executor.run(1, |device| Ok(position(device))), Ok(Some(1)));
    assert_eq!(counts(&executor), [5, 0, 0]);
    assert_eq!(attempts(&Executor::with_devices([]).threshold(0), 1, |_| {}), [false]);
}

#[test]
fn data_moves_between_devices() {
    let (xs, basis) = (random::<BabyBear>(3 * 20_001, 1), RnsBasis::for_bits(70).unwrap());
    for (from, to) in [
        (&*WIDE, &*WIDE_SPLIT),
        (&WIDE_SPLIT, &CPU),
        (&CPU, &WIDE_SPLIT),
        (&WIDE_SPLIT, &PORTABLE),
        (&WIDE, &WIDE),
    ] {
        let column = from.upload(&xs).unwrap().to_device(to).unwrap();
        assert!(column.device() == to && column.to_vec().unwrap() == xs);
        assert_eq!(column.sum().unwrap().to_device(from).unwrap().read(), Ok(xs.iter().sum()));
        for layout in LAYOUTS {
            let [moved, direct] = [from, to]
                .map(|device| device.upload_matrix(&xs, 3, layout).unwrap().to_device(to).unwrap());
            assert!(moved.column(2).unwrap().to_vec() == direct.column(2).unwrap().to_vec());
        }
        let integers =
            from.upload_rns(&basis, &[BigInt::from(-3).pow(41)]).unwrap().to_device(to).unwrap();
        assert_eq!(integers.to_bigints(), Ok(vec![BigInt::from(-3).pow(41)]));
        assert_refused(integers.square().unwrap().to_bigints(), "more bits");
        let zeros = from.zeros::<BabyBear>(2).unwrap();
        assert_refused(
            zeros.div(&zeros).unwrap().to_device(to).and_then(|copy| copy.to_vec()),
            "by zero",
        );
    }
}
