//! Choosing a device, moving data, and every way in which a call is refused.

use std::process::Command;
use std::task::{Context, Waker};

use gpu_field::__private::chain;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;
use gpu_field::{Error, Result};

use crate::support::{CPU, PORTABLE, WIDE, WIDE_SPLIT, all_devices, assert_same, random};

fn words(len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// `tests/run.sh` installs an adapter if this fails.
#[test]
fn there_is_an_adapter() {
    assert_ne!(Device::adapters().unwrap(), []);
}

#[test]
fn info_tells_devices_apart() {
    assert!(
        !CPU.info().is_gpu() && !CPU.info().is_software() && CPU.info().to_string().contains("CPU")
    );
    assert!(
        WIDE.info().is_gpu() && !WIDE.info().is_portable(),
        "the tests need an adapter with 64-bit integers"
    );
    assert!(PORTABLE.info().is_portable() && PORTABLE.info().to_string().contains("portable"));
    assert!(*WIDE == WIDE.clone() && Device::cpu() != Device::cpu());
}

#[test]
fn an_adapter_is_chosen_by_index_or_by_name() {
    let adapters = Device::adapters().unwrap();
    let name = adapters[0].name();
    assert_eq!(Device::builder().adapter_index(0).gpu().unwrap().info(), &adapters[0]);
    assert_eq!(
        Device::builder().adapter_name(name[1..].to_uppercase()).gpu().unwrap().info(),
        &adapters[0]
    );
    for builder in
        [Device::builder().adapter_index(adapters.len()), Device::builder().adapter_name("abacus")]
    {
        let error = builder.gpu().unwrap_err();
        assert!(error.to_string().contains(name) && !error.is_device_fault(), "{error}");
    }
}

#[test]
fn options_under_4_kib_are_refused() {
    for builder in [Device::builder().max_binding_size(4095), Device::builder().memory_limit(4095)]
    {
        assert!(matches!(
            builder.gpu(),
            Err(Error::OptionTooSmall { bytes: 4095, min_bytes: 4096, .. })
        ));
    }
}

/// Also the child process of `the_environment_steers_only_new`, which reads what this prints.
#[test]
fn new_and_gpu_open_working_devices() {
    for (call, opened) in [("new", Device::new()), ("gpu", Device::gpu())] {
        match opened {
            Ok(device) => {
                assert_eq!(device.upload(&[7u32]).unwrap().to_vec().unwrap(), [7]);
                println!("{call}: {}", device.info());
            }
            Err(error @ (Error::NoAdapter { .. } | Error::UnknownAdapter { .. })) => {
                println!("{call}: {error}")
            }
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn the_environment_steers_only_new() {
    let printed = |variable: &str, value: &str| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "devices::new_and_gpu_open_working_devices", "--nocapture"]);
        let output = child.env_remove("GPU_FIELD_DEVICE").env(variable, value).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let name = WIDE.info().name();
    for (variable, value, new, gpu) in [
        ("GPU_FIELD_DEVICE", " CPU ", "CPU back end", name),
        ("GPU_FIELD_DEVICE", &name[..4].to_uppercase(), name, name),
        ("GPU_FIELD_DEVICE", "", name, name),
        (
            "GPU_FIELD_DEVICE",
            "abacus",
            "no adapter matches the name \"abacus\" in GPU_FIELD_DEVICE",
            name,
        ),
        // This build of wgpu has no OpenGL, so there is no adapter.
        ("WGPU_BACKEND", "gl", "CPU back end", "there is no GPU adapter"),
    ] {
        let text = printed(variable, value);
        assert!(
            text.contains(&format!("new: {new}")) && text.contains(&format!("gpu: {gpu}")),
            "{variable}={value}: {text}"
        );
    }
}

#[test]
fn any_element_and_length_makes_the_round_trip() {
    fn check<T: Element + PartialEq + std::fmt::Debug>(device: &Device, elements: &[T], zero: T) {
        let column = device.upload(elements).unwrap();
        assert_eq!(
            (column.len(), column.is_empty(), column.device()),
            (elements.len(), elements.is_empty(), device)
        );
        let mut read = vec![zero; elements.len()];
        column.try_clone().unwrap().read_into(&mut read).unwrap();
        assert_same(&read, elements, format_args!("{device:?}"));
        // The zeros take over the buffers of the clone.
        assert_same(
            &device.zeros::<T>(elements.len()).unwrap().to_vec().unwrap(),
            &vec![zero; elements.len()],
            "zeros",
        );
    }
    for device in all_devices() {
        for len in [0, 1, 3, 16_383, 16_384, 16_385, 100_003] {
            check(device, &words(len), 0);
            check(device, words(3 * len).as_chunks::<3>().0, [0; 3]);
        }
        check(device, &[[u64::MAX; 2]; 5000], [0; 2]);
        check(device, &[[0u32; 0]; 9], []);
        // More pieces than there are staging buffers, and a short last one.
        check(device, &words((17 << 20) + 5), 0);
        let empty = device.zeros::<BabyBear>(0).unwrap();
        assert_eq!(empty.mul(&empty).unwrap().inverse().unwrap().to_vec().unwrap(), []);
    }
}

#[test]
fn work_past_65535_workgroups_reaches_every_element() {
    let len = 65_536 * 256 + 1000;
    let xs: Vec<BabyBear> = words(len).into_iter().map(|word| u64::from(word).into()).collect();
    let cubes: Vec<BabyBear> = xs.iter().map(|&x| x * x * x).collect();
    assert_same(&WIDE.upload(&xs).unwrap().pow(&[3]).unwrap().to_vec().unwrap(), &cubes, "cubes");
}

#[test]
fn thousands_of_queued_operations_keep_their_order_and_constants() {
    let xs = random::<Goldilocks>(10, 1);
    for device in all_devices() {
        let (mut column, mut expected) = (device.upload(&xs).unwrap(), xs.clone());
        let addend = column.try_clone().unwrap();
        for factor in random::<Goldilocks>(1500, 2) {
            column = column.scale(factor).unwrap();
            column.add_assign(&addend).unwrap();
            expected.iter_mut().zip(&xs).for_each(|(y, x)| *y = *y * factor + x);
        }
        device.wait().unwrap();
        assert_eq!(column.to_vec().unwrap(), expected);
    }
}

#[test]
fn threads_share_a_device_and_a_column() {
    let xs = random::<Bn254Fr>(5000, 1);
    let shared = WIDE_SPLIT.upload(&xs).unwrap();
    std::thread::scope(|scope| {
        for seed in 0..6 {
            let (xs, shared) = (&xs, &shared);
            scope.spawn(move || {
                let ys = random::<Bn254Fr>(xs.len(), seed);
                let products: Vec<Bn254Fr> = xs.iter().zip(&ys).map(|(x, y)| x * y).collect();
                for _ in 0..15 {
                    assert_same(
                        &WIDE_SPLIT.upload(&ys).unwrap().mul(shared).unwrap().to_vec().unwrap(),
                        &products,
                        seed,
                    );
                }
            });
        }
    });
}

#[test]
fn the_async_twins_work_and_can_be_abandoned() {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let xs = random::<Bn254Fr>(3000, 1);
    let run = async {
        let device = Device::gpu_async().await?;
        let inverses = device.upload(&xs)?.inverse()?;
        let _ = Box::pin(inverses.to_vec_async())
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()));
        device.wait_async().await?;
        let mut read = inverses.to_vec_async().await?;
        assert!(read.iter().zip(&xs).all(|(inverse, x)| inverse * x == Bn254Fr::ONE));
        inverses.inverse()?.read_into_async(&mut read).await.map(|()| read)
    };
    assert_same(&pollster::block_on(sendable(run)).unwrap(), &xs, "twice inverted");
}

