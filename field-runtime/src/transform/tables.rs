//! Tables of powers, built on the device from a few seeds.

use std::borrow::Cow;
use std::sync::Arc;

use gpu_field_templates::arith;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::transform::{Digits, Filler, prepared_words};
use gpu_field_templates::spec::{Flavour, StoredForm};
use num_bigint::BigUint;

use super::Direction;
use crate::data::per_binding;
use crate::field::Description;
use crate::gpu::{Buffer, Gpu, Launch, Script, Shader, Span, Step};
use crate::{Error, Order, Result};

/// An index of up to this many bits has a table entry of its own, and costs one product.
const MAX_SINGLE_DIGIT_BITS: u32 = 12;

/// base^(e * 2^`squarings`) / 2^`halvings` for each index, where e is the index in `order`.
/// It is also the table's key in the cache.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Powers {
    pub field: Description,
    pub base: BigUint,
    /// For the inverse direction, the base is inverted.
    pub direction: Direction,
    pub squarings: u32,
    pub halvings: u32,
    pub index_bits: u32,
    pub order: Order,
    pub digits: Digits,
}

/// The fewest digits for an index whose table stays small and fits a binding.
pub(super) fn digits(gpu: &Gpu, field: &Description, index_bits: u32) -> Result<Digits> {
    let element_bytes = 4 * field.spec().words();
    let capacity = per_binding(gpu, "an element", element_bytes)?;
    let fewest = if index_bits <= MAX_SINGLE_DIGIT_BITS { 1 } else { 2 };
    let mut shapes = (fewest..=index_bits.max(1))
        .map(|count| Digits { count, bits: index_bits.div_ceil(count) });
    shapes.find(|digits| (digits.count as usize) << digits.bits <= capacity).ok_or_else(|| {
        let bytes = 2 * u64::from(index_bits) * element_bytes as u64;
        Error::ExceedsBinding {
            what: "a table of powers",
            bytes,
            binding_bytes: gpu.limits().binding_bytes,
        }
    })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct TableShader(Description, Filler);

impl Shader for TableShader {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.1.module(self.0.spec(), flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        "Table".to_owned()
    }
}

/// Queues the building of a table of `len` entries.
pub(super) fn fill(
    gpu: &Gpu,
    field: &Description,
    filler: Filler,
    len: u32,
    parameters: Vec<u32>,
    seeds: Option<&Buffer>,
) -> Result<Buffer> {
    let _span = tracing::debug_span!("table", ?filler, len).entered();
    let words = match filler {
        Filler::Prepared => {
            prepared_words(&*arith::for_field(field.spec(), gpu.limits().flavour, ""))
                .unwrap_or_default()
        }
        _ => field.spec().words(),
    };
    let table = gpu.allocate(&[4 * words as u64 * u64::from(len)])?.remove(0);
    let step = Step {
        parameters,
        writes: vec![&table],
        reads: seeds.into_iter().collect(),
        workgroups: len.div_ceil(WORKGROUP_SIZE),
        work: Launch::work(field.spec(), len as usize, len.ilog2().into()),
    };
    let mut script = Script::new(gpu);
    script.push(&TableShader(field.clone(), filler), step)?;
    script.run().map(|()| table)
}

impl Powers {
    pub fn table(&self, gpu: &Gpu) -> Result<Arc<Buffer>> {
        gpu.table(self, || self.build(gpu))
    }

    /// The table's first `len` entries in their prepared form, if the field has one.
    pub fn prepared(&self, gpu: &Gpu, len: u32) -> Result<Option<Arc<Buffer>>> {
        let build =
            || fill(gpu, &self.field, Filler::Prepared, len, vec![len], Some(&*self.table(gpu)?));
        let has_limbs = matches!(self.field.spec().form(), StoredForm::Montgomery64 { .. });
        has_limbs.then(|| gpu.table(&(self.clone(), len), build)).transpose()
    }

    fn build(&self, gpu: &Gpu) -> Result<Buffer> {
        let (spec, Digits { count, bits }) = (self.field.spec(), self.digits);
        let seeds: Vec<u32> = self
            .seeds(gpu.limits().flavour)
            .iter()
            .flat_map(|seed| spec.split(&spec.to_stored(seed)))
            .collect();
        let (len, seed_bytes) = (count << bits, size_of_val(&seeds[..]) as u64);
        let buffer = gpu.allocate(&[seed_bytes])?.remove(0);
        gpu.write(
            bytemuck::cast_slice(&seeds),
            &[Span { buffer: &buffer, offset: 0, len: seed_bytes }],
        )?;
        fill(gpu, &self.field, Filler::Powers, len, vec![len, bits], Some(&buffer))
    }

    /// For each digit, the entry for 0 and then the multiplier of each bit.
    fn seeds(&self, flavour: Flavour) -> Vec<BigUint> {
        let (spec, p) = (self.field.spec(), self.field.spec().modulus());
        let inverse = |x: &BigUint| x.modpow(&(p - 2u32), p);
        let base = if self.direction == Direction::Inverse {
            inverse(&self.base)
        } else {
            self.base.clone()
        };
        let squares = std::iter::successors(Some(base), |x| Some(x * x % p));
        let mut multipliers: Vec<BigUint> =
            squares.skip(self.squarings as usize).take(self.index_bits as usize).collect();
        if self.order == Order::BitReversed {
            multipliers.reverse();
        }
        let mut multipliers = multipliers.into_iter().chain(std::iter::repeat(BigUint::ONE));

        let prescale = arith::for_field(spec, flavour, "").prescale();
        let mut seeds = Vec::new();
        for digit in 0..self.digits.count {
            let scale =
                if digit == 0 { inverse(&(BigUint::ONE << self.halvings)) } else { BigUint::ONE };
            seeds.push(scale * &prescale % p);
            seeds.extend(multipliers.by_ref().take(self.digits.bits as usize));
        }
        seeds
    }
}
