//! `p3_batch_stark`'s proofs.

use gpu_field::{Device, Layout};
use gpu_field_plonky3::{Error, Instance};
use p3_batch_stark::{ProverData, StarkInstance, prove_batch, verify_batch};
use p3_field::PrimeCharacteristicRing;
use p3_matrix::dense::RowMajorMatrix;

use crate::airs::{Chip, Steps};
use crate::configs::baby_bear::{Config, F, config, prover};
use crate::configs::{PLAIN, RICH, Settings};
use crate::{CPU, WIDE, assert_refused, bytes, devices, serially};

#[derive(Default)]
struct Batch {
    airs: Vec<Chip>,
    traces: Vec<RowMajorMatrix<F>>,
    public_values: Vec<Vec<F>>,
}

impl Batch {
    fn with_steps(mut self, air: Steps) -> Self {
        let (trace, public_values) = air.witness();
        self.airs.push(Chip::Steps(air));
        self.traces.push(trace);
        self.public_values.push(public_values.into());
        self
    }

    fn with_lookups(mut self, height: usize, table_height: usize) -> Self {
        self.airs.extend([Chip::Reader, Chip::Squares { height: table_height }]);
        self.traces.extend(Chip::lookups(height, table_height));
        self.public_values.extend([Vec::new(), Vec::new()]);
        self
    }

    fn instances(&self) -> Vec<StarkInstance<'_, Config, Chip>> {
        (0..self.airs.len())
            .map(|index| StarkInstance {
                air: &self.airs[index],
                trace: &self.traces[index],
                public_values: self.public_values[index].clone(),
            })
            .collect()
    }

    fn data(&self, settings: Settings) -> ProverData<Config> {
        ProverData::from_instances(&config(settings), &self.instances()).unwrap()
    }

    fn check(&self, settings: Settings, devices: &[&Device]) {
        let (data, expected) = (
            self.data(settings),
            serially(|| {
                bytes(
                    &prove_batch(&config(settings), &self.instances(), &self.data(settings))
                        .unwrap(),
                )
            }),
        );
        for device in devices {
            let prover = prover(device, settings);
            let proof = prover.prove_batch(&self.instances(), &data.common).unwrap();
            verify_batch(&config(settings), &self.airs, &proof, &self.public_values, &data.common)
                .unwrap();
            let upload = |trace: &RowMajorMatrix<F>| {
                device.upload_matrix(&trace.values, trace.width, Layout::RowMajor).unwrap()
            };
            let resident: Vec<_> = self.traces.iter().map(upload).collect();
            let instances = (0..self.airs.len()).map(|index| Instance {
                air: &self.airs[index],
                trace: (&resident[index]).into(),
                public_values: &self.public_values[index],
            });
            let again = prover
                .prove_batch_with_preprocessed(
                    instances,
                    &data.common,
                    prover.preprocess(&self.airs).unwrap().as_ref(),
                )
                .unwrap();
            assert!(
                bytes(&proof) == expected && bytes(&again) == expected,
                "{settings:?} on {}",
                device.info()
            );
        }
    }
}

fn steps(height: usize, degree: u64, has_extras: bool) -> Steps {
    Steps { height, degree, has_extras }
}

#[test]
fn lookups_on_a_gpu() {
    Batch::default().with_lookups(16, 4).check(RICH, &devices(&[&WIDE]));
}

#[test]
fn airs_of_every_height_with_and_without_lookups() {
    let mixed = Batch::default()
        .with_steps(steps(8, 5, true))
        .with_lookups(4, 32)
        .with_steps(steps(1, 2, false))
        .with_steps(steps(32, 3, true));
    mixed.check(Settings { max_log_arity: 3, ..RICH }, &devices(&[]));
    let plain = Batch::default().with_steps(steps(4, 1, false)).with_steps(steps(16, 4, false));
    plain.check(Settings { log_blowup: 2, log_final_poly_len: 1, ..PLAIN }, &devices(&[]));
}

#[test]
fn a_false_batch_says_what_is_wrong() {
    let (new, prover) = (
        || Batch::default().with_steps(steps(4, 2, false)).with_lookups(8, 4),
        prover(&CPU, PLAIN),
    );
    let data = new().data(PLAIN);
    let changed = |instance: usize, cell: usize| {
        let mut batch = new();
        batch.traces[instance].values[cell] += F::TWO;
        prover.prove_batch(&batch.instances(), &data.common).err()
    };
    assert!(matches!(
        changed(0, 4),
        Some(Error::BrokenConstraint { instance: Some(0), row: 1, constraint: 1 })
    ));
    assert!(matches!(
        changed(1, 4 * 5 + 3),
        Some(Error::BrokenConstraint { instance: Some(1), row: 5, constraint: 0 })
    ));
    assert!(matches!(changed(2, 1), Some(Error::UnbalancedLookups)));
    assert_refused(
        prover.prove_batch(&new().instances()[1..], &data.common),
        "2 instances, and the common data is for 3",
    );
    let mut swapped = new();
    swapped.airs.swap(1, 2);
    swapped.traces.swap(1, 2);
    assert_refused(
        prover.prove_batch(&swapped.instances(), &data.common),
        "give the instances in that data's order",
    );
    let foreign = crate::configs::baby_bear::prover(&CPU, RICH).preprocess(&new().airs).unwrap();
    assert_refused(
        prover.prove_batch_with_preprocessed(&new().instances(), &data.common, foreign.as_ref()),
        "another prover committed",
    );
    let other = Batch::default().with_steps(steps(4, 2, false)).with_lookups(8, 8);
    assert_refused(
        prover.prove_batch(&other.instances(), &data.common),
        "other preprocessed columns",
    );
}
