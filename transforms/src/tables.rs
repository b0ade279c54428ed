//! Tables of powers, built on the device from a few seeds.

use crate::kernel::{Digits, TableKind, prepared_words};
use gpu_field_compute::{Buffer, Limits, Recorder, parameters};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::spec::{Flavour, StoredForm};
use num_bigint::BigUint;

use crate::description::Direction;
use gpu_field_runtime::algorithm::per_binding;
use gpu_field_runtime::algorithm::{Description, FieldKernel, ForField, flavour, work};
use gpu_field_runtime::{Error, Order, Result};

/// An index of up to this many bits has a table entry of its own, and costs one product.
const MAX_SINGLE_DIGIT_BITS: u32 = 12;

/// base^(e * 2^`squarings`) / 2^`halvings` for each index, where e is the index in `order`.
/// It is also the table's key in the cache.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Powers {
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
pub(crate) fn digits(limits: &Limits, field: &Description, index_bits: u32) -> Result<Digits> {
    let element_bytes = 4 * field.spec().words();
    let capacity = per_binding(limits, "an element", element_bytes)?;
    let fewest = if index_bits <= MAX_SINGLE_DIGIT_BITS { 1 } else { 2 };
    let mut shapes = (fewest..=index_bits.max(1))
        .map(|count| Digits { count, bits: index_bits.div_ceil(count) });
    shapes.find(|digits| (digits.count as usize) << digits.bits <= capacity).ok_or_else(|| {
        let bytes = 2 * u64::from(index_bits) * element_bytes as u64;
        Error::ExceedsBinding {
            what: "a table of powers",
            bytes,
            binding_bytes: limits.binding_bytes,
        }
    })
}

/// A table that is yet to be built.
pub(crate) struct Table<'a> {
    pub field: &'a Description,
    pub len: u32,
    /// In each entry.
    pub words: usize,
}

impl Table<'_> {
    /// Records a kernel that writes the `entries`, a thread for each, and may read one more buffer.
    pub fn fill<K: FieldKernel>(
        self,
        recorder: &mut Recorder,
        kernel: K,
        parameters: &K::Parameters,
        source: Option<(&'static str, Buffer)>,
    ) -> Result<Buffer> {
        let Self { field, len, words } = self;
        let _span = tracing::debug_span!("table", len).entered();
        let entries = recorder.gpu().allocate(4 * words as u64 * u64::from(len))?;
        let dispatch = recorder.dispatch(
            &ForField(field.clone(), kernel),
            parameters,
            len.div_ceil(WORKGROUP_SIZE),
        );
        dispatch.bind("entries", &entries).work(work(
            field.spec(),
            len as usize,
            len.ilog2().into(),
        ));
        if let Some((name, buffer)) = source {
            dispatch.bind(name, &buffer);
        }
        Ok(entries)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PowersTable;

#[derive(Clone, PartialEq, Eq, Hash)]
struct PreparedTable;

parameters! {
    struct PowersParameters {
        len: u32,
        bits: u32,
    }
}

parameters! {
    struct PreparedParameters {
        len: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: the table has `len` entries, and each digit has its seeds.
unsafe impl FieldKernel for PowersTable {
    type Parameters = PowersParameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(TableKind::Powers.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Table".to_owned()
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: both tables have at least `len` entries.
unsafe impl FieldKernel for PreparedTable {
    type Parameters = PreparedParameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(TableKind::Prepared.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Table".to_owned()
    }
}

impl Powers {
    pub fn table(&self, recorder: &mut Recorder) -> Result<Buffer> {
        recorder.table(self, |recorder| {
            let (field, Digits { count, bits }) = (&self.field, self.digits);
            let seeds: Vec<u32> = self
                .seeds(flavour(recorder.limits()))
                .iter()
                .flat_map(|seed| field.words(seed))
                .collect();
            let (len, seeds) = (count << bits, recorder.gpu().upload(&seeds)?);
            Table { field, len, words: field.spec().words() }.fill(
                recorder,
                PowersTable,
                &PowersParameters { len, bits },
                Some(("seeds", seeds)),
            )
        })
    }

    /// The first `len` entries of `twiddles`, which is this table, in their prepared form, if the field has one.
    pub fn prepared(
        &self,
        recorder: &mut Recorder,
        twiddles: &Buffer,
        len: u32,
    ) -> Result<Option<Buffer>> {
        let field = &self.field;
        let build = |recorder: &mut Recorder| {
            let words =
                prepared_words(&*arith::for_field(field.spec(), flavour(recorder.limits()), ""))
                    .unwrap_or_default();
            Table { field, len, words }.fill(
                recorder,
                PreparedTable,
                &PreparedParameters { len },
                Some(("twiddles", twiddles.clone())),
            )
        };
        let has_limbs = matches!(field.spec().form(), StoredForm::Montgomery64 { .. });
        has_limbs.then(|| recorder.table(&(self.clone(), len), build)).transpose()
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
