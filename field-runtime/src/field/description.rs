//! A field without its Rust type, as the GPU's plans take it.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::kernel::field;
use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::{Binomial, FieldSpec, Flavour};
use gpu_field_templates::wgsl::Names;
use num_bigint::BigUint;

use crate::{Error, Result};

/// The batch modules that the macro generated and validated.
#[derive(Clone, Copy, Debug)]
pub struct Embedded {
    /// The stem of their names.
    pub name: &'static str,
    /// In the wide flavour.
    pub wide: &'static str,
    /// In the portable flavour.
    pub portable: &'static str,
    /// The length of the arithmetic that `portable` starts with.
    pub arithmetic_len: usize,
}

#[derive(Clone, Debug)]
struct Facts {
    spec: FieldSpec,
    /// The spec's, since every dispatch looks its kernel up by this.
    hash: u64,
    roots: Roots,
    wgsl_name: &'static str,
    embedded: Option<Embedded>,
    /// An error for an extension by a reducible binomial, or another library's field that has no kernels.
    validity: Result<()>,
    /// An error if another library's root of unity has the wrong order.
    root_validity: Result<()>,
}

impl Facts {
    fn of_prime(spec: FieldSpec, roots: Roots) -> Self {
        let Roots { root_of_unity, two_adicity, .. } = &roots;
        let root_validity = match has_order(spec.modulus(), root_of_unity, *two_adicity) {
            true => Ok(()),
            false => {
                Err(Error::BadFieldRoot { root: root_of_unity.clone(), two_adicity: *two_adicity })
            }
        };
        Self {
            hash: hash(&spec),
            spec,
            roots,
            wgsl_name: "Felt",
            embedded: None,
            validity: Ok(()),
            root_validity,
        }
    }
}

fn hash(spec: &FieldSpec) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(spec)
}

/// Whether `root` has the order 2^`bits`.
fn has_order(p: &BigUint, root: &BigUint, bits: u32) -> bool {
    bits.checked_sub(1)
        .map_or(*root == BigUint::ONE, |half| root.modpow(&(BigUint::ONE << half), p) == p - 1u32)
}

/// A cheap handle. Two are equal if their specs are, since they can then share every kernel.
#[derive(Clone, Debug)]
pub struct Description(Arc<Facts>);

impl Description {
    /// A prime field that no macro saw. Its shaders are rendered when they are first needed.
    pub(crate) fn new(spec: FieldSpec, roots: Roots) -> Self {
        Self(Arc::new(Facts::of_prime(spec, roots)))
    }

    pub(super) fn with_embedded(spec: FieldSpec, roots: Roots, embedded: Embedded) -> Self {
        let (wgsl_name, embedded) = (embedded.name, Some(embedded));
        Self(Arc::new(Facts { wgsl_name, embedded, ..Facts::of_prime(spec, roots) }))
    }

    pub(crate) fn extended(
        &self,
        step: Binomial,
        wgsl_name: &'static str,
        validity: Result<()>,
    ) -> Self {
        let spec = self.spec().extended(step);
        Self(Arc::new(Facts {
            hash: hash(&spec),
            spec,
            wgsl_name,
            embedded: None,
            validity,
            ..Facts::clone(&self.0)
        }))
    }

    /// Stands in for a field that has no kernels, and fails every check.
    pub(crate) fn refused(error: Error) -> Self {
        let p = BigUint::from(3u32);
        let roots = Roots::new(&p);
        Self(Arc::new(Facts { validity: Err(error), ..Facts::of_prime(FieldSpec::new(p), roots) }))
    }

    /// An error unless it is a field whose roots of unity have the orders that it claims.
    pub fn check_roots(&self) -> Result<()> {
        self.check().and(self.0.root_validity.clone())
    }

    /// An error unless `root` has the order 2^`bits`, which is below 2^64.
    pub fn check_order(&self, root: &BigUint, bits: u32) -> Result<()> {
        match has_order(self.spec().modulus(), root, bits) {
            true => Ok(()),
            false => Err(Error::WrongRootOrder { root: root.clone(), order: 1 << bits }),
        }
    }

    /// The integers of the coordinates that these words store.
    pub fn integers(&self, words: &[u32]) -> Vec<BigUint> {
        let stored = words.chunks(self.spec().prime_words()).map(BigUint::from_slice);
        stored.map(|stored| self.spec().to_canonical(&stored)).collect()
    }

    /// An error unless an integer is below its modulus.
    pub fn check_reduced(&self, integer: &BigUint) -> Result<()> {
        let modulus = self.spec().modulus();
        if integer < modulus { Ok(()) } else { Err(Error::NotReduced { modulus: modulus.clone() }) }
    }

    /// The words that store an integer in its prime field.
    pub fn words(&self, integer: &BigUint) -> Vec<u32> {
        self.spec().split(&self.spec().to_stored(integer))
    }

    /// The words of the whole element that a small integer is.
    pub(crate) fn small(&self, integer: u32) -> Vec<u32> {
        let mut words = self.words(&integer.into());
        words.resize(self.spec().words(), 0);
        words
    }

    /// An error unless it is a field.
    pub fn check(&self) -> Result<()> {
        self.0.validity.clone()
    }

    /// Its public functions, in the portable flavour and under its own names.
    ///
    /// # Panics
    /// If the generator refuses its own code, which would be a bug.
    pub fn wgsl(&self) -> String {
        let names = Names::new(self.wgsl_name()).expect("the attribute checked the name");
        field::text(self.spec(), Flavour::Portable, &names)
            .expect("the generator takes every field")
    }

    /// Its modulus and stored form.
    pub fn spec(&self) -> &FieldSpec {
        &self.0.spec
    }

    /// Its prime field's generator and root of unity.
    pub fn roots(&self) -> &Roots {
        &self.0.roots
    }

    /// Its prime field's own root of the order 2^`bits`, which is at most the two-adicity.
    pub fn root_of_unity(&self, bits: u32) -> BigUint {
        let Roots { root_of_unity, two_adicity, .. } = self.roots();
        root_of_unity.modpow(&(BigUint::ONE << (two_adicity - bits)), self.spec().modulus())
    }

    /// The stem of the names in its own WGSL.
    pub fn wgsl_name(&self) -> &'static str {
        self.0.wgsl_name
    }

    /// The text that runs its elementwise operations.
    pub fn batch_module(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(match (self.0.embedded, flavour) {
            (Some(embedded), Flavour::Wide) => embedded.wide.into(),
            (Some(embedded), Flavour::Portable) => embedded.portable.into(),
            (None, _) => batch_module(self.spec(), flavour, &Names::default())?.text.into(),
        })
    }
}

impl PartialEq for Description {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.spec() == other.spec()
    }
}

impl Eq for Description {}

impl Hash for Description {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}
