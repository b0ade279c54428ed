//! The canonical encoding in serde's formats. Stored data depends on it, so it never changes.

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
    let buffer = &mut [0; MAX_BITS as usize / 8][..size_of::<F>()];
    let bytes = serdect::array::deserialize_hex_or_bin(buffer, deserializer).map_err(|error| {
        let (bytes, digits) = (size_of::<F>(), 2 * size_of::<F>());
        Error::custom(format_args!("an element is {bytes} bytes, lowest first, which in text are {digits} hexadecimal digits without `0x`: {error}"))
    })?;
    F::from_le_bytes(bytes).map_err(Error::custom)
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
