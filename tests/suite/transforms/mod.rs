//! Transforms. Each direction is held against an oracle, since a round trip hides paired faults.

mod batches;
mod circle;

mod incomplete;
mod plans;
mod quotient;
mod sizes;

use gpu_field::prelude::*;

use crate::support::{assert_same, ordered};

const ORDERS: [[Order; 2]; 4] = {
    use Order::*;
    [[Natural, BitReversed], [BitReversed, Natural], [Natural, Natural], [BitReversed, BitReversed]]
};

/// A polynomial on both sides of a transform, in natural order.
struct Pair<F> {
    coefficients: Vec<F>,
    evaluations: Vec<F>,
}

impl<F: PrimeField> Pair<F> {
    fn check(&self, device: &Device, ntt: &Ntt<F>, orders: [Order; 2]) {
        let ntt = ntt.clone().coefficients(orders[0]).evaluations(orders[1]);
        let (coefficients, evaluations) =
            (ordered(&self.coefficients, orders[0]), ordered(&self.evaluations, orders[1]));
        let mut column = device.upload(&coefficients).unwrap();
        ntt.forward(&mut column).unwrap();
        assert_same(
            &column.to_vec().unwrap(),
            &evaluations,
            format_args!("forward {ntt:?} on {device:?}"),
        );
        ntt.inverse(&mut column).unwrap();
        assert_same(
            &column.to_vec().unwrap(),
            &coefficients,
            format_args!("inverse {ntt:?} on {device:?}"),
        );
    }
}
