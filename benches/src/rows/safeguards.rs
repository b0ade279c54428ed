//! Resident rows beside a device that has no self-tests, counts no passes and slices nothing.

use gpu_field::__private::{Safeguards, with_safeguards};
use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::{Column, Device, Ntt, Order};

use super::Row;
use crate::data::{BenchField, check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

type Operation<F> = fn(&mut Column<F>, &Column<F>) -> gpu_field::Result<()>;

pub fn rows() -> Vec<Row> {
    vec![
        row::<BabyBear>("mul/babybear", 24, Column::mul_assign),
        row::<Bn254Fr>("mul/bn254-fr", 24, Column::mul_assign),
        row::<BabyBear>("ntt/babybear", 20, transform),
        row::<BabyBear>("ntt/babybear", 24, transform),
        row::<Bn254Fr>("ntt/bn254-fr", 24, transform),
    ]
}

fn transform<F: BenchField>(column: &mut Column<F>, _: &Column<F>) -> gpu_field::Result<()> {
    Ntt::new(column.len())?.evaluations(Order::BitReversed).forward(column)
}

fn row<F: BenchField>(name: &str, bits: u32, operation: Operation<F>) -> Row {
    Row::new(format!("safeguards/{name}/2^{bits}"), move |bench| {
        let xs = random::<F>(1 << bits, 1);
        let once = |device: &Device| -> Result<_> {
            let (mut column, other) = (device.upload(&xs)?, device.upload(&xs)?);
            operation(&mut column, &other)?;
            Ok([column, other])
        };
        let expected = once(&Device::cpu())?[0].to_vec()?;
        let seconds = |safeguards| {
            let device = with_safeguards(bench.builder.clone(), safeguards).gpu()?;
            let [mut column, other] = once(&device)?;
            check("gpu-field", &column.to_vec()?, &expected)?;
            timing::seconds(&device, || operation(&mut column, &other))
        };
        let peers =
            vec![Peer::Measured { name: "no safeguards", cost: seconds(Safeguards::None)? }];
        Ok(Report { unit: Unit::Time, cost: seconds(Safeguards::All)?, peers })
    })
}
