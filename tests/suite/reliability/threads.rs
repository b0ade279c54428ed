//! Threads that share a device, and what one of them can do to the others.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::scope;

use gpu_field::__private::lose;
use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;
use gpu_field::{Error, Result};

use super::workload::STEPS;
use crate::support::{mistake, open, random};

#[test]
fn one_threads_mistakes_and_panics_reach_no_other() {
    let (device, is_done) = (&Device::gpu().unwrap(), &AtomicBool::new(false));
    scope(|scope| {
        scope.spawn(|| {
            let (column, executor) =
                (device.zeros::<BabyBear>(5).unwrap(), Executor::new(device.clone()));
            let executor = executor.threshold(0).allow_software(true);
            let bad = Wgsl::new("fn f(i: u32) -> FpWords { return array(0xffffffffu); }")
                .field::<BabyBear>("Fp");
            // Unlike `panic!`, this prints nothing.
            fn panic<T>() -> T {
                std::panic::resume_unwind(Box::new(()))
            }
            loop {
                mistake(column.add(&device.zeros(6).unwrap()));
                mistake(device.eval::<BabyBear>("nonsense("));
                mistake(
                    device
                        .call(&bad, "f")
                        .row_index()
                        .rows(5)
                        .run::<Column<BabyBear>>()
                        .unwrap()
                        .to_vec(),
                );
                assert!(device.zeros::<u32>(1 << 38).is_err());
                assert!(
                    catch_unwind(AssertUnwindSafe(
                        || device.map([&column], |_| panic::<Expr<BabyBear>>())
                    ))
                    .is_err()
                );
                assert!(
                    catch_unwind(AssertUnwindSafe(|| executor.run(1, |_| panic::<Result<()>>())))
                        .is_err()
                );
                if is_done.load(Ordering::Relaxed) {
                    break;
                }
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            assert_eq!(
                device.map([&column], |[x]| x * x).unwrap().to_vec(),
                Ok(vec![BabyBear::ZERO; 5])
            );
        });
        let work = |first| {
            let mut steps = STEPS.iter().cycle().skip(first).take(2 * STEPS.len());
            scope.spawn(move || steps.all(|step| (step.run)(device) == Ok(step.expected())))
        };
        let outcomes = [0, 3, 6].map(work).map(|worker| worker.join().ok());
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(outcomes, [Some(true); 3]);
    });
}

#[test]
fn a_column_outlives_its_devices_handle() {
    let xs = random::<BabyBear>(9, 1);
    let column = Device::gpu().unwrap().upload(&xs).unwrap().square().unwrap();
    let negated = std::thread::spawn(move || column.neg()?.to_vec()).join().unwrap();
    assert_eq!(negated, Ok(xs.iter().map(|x| -(x * x)).collect()));
}

#[test]
fn a_loss_ends_every_threads_work_with_an_error() {
    let xs = random::<BabyBear>(1 << 10, 1).repeat(1 << 10);
    let squares: Vec<BabyBear> = xs.iter().map(|x| x * x).collect();
    for round in 0..8 {
        let (device, started) = (open(Device::builder().memory_limit(1 << 26)), Barrier::new(4));
        let work = || -> Result<()> {
            let run =
                || device.upload(&xs)?.square()?.to_vec().map(|found| assert!(found == squares));
            let first = run();
            started.wait();
            first?;
            loop {
                run()?;
            }
        };
        scope(|scope| {
            let workers = [(); 3].map(|()| scope.spawn(work));
            started.wait();
            std::thread::sleep(std::time::Duration::from_micros(700 * round));
            lose(&device);
            for worker in workers {
                assert!(matches!(worker.join().unwrap(), Err(Error::DeviceLost { .. })));
            }
        });
    }
}

#[test]
fn every_call_on_a_lost_device_is_an_error() {
    let device = open(Device::builder());
    let (mut a, mut empty) =
        (device.zeros::<BabyBear>(1).unwrap(), device.zeros::<BabyBear>(0).unwrap());
    let (b, nothing, sum) = (a.square().unwrap(), empty.try_clone().unwrap(), a.sum().unwrap());
    lose(&device);
    let outcomes = [
        a.add_assign(&b),
        a.bit_reverse(),
        Ntt::new(1).unwrap().forward(&mut a),
        empty.mul_assign(&nothing),
        empty.to_vec().map(drop),
        empty.running_sum().map(drop),
        a.take_matrix(1, Layout::RowMajor).map(drop),
        a.read_into(&mut [BabyBear::ONE]),
        pollster::block_on(a.to_vec_async()).map(drop),
        sum.read().map(drop),
        device.zeros::<u32>(0).map(drop),
        device.eval::<BabyBear>("baby_bear_one()").map(drop),
        device.wait(),
    ];
    let outcomes =
        outcomes.into_iter().chain(STEPS.iter().map(|step| (step.run)(&device).map(drop)));
    for (index, outcome) in outcomes.enumerate() {
        assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{index}: {outcome:?}");
    }
}
