//! Lists the adapters, tests each one, and prints what a bug report needs.

use std::process::ExitCode;
use std::time::Instant;

use gpu_field::Result;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;

const LEN: usize = 1 << 12;
const VARIABLES: [&str; 5] = [
    "GPU_FIELD_DEVICE",
    "WGPU_BACKEND",
    "VK_DRIVER_FILES",
    "VK_ICD_FILENAMES",
    "VK_INSTANCE_LAYERS",
];

const ADVICE: &str = "\
There is no adapter, so `Device::new()` gives the CPU back end. To get one:
  Linux    Install your card's Vulkan driver and the loader. On Debian and Ubuntu those are `libvulkan1`
           and either `mesa-vulkan-drivers` (AMD, Intel, and a software adapter) or NVIDIA's driver.
           A container also needs the card passed in, with its graphics libraries.
  Windows  Install your card's driver from its maker.
  macOS    Metal is built in, but a virtual machine may lack it.";

/// Each operation runs its self-test first, and `verify` then holds its result against the CPU's.
fn field<F: PrimeField>(device: &Device) -> Result<()> {
    let mut column = device.powers::<F>(F::GENERATOR, LEN)?.inverse()?;
    let ntt = Ntt::new(LEN)?.evaluations(Order::BitReversed);
    ntt.forward(&mut column)?;
    ntt.inverse(&mut column)?;
    column.mul(&column)?.running_product()?.sum()?.read().map(drop)
}

fn rns(device: &Device) -> Result<()> {
    let integers: Vec<BigInt> = (0..100).map(|power| BigInt::from(-3).pow(power)).collect();
    let column = device.upload_rns(&RnsBasis::for_bits(400)?, &integers)?;
    column.mul(&column)?.sum()?.to_bigints().map(drop)
}

/// Whether every test passed, in the flavour that the device opened with.
fn examine(device: &Device) -> bool {
    type Test = fn(&Device) -> Result<()>;
    let tests: [(&str, Test); 4] = [
        ("BabyBear", field::<BabyBear>),
        ("Goldilocks", field::<Goldilocks>),
        ("BN254 Fr", field::<Bn254Fr>),
        ("RNS", rns),
    ];
    println!("  The {} flavour", if device.info().is_portable() { "portable" } else { "wide" });
    let outcomes = tests.map(|(name, test)| {
        let start = Instant::now();
        match test(device) {
            Ok(()) => println!("    {name:<12}passed in {:.1?}", start.elapsed()),
            Err(error) => {
                println!("    {name:<12}FAILED: {error}");
                return false;
            }
        }
        true
    });
    if let Some(error) = device.demotion() {
        println!("    FAILED, and went on in the portable flavour: {error}");
    }
    !outcomes.contains(&false) && device.demotion().is_none()
}

fn main() -> Result<ExitCode> {
    println!(
        "gpu-field {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::ARCH,
        std::env::consts::OS
    );
    for name in VARIABLES {
        std::env::var_os(name).inspect(|value| println!("{name}={}", value.display()));
    }
    let (adapters, mut is_sound) = (Device::adapters()?, true);
    if adapters.is_empty() {
        println!("\n{ADVICE}");
        return Ok(ExitCode::FAILURE);
    }
    for (index, info) in adapters.iter().enumerate() {
        println!("\nAdapter {index}: {info}\n  Driver: {}", info.driver().unwrap_or("unknown"));
        info.limits().for_each(|(name, value)| println!("  {name} = {value}"));
        for portable in
            [false, true].into_iter().filter(|&portable| portable || !info.is_portable())
        {
            let opened =
                Device::builder().adapter_index(index).portable(portable).verify(true).gpu();
            is_sound &= opened
                .inspect_err(|error| println!("  REFUSED: {error}"))
                .is_ok_and(|device| examine(&device));
        }
    }
    println!(
        "\n{}",
        if is_sound { "Every test passed." } else { "Please put all of this in a bug report." }
    );
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
