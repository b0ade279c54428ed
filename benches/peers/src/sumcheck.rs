//! A cubic sumcheck on Plonky3's packed BabyBear4. It binds the highest variable first, so that no lanes move.

use p3_baby_bear::BabyBear;
use p3_field::Algebra;
use p3_field::extension::BinomialExtensionField;
use p3_field::{
    BasedVectorSpace, ExtensionField, Field, PackedFieldExtension, PackedValue, PrimeField32,
};
use rayon::prelude::*;

use crate::job::{Result, Timed, read, time};

type Extension = BinomialExtensionField<BabyBear, 4>;
type Packed = <Extension as ExtensionField<BabyBear>>::ExtensionPacking;

const MIN_TASK_LEN: usize = 256;

/// The round's cubic at 0 to 3.
fn message<A: Algebra<Extension> + Copy + Send + Sync>(tables: &[Vec<A>; 3]) -> [A; 4] {
    let half = tables[0].len() / 2;
    let add = |x: [A; 4], y: [A; 4]| std::array::from_fn(|at| x[at] + y[at]);
    let term = |row: usize| {
        let [a, b, c] = tables.each_ref().map(|table| {
            let (x, y) = (table[row], table[half + row]);
            [x, y, y + (y - x), y + (y - x).double()]
        });
        std::array::from_fn(|at| a[at] * b[at] * c[at])
    };
    (0..half).into_par_iter().with_min_len(MIN_TASK_LEN).map(term).reduce(|| [A::ZERO; 4], add)
}

/// Runs rounds until one row is left. `total` adds a value's lanes.
fn rounds<A: Algebra<Extension> + Copy + Send + Sync>(
    tables: &mut [Vec<A>; 3],
    total: fn(A) -> Extension,
    messages: &mut Vec<Extension>,
) {
    while tables[0].len() > 1 {
        let values = message(tables).map(total);
        let (challenge, half) = (values[2] * values[3], tables[0].len() / 2);
        for table in &mut *tables {
            let (low, high) = table.split_at_mut(half);
            low.par_iter_mut()
                .zip(high)
                .with_min_len(MIN_TASK_LEN)
                .for_each(|(x, y)| *x += (*y - *x) * challenge);
            table.truncate(half);
        }
        messages.extend(values);
    }
}

pub fn prove(len: usize) -> Result<Timed> {
    let table = || -> Result<Vec<Packed>> {
        let elements: Vec<Extension> = read::<[u32; 4]>(len)?
            .into_iter()
            .map(|x| Extension::from_basis_coefficients_fn(|i| BabyBear::new(x[i])))
            .collect();
        Ok(elements
            .chunks(<BabyBear as Field>::Packing::WIDTH)
            .map(Packed::from_ext_slice)
            .collect())
    };
    let lanes = |x: Packed| <Packed as PackedFieldExtension<BabyBear, Extension>>::to_ext_iter([x]);
    let run = |mut tables: [Vec<Packed>; 3]| {
        let mut messages = Vec::new();
        rounds(
            &mut tables,
            |x| <Packed as PackedFieldExtension<BabyBear, Extension>>::to_ext_iter([x]).sum(),
            &mut messages,
        );
        rounds(&mut tables.each_ref().map(|table| lanes(table[0]).collect()), |x| x, &mut messages);
        // The tables are dropped after the timing.
        (messages, tables)
    };
    let integers = |(messages, _): (Vec<Extension>, _)| {
        Extension::flatten_to_base(messages).iter().map(BabyBear::as_canonical_u32).collect()
    };
    Ok(time([table()?, table()?, table()?], run, integers))
}
