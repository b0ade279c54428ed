//! The dispatches of a low-degree extension. Its interpolation ascends and its evaluation descends, so their highest passes meet.

use gpu_field_compute::Recorder;
use gpu_field_runtime::algorithm::{Partition, Shape, Storage, reverse};
use gpu_field_runtime::{Device, Order, Result};
use num_bigint::BigUint;

use crate::description::{Coset, Direction, Domain, Transform};
use crate::dispatches::{Stages, Sweep};
use crate::kernel::{Scaling, Side};
use crate::passes::{Strips, Tuning};

/// A joint has the code of a pass for each coset, and one more.
const MAX_JOINED_BLOWUP_BITS: u32 = 2;
/// Wider fields gain less, and their passes already take a driver long to compile.
const MAX_JOINED_WORDS: usize = 2;
/// A shorter interpolation can be a single pass, and its joint would take longer to compile than it ever saves.
const MIN_JOINED_BITS: u32 = 13;

/// Two NTTs with natural coefficients, whose highest passes run as one.
#[derive(Clone, Copy)]
pub(crate) struct Joined<'a> {
    pub from: &'a Transform,
    pub to: &'a Transform,
    pub cosets: [&'a Coset; 2],
}

impl<'a> Joined<'a> {
    /// If that pays on this device, for an extension of this shape. Each of its columns must lie in one buffer.
    pub fn new(
        [from, to]: &'a [Transform; 2],
        device: &Device,
        shape: Shape,
        element_bytes: usize,
    ) -> Option<Self> {
        let (Domain::Coset(small), Domain::Coset(large)) = (&from.domain, &to.domain) else {
            return None;
        };
        let (recorder, spec) = (device.recorder().ok()?, from.field.spec());
        let partition = Partition::new(recorder.limits(), shape, element_bytes).ok()?;
        let strips = Strips::of(shape, element_bytes / (4 * spec.words()));
        let tuning = Tuning::new(spec, recorder.limits(), to.bits, strips);
        let pays = from.bits >= MIN_JOINED_BITS
            && to.bits - from.bits <= MAX_JOINED_BLOWUP_BITS
            && spec.words() <= MAX_JOINED_WORDS
            && tuning.fits_joint(tuning.split(from.bits, strips.row_len).last()?);
        (pays && partition.rows == shape.height).then_some(Self {
            from,
            to,
            cosets: [small, large],
        })
    }

    /// The storage has the rows of `to`, and starts with those of `from`. The others are not read.
    pub fn record(&self, recorder: &mut Recorder, storage: &Storage, shape: Shape) -> Result<()> {
        let (Self { from, to, cosets: [small, large] }, p) =
            (*self, self.from.field.spec().modulus());
        let shifted = |transform: &Transform, coset: &Coset, shift| Transform {
            domain: Domain::Coset(Coset { root: coset.root.clone(), shift }),
            evaluations: Order::BitReversed,
            ..transform.clone()
        };
        // One scaling serves both.
        let ratio = large.shift.modpow(&(p - 2u32), p) * &small.shift % p;
        let (first, second) = (shifted(from, small, ratio), shifted(to, large, BigUint::ONE));
        let mut ascent = Stages::new(recorder, &first, Direction::Inverse, storage, shape)?;
        let descent = Stages::new(recorder, &second, Direction::Forward, storage, shape)?;
        ascent.tuning = descent.tuning;
        let mut passes = ascent.passes();
        let highest = passes.pop().expect("there are stages");
        let scaling = ascent
            .tables
            .factors
            .as_ref()
            .map(|table| Scaling { side: Side::Input, digits: table.digits });

        if from.evaluations == Order::Natural {
            reverse::record(recorder, storage, shape, from.bits)?;
        }
        for (index, bits) in passes.iter().enumerate() {
            ascent.record_pass(recorder, bits, None, Sweep::of(index), None);
        }
        ascent.record_pass(recorder, &highest, scaling, Sweep::of(passes.len()), Some(&descent));
        for (index, bits) in passes.iter().enumerate().rev() {
            descent.record_pass(recorder, bits, None, Sweep::of(index), None);
        }
        if to.evaluations == Order::Natural {
            reverse::record(recorder, storage, shape, to.bits)?;
        }
        Ok(())
    }
}
