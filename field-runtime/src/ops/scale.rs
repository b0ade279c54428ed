//! Products with a factor that is on the device.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::Packet;
use gpu_field_templates::kernel::helper::Helper;
use gpu_field_templates::spec::Flavour;

use super::FieldTest;
use super::tasks::each;
use crate::data::{Job, Storage, spots};
use crate::field::{Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, FieldElement, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Scale;

parameters! {
    struct Parameters {
        packets: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: the values and results have the same buffers, which are padded to whole packets.
unsafe impl FieldKernel for Scale {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Scale.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Scale".to_owned()
    }
}

pub(super) fn scale_by<F: FieldElement>(values: &Column<F>, factor: &Storage) -> Result<Column<F>> {
    values.device().check_same(factor.device())?;
    let (field, values, mut results) = (F::description(), &values.storage, values.storage.like()?);
    let job = Job {
        name: "scale",
        inputs: &[values, factor],
        record: &|recorder, results| {
            record(recorder, &field, values, factor, &results[0]);
            Ok(())
        },
        host: &|inputs, results| {
            let factor = inputs[1].host()[0];
            each(inputs[0], &mut results[0], |x| F::host_mul(x, factor))
        },
        spot_check: Some(&|sampler, results| {
            sampler.before.take(factor, 0);
            for index in spots(values.len()) {
                sampler.before.take(values, index);
                sampler.after.take(&results[0], index);
            }
            Ok(Box::new(|before, after| {
                let [before, after] = [before, after].map(plain::elements::<F>);
                before[1..].iter().map(|&x| F::host_mul(x, before[0])).eq(after)
            }))
        }),
    };
    job.run(&FieldTest::basic(&field), &mut results).map(|()| Column::from_storage(results))
}

fn record(
    recorder: &mut Recorder,
    field: &Description,
    values: &Storage,
    factor: &Storage,
    results: &Storage,
) {
    for (from, to) in values.chunks().iter().zip(results.chunks()) {
        let packets = from.len.div_ceil(Packet::of(field.spec()).elements) as u32;
        recorder
            .dispatch(
                &ForField(field.clone(), Scale),
                &Parameters { packets },
                packets.div_ceil(WORKGROUP_SIZE),
            )
            .bind("results", &to.buffer)
            .bind("values", &from.buffer)
            .bind("factors", factor.locate(0).0)
            .work(work(field.spec(), from.len, 1));
    }
}
