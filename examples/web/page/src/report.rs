//! What the wasm tells the page while it runs.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./report.js")]
extern "C" {
    pub fn progress(done: u32, steps: u32, text: &str);
    pub fn heading(title: &str, note: Option<String>);
    pub fn bar(label: &str, milliseconds: f64);
    pub fn comparison(differing: usize, len: usize);
}