#[test]
fn mismatched_operands_are_refused_and_left_alone() {
    type Assign = fn(&mut Column<BabyBear>, &Column<BabyBear>) -> Result<()>;
    let xs = random::<BabyBear>(5, 1);
    for device in all_devices() {
        let mut column = device.upload(&xs).unwrap();
        let (short, foreign) =
            (device.upload(&xs[..3]).unwrap(), Device::cpu().upload(&xs).unwrap());
        let operations: [Assign; 6] = [
            Column::add_assign,
            Column::sub_assign,
            Column::mul_assign,
            Column::div_assign,
            |a, b| a.add(b).map(drop),
            |a, b| a.div(b).map(drop),
        ];
        for operation in operations {
            let error = operation(&mut column, &short).unwrap_err();
            assert!(
                matches!(error, Error::LengthMismatch { expected: 5, found: 3, .. })
                    && !error.is_device_fault()
            );
            assert!(matches!(operation(&mut column, &foreign), Err(Error::DeviceMismatch { .. })));
        }
        let mut four = [BabyBear::ONE; 4];
        assert!(matches!(
            column.read_into(&mut four),
            Err(Error::LengthMismatch { expected: 5, found: 4, .. })
        ));
        assert_eq!((column.to_vec().unwrap(), four), (xs.clone(), [BabyBear::ONE; 4]));
    }
}

