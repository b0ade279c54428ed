//! The canonical encoding in serde's formats. Stored data depends on it, so it never changes.

use std::fmt::Display;

use gpu_field_templates::modulus::MAX_BITS;
use serde::de::Error;
use serde::{Deserializer, Serializer};

use crate::PrimeField;

/// Writes the canonical bytes, or their hexadecimal digits where the format is text.
pub fn serialize<F: PrimeField, S: Serializer>(
    element: &F,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serdect::array::serialize_hex_lower_or_bin(&element.to_le_bytes(), serializer)
}

/// Reads what [`serialize`] writes.
pub fn deserialize<'de, F: PrimeField, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<F, D::Error> {
    let size = size_of::<F>();
    let malformed = |cause: &dyn Display| {
        Error::custom(format_args!(
            "an element is {size} bytes, lowest first, which in text are {} hexadecimal digits without `0x`: {cause}",
            2 * size
        ))
    };
    let buffer = &mut [0; MAX_BITS as usize / 8][..size];
    match serdect::array::deserialize_hex_or_bin(buffer, deserializer) {
        Ok(bytes) if bytes.len() == size => F::from_le_bytes(bytes).map_err(Error::custom),
        Ok(_) => Err(malformed(&"it is too short")),
        Err(error) => Err(malformed(&error)),
    }
}

/// Implements `Serialize` and `Deserialize`. An extension is the tuple of its coefficients.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_field {
    (prime $field:ident) => {
        $crate::__serde_field!(
            $field,
            $crate::__private::encoding::serialize,
            $crate::__private::encoding::deserialize
        );
    };
    (extension $field:ident) => {
        $crate::__serde_field!(
            $field,
            |__x: &$field, __serializer| $crate::__private::serde::Serialize::serialize(
                &__x.0,
                __serializer
            ),
            |__deserializer| $crate::__private::serde::Deserialize::deserialize(__deserializer)
                .map($field)
        );
    };
    ($field:ident, $serialize:expr, $deserialize:expr) => {
        impl $crate::__private::serde::Serialize for $field {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                __serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                ($serialize)(self, __serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $field {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                __deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                ($deserialize)(__deserializer)
            }
        }
    };
}
