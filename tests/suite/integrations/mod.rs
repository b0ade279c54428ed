mod arkworks;
mod cubes;
mod encodings;
mod ff_traits;
mod groth16;
mod mimc;
mod plonky3;
mod stark;
mod wgpu;

use std::fmt::Debug;
use std::ops::{Add, Mul, Sub};

use gpu_field::prelude::*;

use crate::support::assert_same;

/// Each kind of operation on another library's field, against that library's arithmetic.
fn check_operations<F>(device: &Device, xs: &[F], inverse: fn(F) -> F)
where
    F: FieldElement + Debug + Add<Output = F> + Sub<Output = F> + Mul<Output = F>,
{
    let (ys, k): (Vec<F>, F) = (xs.iter().rev().copied().collect(), xs[0]);
    let (x, y) = (device.upload(xs).unwrap(), device.upload(&ys).unwrap());
    let check = |name: &str, found: gpu_field::Result<Column<F>>, expected: &dyn Fn(F, F) -> F| {
        let expected: Vec<F> = xs.iter().zip(&ys).map(|(&x, &y)| expected(x, y)).collect();
        let context = format_args!("{name} of {} on {device:?}", std::any::type_name::<F>());
        assert_same(&found.unwrap().to_vec().unwrap(), &expected, context);
    };
    check("mul", x.mul(&y), &|x, y| x * y);
    check("inverse", x.inverse(), &|x, _| inverse(x));
    check("map", device.map([&x, &y], |[x, y]| (x * y - x) * k + y), &|x, y| (x * y - x) * k + y);
    assert_eq!(x.sum().unwrap().read().ok(), xs.iter().copied().reduce(F::add));
}
