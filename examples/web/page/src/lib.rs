//! What the page's worker calls.

#![cfg(target_family = "wasm")]

mod contest;
mod report;
mod subject;

use gpu_field::Device;
use gpu_field::fields::{BabyBear, Bls12_381Fr, Bn254Fr, Goldilocks, KoalaBear, Stark252};
use wasm_bindgen::prelude::*;

use crate::subject::Subject;

/// A field that the visitor chose.
#[wasm_bindgen]
pub struct Field(Subject);

#[wasm_bindgen]
impl Field {
    /// A ready-made field.
    pub fn named(name: &str) -> Result<Self, JsError> {
        Ok(Self(match name {
            "BabyBear" => Subject::typed::<BabyBear>()?,
            "KoalaBear" => Subject::typed::<KoalaBear>()?,
            "Goldilocks" => Subject::typed::<Goldilocks>()?,
            "Stark252" => Subject::typed::<Stark252>()?,
            "Bn254Fr" => Subject::typed::<Bn254Fr>()?,
            "Bls12_381Fr" => Subject::typed::<Bls12_381Fr>()?,
            _ => return Err(JsError::new(&format!("there is no field {name}"))),
        }))
    }

    /// The field of a modulus as the visitor typed it, or the message that the attribute would give.
    pub fn modulo(text: &str) -> Result<Self, JsError> {
        Ok(Self(Subject::dynamic(text.parse()?)))
    }

    /// Its arithmetic.
    pub fn wgsl(&self) -> String {
        self.0.field.wgsl()
    }
}

/// The browser's adapter, or the CPU back end.
#[wasm_bindgen]
pub struct Adapter(Device);

#[wasm_bindgen]
impl Adapter {
    /// Opens the best there is.
    pub async fn open() -> Result<Self, JsError> {
        Ok(Self(Device::new_async().await?))
    }

    /// Nothing, where the browser has no WebGPU.
    pub fn name(&self) -> Option<String> {
        self.0.info().is_gpu().then(|| self.0.info().to_string())
    }

    /// Whether it is a GPU, and not a program that stands in for one.
    pub fn is_hardware(&self) -> bool {
        self.0.info().is_gpu() && !self.0.info().is_software()
    }

    /// Runs both jobs on 2^`bits` elements, and posts its progress and results.
    pub async fn run(&self, field: &Field, bits: u32) -> Result<(), JsError> {
        Ok(contest::run(&self.0, &field.0, bits).await?)
    }
}
