//! The kernel by which benchmarks measure multiplication apart from memory.

use super::skeleton;
use super::stored::{stored_shape, stored_slot, stored_type};
use crate::arith::{self, Value};
use crate::limb::{self, Builder, Shape, Signature, Slot};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names};

/// The module of `chain.wgsl`, with so many products written out in each round of its loop.
pub fn module(spec: &FieldSpec, flavour: Flavour, products: u32) -> Result<String, limb::Error> {
    let (names, words, mut b) = (&Names::default(), spec.words(), Builder::new(flavour));
    let field = arith::for_field(spec, flavour, names.prefix());
    let resting = field.resting();
    let state = Slot::new("x", Shape::Array, resting.limbs.clone());
    let signature = |name: &str, summary: &str, parameters, result| Signature {
        name: name.to_owned(),
        summary: summary.to_owned(),
        parameters,
        result,
    };
    let settled = |b: &mut Builder, x: &Value| {
        let x = field.settle(b, x);
        resting.limbs_of(b, &x)
    };

    let start = signature("start", "The limbs of x.", vec![stored_slot("x", words)], Shape::Array);
    b.function(start, |b, operands| {
        let x = field.load(b, &operands[0]);
        settled(b, &x)
    });
    // y stays fully reduced, which keeps the products in the loop small.
    let operands = vec![state.clone(), stored_slot("y", words)];
    b.function(signature("advance", "One round.", operands, Shape::Array), |b, operands| {
        let y = field.load(b, &operands[1]);
        let x = (0..products).fold(resting.value(&operands[0]), |x, _| field.mul(b, &x, &y));
        settled(b, &x)
    });
    let finish = signature("finish", "The words that store x.", vec![state], stored_shape(words));
    b.function(finish, |b, operands| field.store(b, &resting.value(&operands[0])));

    let entry = skeleton(include_str!("../../wgsl/chain.wgsl"), names)
        .with("STORED_TYPE", stored_type(words));
    Ok(wgsl::print(&b.finish()?, ..) + &entry.render())
}
