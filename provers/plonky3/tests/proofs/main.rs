//! Whole proofs, against the stock provers' on one thread, whose grinding then gives the least witness too.

mod airs;
mod batch;
mod configs;
mod single;

use std::sync::LazyLock;

use gpu_field::Device;
use serde::Serialize;

static CPU: LazyLock<Device> = LazyLock::new(Device::cpu);
static WIDE: LazyLock<Device> = LazyLock::new(|| {
    Device::gpu().expect("the tests need an adapter; tests/run.sh installs a software one")
});
static PORTABLE_SPLIT: LazyLock<Device> =
    LazyLock::new(|| Device::builder().portable(true).max_binding_size(1 << 16).gpu().unwrap());

/// A software adapter compiles slowly, so each of its further shapes is left to `tests/thorough.sh`.
fn devices(sample: &[&'static Device]) -> Vec<&'static Device> {
    if std::env::var_os("GPU_FIELD_THOROUGH").is_some() {
        vec![&CPU, &WIDE, &PORTABLE_SPLIT]
    } else {
        [&[&*CPU], sample].concat()
    }
}

fn bytes(proof: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(proof).unwrap()
}

fn serially<T: Send>(prove: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(64 << 20)
        .build()
        .unwrap()
        .install(prove)
}

#[track_caller]
fn assert_refused<T>(outcome: gpu_field_plonky3::Result<T>, words: &str) {
    let message = outcome.err().map(|error| error.to_string());
    assert!(
        message.as_ref().is_some_and(|message| message.contains(words)),
        "{words}: {message:?}"
    );
}
