//! Batches that are made of other batches' polynomials.

use std::borrow::Borrow;
use std::ops::Range;

use gpu_field_runtime::algorithm::{Job, Storage};
use gpu_field_runtime::{Error, Result};

use crate::Polynomials;
use crate::ring::mistake;

/// Neighbouring polynomials of one operand.
struct Piece {
    operand: usize,
    polynomials: Range<usize>,
}

impl Polynomials {
    /// Copies of these polynomials, in this order. One may be named several times.
    pub fn select(&self, polynomials: impl IntoIterator<Item: Borrow<usize>>) -> Result<Self> {
        let mut pieces: Vec<Piece> = Vec::new();
        for index in polynomials {
            let (index, len) = (*index.borrow(), self.len());
            match pieces.last_mut() {
                _ if index >= len => {
                    return Err(mistake(format_args!(
                        "there is no polynomial {index} in a batch of {len}"
                    )));
                }
                Some(last) if last.polynomials.end == index => last.polynomials.end += 1,
                _ => pieces.push(Piece { operand: 0, polynomials: index..index + 1 }),
            }
        }
        self.joined(&[&self.storage], &pieces)
    }

    /// The polynomials of all these batches, in order. There is at least one batch.
    pub fn concat<'a>(batches: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let batches: Vec<&Self> = batches.into_iter().collect();
        let first = batches.first().ok_or(Error::Empty { what: "the list of batches" })?;
        batches.iter().try_for_each(|batch| first.check_matches(batch))?;
        let batches =
            batches.iter().map(|batch| batch.in_form(first.form)).collect::<Result<Vec<_>>>()?;
        let operands: Vec<&Storage> = batches.iter().map(|batch| &batch.storage).collect();
        let whole = |operand: usize| Piece { operand, polynomials: 0..operands[operand].len() };
        first.joined(&operands, &(0..operands.len()).map(whole).collect::<Vec<_>>())
    }

    fn joined(&self, operands: &[&Storage], pieces: &[Piece]) -> Result<Self> {
        let each = self.ring.polynomial_bytes();
        let bytes = |piece: &Piece| piece.polynomials.start * each..piece.polynomials.end * each;
        let mut result = Storage::new(
            self.device(),
            pieces.iter().map(|piece| piece.polynomials.len()).sum(),
            each,
        )?;
        let job = Job {
            name: "a selection of polynomials",
            inputs: operands,
            record: &|recorder, result| {
                let sources: Vec<_> = pieces
                    .iter()
                    .flat_map(|piece| operands[piece.operand].ranges_of(bytes(piece)))
                    .collect();
                recorder.copy(&sources, &result[0].ranges());
                Ok(())
            },
            host: &|operands, result| {
                pieces.iter().fold(result[0].host_bytes_mut(), |rest, piece| {
                    let (target, rest) = rest.split_at_mut(bytes(piece).len());
                    target.copy_from_slice(&operands[piece.operand].host_bytes()[bytes(piece)]);
                    rest
                });
            },
            spot_check: None,
        };
        job.run(&(), &mut result).map(|()| self.with(result))
    }
}
