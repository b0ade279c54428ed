//! Describes other libraries' fields, which no attribute has checked.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Mutex;

use gpu_field_compute::lock;
use gpu_field_templates::modulus::{self, Roots};
use gpu_field_templates::spec::{FieldSpec, StoredForm};
use num_bigint::BigUint;

use crate::Error;
use crate::field::Description;

/// What `describe` gave when it was first asked about `F`. A generic function has no statics of its own.
pub(super) fn remembered<F: 'static>(describe: impl FnOnce() -> Description) -> Description {
    static KNOWN: Mutex<BTreeMap<TypeId, Description>> = Mutex::new(BTreeMap::new());
    let known = lock(&KNOWN).get(&TypeId::of::<F>()).cloned();
    known.unwrap_or_else(|| {
        let description = describe();
        lock(&KNOWN).insert(TypeId::of::<F>(), description.clone());
        description
    })
}

/// The prime field `F`, from the constants that it claims.
pub(super) fn prime<F>(modulus: BigUint, form: StoredForm, roots: Roots) -> Description {
    let spec = modulus::check(modulus.into())
        .map_err(|error| error.to_string())
        .and_then(|p| FieldSpec::new(p).with_form(form).map_err(|error| error.to_string()));
    spec.map_or_else(refused::<F>, |spec| Description::new(spec, roots))
}

pub(super) fn refused<F>(reason: String) -> Description {
    Description::refused(Error::UnsupportedField { field: type_name::<F>(), reason })
}

/// Implements `Element` for a type that has `Computable`.
macro_rules! element {
    ([$($generics:tt)*] $field:ty) => {
        crate::__element_term!([$($generics)*] $field);

        impl<$($generics)*> crate::Element for $field {
            fn __element_type() -> gpu_field_templates::user::ElementType {
                gpu_field_templates::user::ElementType::Field(Self::description().spec().clone())
            }

            fn __check() -> crate::Result<()> {
                Self::description().check()
            }
        }
    };
}

/// The arithmetic of `Computable`, from the library's own.
macro_rules! host_arithmetic {
    ($one:expr, $inverse:expr) => {
        #[inline]
        fn host_one() -> Self {
            $one
        }

        #[inline]
        fn host_add(x: Self, y: Self) -> Self {
            Self::__reduced(x + y)
        }

        #[inline]
        fn host_sub(x: Self, y: Self) -> Self {
            Self::__reduced(x - y)
        }

        #[inline]
        fn host_mul(x: Self, y: Self) -> Self {
            Self::__reduced(x * y)
        }

        fn host_inverse(x: Self) -> Self {
            Self::__reduced($inverse(&x).unwrap_or_default())
        }
    };
}

pub(super) use {element, host_arithmetic};
