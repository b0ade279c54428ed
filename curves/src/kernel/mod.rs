//! The kernels, as values that generate their WGSL.

mod formulas;
mod parameters;

use std::borrow::Cow;
use std::sync::Arc;

use gpu_field_compute::{self as compute, Checks, Kernel, Limits};
use gpu_field_runtime::algorithm::{Computable, Description, flavour, stored_words, work};
use gpu_field_runtime::{BigUint, Error, Result};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::stored::{stored_slot, stored_type};
use gpu_field_templates::kernel::{division, field, skeleton};
use gpu_field_templates::limb::{Builder, Shape, Signature};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::{Names, expand_aliases, print};

use self::formulas::Formulas;
pub(crate) use self::parameters::*;
use crate::Point;

/// The threads in a workgroup that adds points. Each holds many registers, so small ones fill a GPU more evenly.
pub(crate) const POINT_THREADS: u32 = 64;
/// The digits, or the counts, that each thread of the sort takes.
pub(crate) const SORT_THREAD_LEN: u32 = 8;

/// Those of the count of entries that one thread accumulates.
pub(crate) const MAX_SLICE_BITS: u32 = 7;

/// A curve as kernels see it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group(Arc<Facts>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Facts {
    field: Description,
    /// The *working form* of a coordinate, in which products are cheapest.
    working: FieldSpec,
    a: Vec<BigUint>,
    b: Vec<BigUint>,
}

impl Group {
    /// That of a point's type, with the working form that suits a flavour. It runs in either.
    pub fn of<C: Point>(flavour: Flavour) -> Self {
        let field = C::Coordinate::description();
        let [a, b] = C::__equation().map(|coefficient| field.integers(&stored_words(&coefficient)));
        Self(Arc::new(Facts { working: arith::working_form(field.spec(), flavour), field, a, b }))
    }

    pub(crate) fn point_bytes(&self) -> u64 {
        8 * self.0.working.words() as u64
    }

    /// Those of a coordinate's limbs.
    pub(crate) fn limb_bytes(&self, limits: &Limits) -> u64 {
        4 * (arith::limbs(&self.0.working.prime(), flavour(limits)) * self.0.working.dimension())
            as u64
    }

    /// Those of a sum that has denominators.
    pub(crate) fn sum_bytes(&self, limits: &Limits) -> u64 {
        4 * self.limb_bytes(limits)
    }

    /// A dispatch's work, if it does so many additions.
    pub(crate) fn work(&self, additions: u64) -> u64 {
        work(&self.0.working, 1, 14) * additions
    }

    fn module(&self, text: &'static str, flavour: Flavour) -> Result<String> {
        let (names, words) = (&Names::default(), self.0.working.words());
        let formulas = Formulas::new(&self.0, flavour);
        let render = |text| {
            skeleton(text, names)
                .with("WORDS_TYPE", stored_type(2 * words))
                .with("SUM_WORDS_TYPE", stored_type(4 * words))
                .with("MAX_SLICE_BITS", format_args!("{MAX_SLICE_BITS}u"))
                .with("LIMB_COUNT", formulas.limbs())
                .with("THREAD_COUNT", format_args!("{POINT_THREADS}u"))
                .render()
        };
        Ok([formulas.text()?, render(include_str!("../../wgsl/group.wgsl")), render(text)].concat())
    }
}

/// A kernel whose text needs only a flavour.
pub trait Module {
    /// Its text.
    fn module(&self, flavour: Flavour) -> Result<String>;
}

/// The MSM's kernels that add points.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Buckets(pub Group);

impl Module for Buckets {
    fn module(&self, flavour: Flavour) -> Result<String> {
        Ok(self.0.module(include_str!("../../wgsl/buckets.wgsl"), flavour)? + &division())
    }
}

/// The kernels of the operations on columns of points.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Columns(pub Group);

impl Module for Columns {
    fn module(&self, flavour: Flavour) -> Result<String> {
        let (Group(facts), names) = (&self.0, &Names::default());
        let inverses = field::text(&facts.working, flavour, names)?
            + &Formulas::new(facts, flavour).inverse_text(names)?;
        Ok(inverses + &self.0.module(include_str!("../../wgsl/columns.wgsl"), flavour)?)
    }
}

/// The kernel that turns scalars of a field into integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recode(pub Description);

impl Module for Recode {
    fn module(&self, flavour: Flavour) -> Result<String> {
        let (spec, names, mut b) = (self.0.spec(), &Names::default(), Builder::new(flavour));
        let field = arith::for_field(spec, flavour, names.prefix());
        let signature = Signature {
            name: "integer".to_owned(),
            summary: "The integer that these words store.".to_owned(),
            parameters: vec![stored_slot("words", spec.words())],
            result: Shape::Array,
        };
        b.function(signature, |b, words| {
            let (x, unit) =
                (field.load(b, &words[0]), field.constant(b, &spec.to_canonical(&BigUint::ONE)));
            let integer = field.mul(b, &x, &unit);
            field.store(b, &integer)
        });
        let kernel = skeleton(include_str!("../../wgsl/recode.wgsl"), names)
            .with("STORED_TYPE", stored_type(spec.words()))
            .with("WORD_COUNT", format_args!("{}u", spec.words()));
        Ok(kernel.with("FUNCTIONS", print(&b.finish().map_err(Error::from)?, ..)).render())
    }
}

/// The kernels that sort digits by bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sort;

impl Module for Sort {
    fn module(&self, _: Flavour) -> Result<String> {
        Ok(skeleton(include_str!("../../wgsl/sort.wgsl"), &Names::default())
            .with("MAX_SLICE_BITS", format_args!("{MAX_SLICE_BITS}u"))
            .with("THREAD_LEN", format_args!("{SORT_THREAD_LEN}u"))
            .render()
            + &division())
    }
}

macro_rules! kernels {
    ($($kernel:ident: $parameters:ident),*) => {$(
        impl Kernel for $kernel {
            type Parameters = $parameters;

            #[expect(unsafe_code, reason = "checks would slow the kernel")]
            // SAFETY: only this crate can make the parameters. It sizes each buffer from them, and the sort's
            // positions come from its own counts of the same digits.
            const CHECKS: Checks = unsafe { Checks::none() };

            fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
                Ok(expand_aliases(&self.module(flavour(limits))?).into())
            }
        }
    )*};
}

kernels!(Buckets: BucketParameters, Columns: ColumnParameters, Recode: RecodeParameters, Sort: SortParameters);
