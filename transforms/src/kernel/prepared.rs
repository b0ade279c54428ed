//! Tables of twiddles in the larger form that makes products with them cheaper.

use gpu_field_templates::arith::{self, Arithmetic, Bound, Value};
use gpu_field_templates::kernel::skeleton;
use gpu_field_templates::kernel::stored::{stored_shape, stored_slot, stored_type};
use gpu_field_templates::limb::{self, Builder, Signature, Word};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::{self, Names};

/// The words in an entry, which are whole vectors. `None` if the field has no such form.
pub fn prepared_words(field: &dyn Arithmetic) -> Option<usize> {
    field.prepared().map(|bound| bound.limbs.len().next_multiple_of(4))
}

/// The value of an entry's words.
pub(super) fn load(b: &mut Builder, bound: &Bound, words: &[Word]) -> Value {
    let limbs = words.iter().zip(&bound.limbs).map(|(&word, range)| b.at_most(word, range.max));
    bound.value(&limbs.collect::<Vec<Word>>())
}

/// The module of `prepare.wgsl`.
pub(super) fn module(spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
    let names = Names::default();
    let field = &*arith::for_field(spec, flavour, names.prefix());
    let (Some(bound), Some(len)) = (field.prepared(), prepared_words(field)) else {
        return Err(limb::Error::Malformed("this field's twiddles have no prepared form"));
    };
    let signature = Signature {
        name: "prepare".to_owned(),
        summary: "The entry for a twiddle.".to_owned(),
        parameters: vec![stored_slot("twiddle", spec.words())],
        result: stored_shape(len),
    };
    let mut b = Builder::new(flavour);
    b.function(signature, |b, words| {
        let twiddle = field.load(b, &words[0]);
        let prepared = field.prepare(b, &twiddle);
        let mut entry = bound.limbs_of(b, &prepared);
        entry.resize(len, b.u32(0));
        entry
    });
    let text = skeleton(include_str!("../../wgsl/prepare.wgsl"), &names)
        .with("ELEMENT_TYPE", stored_type(spec.words()))
        .with("PREPARED_TYPE", stored_type(len))
        .with("FUNCTIONS", wgsl::print(&b.finish()?, ..));
    Ok(text.render())
}
