//! FRI's layers, against the same folds of a polynomial's coefficients.

use gpu_field::fields::BabyBear as F;
use gpu_field::hashes::{Blake3, FriLayer};
use gpu_field::prelude::*;
use gpu_field_oracles::baby_bear;

use super::devices;
use crate::support::{CPU, assert_refused, assert_same, ordered, random};

fn values(coefficients: &[F]) -> Vec<F> {
    ordered(&baby_bear(coefficients, F::ONE), Order::BitReversed)
}

#[test]
fn a_fold_combines_neighbouring_coefficients_and_a_shorter_polynomial() {
    let (long, beta) = (random::<F>(128, 1), random::<F>(1, 2)[0]);
    for (device, arity) in devices().into_iter().flat_map(|device| [(device, 2), (device, 16)]) {
        let short = random::<F>(long.len() / arity, 3);
        let horner = |(run, &top): (&[F], &F)| run.iter().rfold(top, |sum, &x| sum * beta + x);
        let folded: Vec<F> = long.chunks(arity).zip(&short).map(horner).collect();

        let [column, joining] = [&long, &short].map(|xs| device.upload(&values(xs)).unwrap());
        let layer = FriLayer::commit(&Blake3, column, arity).unwrap();
        let found = layer.fold(beta, Some(&joining)).unwrap().to_vec().unwrap();
        assert_same(&found, &values(&folded), format_args!("{arity} on {device:?}"));
    }
}

#[test]
fn a_querys_answers_lead_to_the_root() {
    let (values, index) = (random::<F>(64, 1), 37);
    for device in devices() {
        let layer = FriLayer::commit(&Blake3, device.upload(&values).unwrap(), 4).unwrap();
        let answers = layer.query(&[index], 0).unwrap();
        let (mut leaf, path) = device.read(&(&answers.siblings, &answers.paths)).unwrap();
        leaf.insert(index % 4, values[index]);
        let climb = |node, (level, sibling)| match (index / 4) >> level & 1 {
            0 => Blake3.hash_node([node, sibling]),
            _ => Blake3.hash_node([sibling, node]),
        };
        let root = path.into_iter().enumerate().fold(Blake3.hash_row(&leaf), climb);
        assert_eq!(layer.tree().root().unwrap().read(), Ok(root));
    }
}

#[test]
fn wrong_lengths_arities_and_indices() {
    let commit = |len, arity| FriLayer::commit(&Blake3, CPU.zeros::<F>(len).unwrap(), arity);
    assert_refused(commit(12, 2), "a layer's length");
    assert_refused(commit(8, 3), "an arity");
    assert_refused(commit(8, 1), "an arity of 1");
    assert_refused(commit(8, 16), "16");
    let layer = commit(8, 2).unwrap();
    assert_refused(layer.query(&[8], 0), "8");
    assert_refused(layer.fold(F::ONE, Some(&CPU.zeros(8).unwrap())), "expected 4, found 8");
}
