//! A `.wtns` file.

use std::io::Cursor;

use super::sections::{Id, Sections};
use super::stored::{Stored, StoredScalar};
use super::{CircomPairing, Curve};
use crate::{Error, Result};

const HEADER: Id = Id(1, "the header");
const VALUES: Id = Id(2, "the values");

/// The assignment in a `.wtns` file's bytes: 1, the public signals, and then the rest.
pub fn read_witness<E: CircomPairing>(file: &[u8]) -> Result<Vec<E::Scalar>> {
    let mut sections = Sections::new(Cursor::new(file), "wtns")?;
    let mut header = sections.open(HEADER)?;
    let curve = Curve::with_order(&header.prime()?);
    if curve != Some(E::CURVE) {
        let found = curve.map_or("another prime".to_owned(), |curve| curve.to_string());
        return Err(Error::bad_file(format_args!(
            "the witness is for {found}, and the key for the curve {}; circom's --prime sets that",
            E::CURVE
        )));
    }
    let count = header.number()?;
    sections.open(VALUES)?.items(
        count,
        E::Scalar::BYTES,
        "not below the prime",
        E::Scalar::decode_plain,
    )
}
