//! The planners alone, at sizes and limits that no test could run.

use gpu_field::__private::{Computable, Tiling};
use gpu_field::Layout;
use gpu_field::compute::Limits;
use gpu_field::fields::{BabyBear, Bls12_381Fq, Bn254Fr, Goldilocks, Qm31};
use gpu_field_runtime::algorithm::{Partition, Shape, flavour};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::contraction::WorkgroupShape;
use gpu_field_transforms::kernel::Tile;
use gpu_field_transforms::passes::{Strips, Tuning};

use crate::support::LAYOUTS;

/// WebGPU's defaults, and an H100's.
fn limits() -> [Limits; 2] {
    let mut large = Limits::default();
    (large.has_u64, large.binding_bytes, large.workgroup_bytes, large.card.large_tile_len) =
        (true, 1 << 31, 48 << 10, 1 << 21);
    [Limits::default(), large]
}

#[test]
fn passes_take_each_stage_once_and_fit_a_workgroup() {
    for field in [
        BabyBear::description(),
        Goldilocks::description(),
        Bn254Fr::description(),
        Bls12_381Fq::description(),
    ] {
        for (limits, layout) in
            limits().into_iter().flat_map(|limits| LAYOUTS.map(|layout| (limits, layout)))
        {
            for (bits, width) in
                (1..=28).flat_map(|bits| [1, 3, 4, 64, 1000].map(|width| (bits, width)))
            {
                let strips = Strips::of(Shape { height: 1 << bits, width, layout }, 1);
                let tuning = Tuning::new(field.spec(), &limits, bits, strips);
                let passes = tuning.split(bits, strips.row_len);
                let context = format!(
                    "2^{bits} rows of {width}, {layout:?}, {} words: {passes:?}",
                    field.spec().words()
                );
                assert!(passes.iter().cloned().flatten().eq(0..bits), "{context}");
                for stages in passes.iter().filter(|stages| !stages.is_empty()) {
                    let tile = tuning.tile(stages, bits, strips);
                    let Tile { bits, stage_bits, adjacent_bits, register_bits, .. } = tile;
                    assert!(
                        stage_bits as usize == stages.len()
                            && stage_bits + adjacent_bits <= bits
                            && register_bits <= bits,
                        "{context}: {tile:?}"
                    );
                    let bytes =
                        4 * tile.plane_len() * arith::limbs(field.spec(), flavour(&limits)) as u32;
                    assert!(
                        tile.threads() <= 256 && bytes <= limits.workgroup_bytes,
                        "{context}: {tile:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_large_transform_takes_few_passes() {
    let passes = |bits: u32| {
        let strips = Strips::of(Shape::column(1 << bits), 1);
        Tuning::new(BabyBear::description().spec(), &limits()[1], bits, strips).split(bits, 1).len()
    };
    assert_eq!([12, 13, 20, 27].map(passes), [1, 2, 2, 3]);
}

#[test]
fn a_partition_covers_its_matrix_with_buffers_that_bind() {
    let limits = Limits::default();
    for (height, width) in [(0, 3), (1, 1), (1 << 26, 1), ((1 << 25) + 1, 5), (1000, 70_000)] {
        for (layout, bytes) in
            LAYOUTS.into_iter().flat_map(|layout| [4, 12, 48].map(|bytes| (layout, bytes)))
        {
            let partition =
                Partition::new(&limits, Shape { height, width, layout }, bytes).unwrap();
            assert_eq!(partition.lens().sum::<usize>(), height * width);
            assert!(
                partition
                    .lens()
                    .all(|len| (1..=limits.binding_bytes as usize / bytes).contains(&len))
            );
            assert!(partition.rows >= height || partition.rows.is_power_of_two());
        }
    }
    assert!(
        Partition::new(&limits, Shape { height: 2, width: 1 << 26, layout: Layout::RowMajor }, 4)
            .is_err()
    );
}

#[test]
fn a_contraction_covers_its_outputs_with_short_loops() {
    let sizes = [1, 5, 64, 1000, (1 << 20) + 1, 1 << 28];
    for shape in
        [Qm31::description(), Bn254Fr::description()].map(|field| WorkgroupShape::of(field.spec()))
    {
        for (outputs, terms) in
            sizes.into_iter().flat_map(|outputs| sizes.map(|terms| (outputs, terms)))
        {
            for tiling @ Tiling { lanes, places, tiles, splits } in
                [false, true].map(|is_along| Tiling::new(shape, outputs, terms, is_along))
            {
                assert!(
                    lanes * places == shape.threads as usize
                        && tiles * places * shape.thread_outputs as usize >= outputs,
                    "{tiling:?}"
                );
                assert!(
                    terms.div_ceil(lanes * splits) <= 1024 && (splits == 1 || terms / splits >= 64),
                    "{terms}: {tiling:?}"
                );
            }
        }
    }
}