#[test]
fn absurd_sizes_are_refused_and_the_device_goes_on() {
    for device in [Device::cpu(), Device::gpu().unwrap()] {
        for len in [usize::MAX, usize::MAX / 32 + 1, 1 << 40] {
            assert!(matches!(
                device.zeros::<Bn254Fr>(len),
                Err(Error::TooLarge { element_bytes: 32, .. })
            ));
        }
        assert_eq!(device.zeros::<u32>(3).unwrap().to_vec().unwrap(), [0; 3]);
    }
    // The host is left out, since a system may grant it memory that it does not have.
    let device = Device::gpu().unwrap();
    let error = device.zeros::<u32>(1 << 38).unwrap_err();
    assert!(
        matches!(error, Error::OutOfMemory { requested: 0x100_0000_0000, .. })
            && error.is_device_fault(),
        "{error}"
    );
    assert_eq!(device.zeros::<u32>(3).unwrap().to_vec().unwrap(), [0; 3]);
    assert!(matches!(
        WIDE_SPLIT.zeros::<[u32; 20_000]>(1),
        Err(Error::ExceedsBinding { bytes: 80_000, .. })
    ));
}

#[test]
fn the_memory_limit_counts_live_columns_and_not_the_pool() {
    for limit in [4 << 10, 4 << 20] {
        let device =
            Device::builder().memory_limit(limit).max_binding_size(64 << 10).gpu().unwrap();
        let xs = random::<BabyBear>(limit / 4 * 2 / 5, 1);
        let (mut a, b) = (device.upload(&xs).unwrap(), device.upload(&xs).unwrap());
        for error in [a.mul(&b).unwrap_err(), a.div_assign(&b).unwrap_err()] {
            assert!(
                matches!(error, Error::MemoryLimit { limit: found, .. } if found == limit as u64)
                    && error.is_device_fault()
            );
        }
        assert_same(&a.to_vec().unwrap(), &xs, "after a refusal");
        a.add_assign(&b).unwrap();
        drop(b);
        // Each size misses the pool, which must give way while earlier work is still queued.
        for len in (1..20).map(|shorter| xs.len() - 4 * shorter) {
            assert_same(&device.upload(&xs[..len]).unwrap().to_vec().unwrap(), &xs[..len], len);
        }
        assert_same(
            &a.to_vec().unwrap(),
            &xs.iter().map(Field::double).collect::<Vec<_>>(),
            "the sum",
        );

        drop(a);
        let all = (limit - (limit / 8).min(64 << 10)) / 4;
        assert!(device.zeros::<u32>(all + 1).is_err());
        assert_same(
            &device.upload(&words(all)).unwrap().to_vec().unwrap(),
            &words(all),
            "a full device",
        );
    }
}

#[test]
fn a_loop_runs_to_the_limit_and_is_refused_past_it() {
    fn check<F: PrimeField>(device: &Device, rounds: u32) {
        let (xs, ys) = (random::<F>(9, 1), random::<F>(9, 2));
        let (x, y) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
        let expected: Vec<F> =
            xs.iter().zip(&ys).map(|(&x, y)| x * y.pow(&[2 * u64::from(rounds)])).collect();
        assert_eq!(chain(&x, &y, rounds, 2).unwrap().to_vec().unwrap(), expected);
        assert!(matches!(chain(&x, &y, rounds + 1, 2), Err(Error::Kernel { .. })));
    }
    for device in [&*WIDE, &*PORTABLE] {
        check::<BabyBear>(device, 1 << 15);
        check::<Bn254Fr>(device, 1 << 15);
    }
}
