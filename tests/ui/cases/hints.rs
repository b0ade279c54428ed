use gpu_field::fields::{BabyBear, BabyBear4};
use gpu_field::prelude::*;

fn mixed(x: Expr<BabyBear4>, y: Expr<BabyBear>) -> Expr<BabyBear4> {
    x * y
}

fn integers(fft: CircleFft, mut column: RnsColumn) {
    let _ = fft.forward(&mut column);
}

fn text(device: Device) {
    let _ = device.upload(&["7"]);
}

fn main() {}
