//! What both protocols do between their traces' commitments and FRI: commit to the quotients, open all, and check the values.

use gpu_field::hashes::Absorbs;
use gpu_field::{Device, Element, Matrix};
use p3_batch_stark::proof::OpenedValuesWithLookups;
use p3_uni_stark::{OpenedValues, PreprocessedOpenedValues};

use crate::graph::Part;
use crate::opening::{Claims, Round};
use crate::pcs::{Committed, Scheme};
use crate::table::{Table, shares};
use crate::{ExtensionOf, Result, StarkField};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    Single,
    Batch,
}

/// Tables whose traces are committed.
pub(crate) struct Statement<'a, F, E, D> {
    pub protocol: Protocol,
    pub tables: &'a [Table<F, E>],
    /// For each `Part`, the commitment to the matrices of the tables that have it.
    pub parts: [Option<&'a Committed<F, D>>; 3],
    /// The challenge that folds each table's constraints.
    pub alpha: E,
}

pub(crate) struct Opened<'a, F, E, D> {
    pub claims: Claims<'a, F, E, D>,
    /// The same values as a proof has them, for each table.
    pub values: Vec<OpenedValuesWithLookups<E>>,
}

impl<'a, F: StarkField, E: ExtensionOf<F>, D: Element> Statement<'a, F, E, D> {
    fn extensions(&self) -> [&'a [Matrix<F>]; 3] {
        self.parts.map(|part| part.map_or(&[][..], |committed| &committed.extensions))
    }

    pub fn commit_quotients(
        &self,
        scheme: &Scheme<impl Absorbs<F, Digest = D>>,
    ) -> Result<Committed<F, D>> {
        let mut chunks = Vec::new();
        for (table, extensions) in shares(self.tables, self.extensions()) {
            let height = scheme.extended_height(table.shape.height);
            chunks.extend(table.quotient(scheme.device, extensions, self.alpha, height)?);
        }
        scheme.commit(chunks)
    }

    /// Every matrix's values at `zeta`. If a table's fail the verifier's check, the error names its broken constraint.
    pub fn open(
        &self,
        device: &Device,
        quotients: &'a Committed<F, D>,
        zeta: E,
    ) -> Result<Opened<'a, F, E, D>> {
        let round = |part: Part| {
            let tables = self.tables.iter().filter(|table| table.has(part));
            let points = tables.map(|table| table.shape.points(part, zeta)).collect();
            self.parts[part as usize].map(|committed| Round { committed, points })
        };
        let points = vec![vec![zeta]; quotients.extensions.len()];
        let rounds = [
            round(Part::Main),
            Some(Round { committed: quotients, points }),
            round(Part::Preprocessed),
            round(Part::Permutation),
        ];
        let is_present = rounds.each_ref().map(Option::is_some);
        let claims = Claims::new(device, rounds.into_iter().flatten().collect())?;

        let mut rounds = claims.values.iter().map(Vec::as_slice);
        let [main, chunks, preprocessed, permutation] =
            is_present.map(|is_present| is_present.then(|| rounds.next()).flatten().unwrap_or(&[]));
        let (mut chunks, mut values) = (chunks.iter().flatten().cloned(), Vec::new());
        let rows: Vec<_> =
            shares(self.tables, [main, preprocessed, permutation]).map(|(_, rows)| rows).collect();
        for (index, (table, extensions)) in shares(self.tables, self.extensions()).enumerate() {
            let rows = rows[index].map(|rows| rows.map_or(&[][..], Vec::as_slice));
            let chunks: Vec<_> = chunks.by_ref().take(1 << table.chunk_bits).collect();
            if !table.holds_at(zeta, self.alpha, rows, &chunks)? {
                // The search needs their memory.
                drop(claims);
                let instance = (self.protocol == Protocol::Batch).then_some(index);
                return Err(table.blame(device, extensions, self.alpha, instance)?);
            }
            values.push(opened_values(rows, chunks));
        }
        Ok(Opened { claims, values })
    }
}

/// From each part's values at its points.
fn opened_values<E: Clone>(
    [main, preprocessed, permutation]: [&[Vec<E>]; 3],
    quotient_chunks: Vec<Vec<E>>,
) -> OpenedValuesWithLookups<E> {
    let [permutation_local, permutation_next] =
        [0, 1].map(|point| permutation.get(point).cloned().unwrap_or_default());
    let base_opened_values = OpenedValues {
        trace_local: main[0].clone(),
        trace_next: main.get(1).cloned(),
        preprocessed: preprocessed.first().map(|local| PreprocessedOpenedValues {
            local: local.clone(),
            next: preprocessed.get(1).cloned(),
        }),
        quotient_chunks,
        random: None,
    };
    OpenedValuesWithLookups { base_opened_values, permutation_local, permutation_next }
}
