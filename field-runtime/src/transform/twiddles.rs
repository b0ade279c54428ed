//! The tables that one transform needs.

use std::sync::Arc;

use gpu_field_templates::kernel::transform::Digits;
use num_bigint::BigUint;

use super::circle_twiddles::Node;
use super::tables::{Powers, digits};
use super::{Coset, Direction, Domain, Transform};
use crate::gpu::{Buffer, Gpu};
use crate::{Order, Result};

/// Only an eighth of the twiddles serve the stages above these, and only those are prepared.
pub(super) const UNPREPARED_STAGES: u32 = 3;

pub(super) struct Table {
    pub buffer: Arc<Buffer>,
    pub digits: Digits,
}

#[derive(Default)]
pub(super) struct Tables {
    /// For the buffers in turn, from the top of a column.
    pub twiddles: Vec<Arc<Buffer>>,
    pub prepared: Option<Arc<Buffer>>,
    pub crossing_twiddles: Option<Table>,
    /// The shift's powers, with 1/n for an inverse.
    pub factors: Option<Table>,
}

impl Tables {
    /// For buffers of 2^`local_bits` rows, and factors in `order`.
    pub fn find(
        gpu: &Gpu,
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
        let table = |powers: Powers| {
            powers.table(gpu).map(|buffer| Some(Table { buffer, digits: powers.digits }))
        };

        let shift = match domain {
            Domain::Coset(Coset { root, shift }) => {
                if let Some(block_bits) = local_bits.checked_sub(1) {
                    let digits = Digits { count: 1, bits: block_bits };
                    let powers = Powers {
                        squarings: bits - local_bits,
                        ..powers(root, block_bits, Order::BitReversed, digits)
                    };
                    tables.twiddles.push(powers.table(gpu)?);
                    if let Some(bits) = block_bits.checked_sub(UNPREPARED_STAGES) {
                        tables.prepared = powers.prepared(gpu, 1 << bits)?;
                    }
                }
                if local_bits < *bits {
                    tables.crossing_twiddles = table(powers(
                        root,
                        bits - 1,
                        Order::Natural,
                        digits(gpu, field, bits - 1)?,
                    ))?;
                }
                shift
            }
            Domain::Circle => {
                let level = bits - local_bits;
                for index in (0..1 << level).filter(|_| local_bits > 0) {
                    tables
                        .twiddles
                        .push(Node { bits: *bits, level, index }.table(gpu, field, direction)?);
                }
                &BigUint::ONE
            }
        };
        let index_bits = if *shift == BigUint::ONE { 0 } else { *bits };
        let halvings = if direction == Direction::Inverse { *bits } else { 0 };
        // With no pass there may be no other table for a crossing to bind.
        if index_bits > 0 || halvings > 0 || tables.twiddles.is_empty() {
            tables.factors = table(Powers {
                halvings,
                ..powers(shift, index_bits, order, digits(gpu, field, index_bits)?)
            })?;
        }
        Ok(tables)
    }
}
