//! The tables that one transform needs.

use crate::kernel::Digits;
use gpu_field_compute::{Buffer, Recorder};
use num_bigint::BigUint;

use crate::circle_twiddles::Node;
use crate::description::{Coset, Direction, Domain, Transform};
use crate::tables::{Powers, digits};
use gpu_field_runtime::{Order, Result};

/// Only an eighth of the twiddles serve the stages above these, and only those are prepared.
pub(crate) const UNPREPARED_STAGES: u32 = 3;

pub(crate) struct DigitTable {
    pub buffer: Buffer,
    pub digits: Digits,
}

#[derive(Default)]
pub(crate) struct Tables {
    /// For the buffers in turn, from the top of a column.
    pub twiddles: Vec<Buffer>,
    pub prepared: Option<Buffer>,
    pub crossing_twiddles: Option<DigitTable>,
    /// The shift's powers, with 1/n for an inverse.
    pub factors: Option<DigitTable>,
}

impl Tables {
    /// For buffers of 2^`local_bits` rows, and factors in `order`.
    pub fn find(
        recorder: &mut Recorder,
        transform: &Transform,
        direction: Direction,
        local_bits: u32,
        order: Order,
    ) -> Result<Self> {
        let (Transform { field, bits, domain, .. }, mut tables) = (transform, Self::default());
        let powers = |base: &BigUint, index_bits, order, digits| Powers {
            field: field.clone(),
            base: base.clone(),
            direction,
            squarings: 0,
            halvings: 0,
            index_bits,
            order,
            digits,
        };
        let limits = recorder.limits();
        let table = |recorder: &mut Recorder, powers: Powers| {
            powers.table(recorder).map(|buffer| Some(DigitTable { buffer, digits: powers.digits }))
        };

        let shift = match domain {
            Domain::Coset(Coset { root, shift }) => {
                if let Some(block_bits) = local_bits.checked_sub(1) {
                    let digits = Digits { count: 1, bits: block_bits };
                    let powers = Powers {
                        squarings: bits - local_bits,
                        ..powers(root, block_bits, Order::BitReversed, digits)
                    };
                    tables.twiddles.push(powers.table(recorder)?);
                    if let Some(bits) = block_bits.checked_sub(UNPREPARED_STAGES) {
                        tables.prepared =
                            powers.prepared(recorder, &tables.twiddles[0], 1 << bits)?;
                    }
                }
                if local_bits < *bits {
                    tables.crossing_twiddles = table(
                        recorder,
                        powers(root, bits - 1, Order::Natural, digits(limits, field, bits - 1)?),
                    )?;
                }
                shift
            }
            Domain::Circle => {
                let level = bits - local_bits;
                for index in (0..1 << level).filter(|_| local_bits > 0) {
                    tables.twiddles.push(
                        Node { bits: *bits, level, index }.table(recorder, field, direction)?,
                    );
                }
                &BigUint::ONE
            }
        };
        let index_bits = if *shift == BigUint::ONE { 0 } else { *bits };
        let halvings = if direction == Direction::Inverse { *bits } else { 0 };
        if index_bits > 0 || halvings > 0 {
            tables.factors = table(
                recorder,
                Powers {
                    halvings,
                    ..powers(shift, index_bits, order, digits(limits, field, index_bits)?)
                },
            )?;
        }
        Ok(tables)
    }
}
