//! The library's tests in a browser. Each export whose name starts with `with_` or `without_` is a test
//! for a browser with or without WebGPU, and runs in a worker of its own.

#![cfg(target_family = "wasm")]
#![expect(missing_docs, reason = "the exports are tests")]

#[path = "../../suite/conformance/columns.rs"]
mod columns;
mod devices;
#[path = "../../suite/conformance/host.rs"]
mod host;
mod kernels;
#[path = "../../suite/conformance/operands.rs"]
mod operands;
#[expect(dead_code, reason = "the other suite uses the rest")]
#[path = "../../suite/support/values.rs"]
mod support;

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;
use gpu_field_templates::kernel::elementwise::explained_module;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn fail(message: &str);
}

#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
}

/// What `gpu-field-wgsl --batch` prints.
#[wasm_bindgen]
pub fn batch_text(modulus: &str) -> Result<String, JsError> {
    Ok(explained_module(&FieldSpec::new(modulus.parse()?), Flavour::Portable, &Default::default())?)
}

/// One whose columns span several buffers.
async fn gpu() -> Device {
    Device::builder().max_binding_size(support::SMALL_BINDING).gpu_async().await.unwrap()
}

async fn conformance<F: PrimeField + NoUninit + Zeroable + CheckedBitPattern>() {
    host::check::<F>();
    columns::check::<F>(&[&Device::cpu(), &gpu().await]).await;
}

#[wasm_bindgen]
pub async fn with_conformance_of_baby_bear() {
    conformance::<BabyBear>().await;
}

#[wasm_bindgen]
pub async fn with_conformance_of_goldilocks() {
    conformance::<Goldilocks>().await;
}

#[wasm_bindgen]
pub async fn with_conformance_of_bn254_fr() {
    conformance::<Bn254Fr>().await;
}
