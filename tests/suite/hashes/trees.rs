//! Merkle trees, against Plonky3's.

use gpu_field::__private::profile;
use gpu_field::hashes::{Blake3, Indices, MerkleTree, Node, Poseidon2, Rows, Sponge};
use gpu_field::prelude::*;
use p3_baby_bear::{
    BabyBear as F, Poseidon2BabyBear, default_babybear_poseidon2_16, default_babybear_poseidon2_24,
};
use p3_commit::{BatchOpeningRef, Mmcs};
use p3_field::extension::BinomialExtensionField;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing};
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};

use super::{LAYOUTS, devices, upload, words};
use crate::support::{CPU, WIDE, WIDE_SPLIT, assert_refused, assert_same};

type Oracle<const WIDTH: usize, const RATE: usize> = MerkleTreeMmcs<
    F,
    F,
    PaddingFreeSponge<Poseidon2BabyBear<WIDTH>, WIDTH, RATE, 8>,
    TruncatedPermutation<Poseidon2BabyBear<16>, 2, 8, 16>,
    2,
    8,
>;

fn oracle(cap_height: usize) -> Oracle<16, 8> {
    Oracle::new(
        PaddingFreeSponge::new(default_babybear_poseidon2_16()),
        TruncatedPermutation::new(default_babybear_poseidon2_16()),
        cap_height,
    )
}

fn sponge() -> Sponge<F, 8> {
    Sponge::new(&Poseidon2::standard(16).unwrap(), 8).unwrap()
}

fn matrix(height: usize, width: usize) -> RowMajorMatrix<F> {
    RowMajorMatrix::new(
        words(height * width, (height + width) as u64).into_iter().map(F::from_u32).collect(),
        width,
    )
}

/// Each shape is a height and a width.
fn check(shapes: &[(usize, usize)], cap_height: usize) {
    let (matrices, oracle): (Vec<_>, _) =
        (shapes.iter().map(|&(height, width)| matrix(height, width)).collect(), oracle(cap_height));
    let (dimensions, (cap, data)) = (
        matrices.iter().map(|matrix| matrix.dimensions()).collect::<Vec<_>>(),
        oracle.commit(matrices.clone()),
    );
    let height = oracle.get_max_height(&data);
    let indices = [height - 1, 0, height / 2, height * 2 / 3, 0];
    for (device, first_layout) in devices().into_iter().zip([0, 1].into_iter().cycle()) {
        let own: Vec<_> = matrices
            .iter()
            .zip(first_layout..)
            .map(|(matrix, index)| upload(device, &matrix.values, matrix.width, LAYOUTS[index % 2]))
            .collect();
        let own: Vec<_> = own.iter().collect();
        let tree = MerkleTree::commit(&sponge(), &own).unwrap();
        assert_same(
            &tree.cap(cap_height).unwrap().to_vec().unwrap(),
            cap.roots(),
            format_args!("{shapes:?} on {}", device.info()),
        );
        assert_eq!(tree.root().unwrap().read().unwrap(), <[F; 8]>::from(data.root()));

        let on_device = device.upload(&indices.map(|index| index as u32)).unwrap();
        for given in [Indices::Host(&indices), Indices::Device(&on_device)] {
            let (openings, paths) = (
                tree.open(&own, given).unwrap(),
                pollster::block_on(tree.paths_async(given)).unwrap(),
            );
            assert_eq!(openings.len(), indices.len());
            for ((opening, path), index) in openings.iter().zip(paths).zip(indices) {
                assert_eq!(opening.path, path);
                let path = path[..tree.depth().saturating_sub(cap_height)].to_vec();
                oracle
                    .verify_batch(
                        &cap,
                        &dimensions,
                        index,
                        BatchOpeningRef::new(&opening.rows, &path),
                    )
                    .unwrap();
                assert_eq!((opening.rows.clone(), path), oracle.open_batch(index, &data).unpack());
            }
        }
    }
}

#[test]
fn small_and_odd_heights() {
    check(&[(1, 9)], 0);
    check(&[(1, 3), (1, 8)], 2);
    check(&[(2, 1)], 0);
    check(&[(3, 2), (5, 7)], 0);
    check(&[(5, 3), (3, 9), (2, 1), (1, 4), (5, 6), (3, 8)], 1);
    check(&[(16, 8), (4, 8)], 7);
}

#[test]
fn rows_enter_at_any_level_of_a_tree_that_spans_buffers() {
    check(&[(4096, 5), (2048, 1), (1024, 2), (4096, 2), (64, 3), (8, 20)], 4);
    check(&[(2051, 1), (1026, 3), (257, 2), (2, 2)], 0);
}

#[test]
fn levels_of_many_workgroups() {
    let cells = words(140_001, 1);
    let trees = [&CPU, &WIDE, &WIDE_SPLIT].map(|device| {
        let columns = [140_001, 35_001, 4376].map(|len| device.upload(&cells[..len]).unwrap());
        let tree = MerkleTree::commit(&Blake3, &columns.each_ref()).unwrap();
        (tree.root().unwrap().read().unwrap(), tree.paths(&[140_000, 70_000]).unwrap())
    });
    assert_eq!(trees[1..], [trees[0].clone(), trees[0].clone()]);
}

#[test]
fn extensions_beside_their_base_and_another_permutation_for_nodes() {
    type E = BinomialExtensionField<F, 4>;
    let (base, flat) = (matrix(8, 3), matrix(8, 4 * 7));
    let oracle = Oracle::<24, 16>::new(
        PaddingFreeSponge::new(default_babybear_poseidon2_24()),
        TruncatedPermutation::new(default_babybear_poseidon2_16()),
        0,
    );
    let (expected, elements) =
        (oracle.commit(vec![base.clone(), flat.clone()]).0, E::reconstitute_from_base(flat.values));
    let sponge = Sponge::<F, 8>::new(&Poseidon2::standard(24).unwrap(), 16)
        .unwrap()
        .nodes(&Poseidon2::standard(16).unwrap())
        .unwrap();
    for (device, layout) in
        [&CPU, &WIDE_SPLIT].into_iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
    {
        let (base, extended) =
            (upload(device, &base.values, 3, layout), upload(device, &elements, 7, layout));
        let tree = MerkleTree::commit(&sponge, &[&base as &dyn Rows<_>, &extended]).unwrap();
        assert_eq!([tree.root().unwrap().read().unwrap()], expected.roots());
        assert_eq!(tree.gather_rows(&extended, &[5]).unwrap().to_vec().unwrap(), elements[35..42]);
        let nodes = tree
            .gather_nodes(&[
                Node { level: 1, index: 2 },
                Node { level: 0, index: 4 },
                Node { level: 0, index: 5 },
            ])
            .unwrap()
            .to_vec()
            .unwrap();
        assert_eq!(nodes[0], sponge.hash_node([nodes[1], nodes[2]]));
    }
}

#[test]
fn a_matrix_comes_in_panels() {
    let (cells, verifying) = (matrix(1500, 29), Device::builder().verify(true).gpu().unwrap());
    let (expected, long) = (oracle(0).commit(vec![cells.clone()]).0, words(3 * 600, 1));
    let blake3 =
        MerkleTree::commit(&Blake3, &[&upload(&CPU, &long, 600, Layout::RowMajor)]).unwrap();
    for device in devices().into_iter().chain([&verifying]) {
        // They end inside a block, at a block's end, and after a single column.
        let panels = |ends: &[usize]| {
            let starts = [0].iter().chain(ends);
            starts
                .zip(ends)
                .map(|(&start, &end)| device.upload_columns(&cells.values, 29, start..end))
                .collect::<Vec<_>>()
        };
        let (joined, tree) =
            MerkleTree::commit_panels(&sponge(), 29, panels(&[5, 16, 17, 29])).unwrap();
        assert_eq!([tree.root().unwrap().read().unwrap()], expected.roots());
        assert_same(&joined.to_vec().unwrap(), &cells.transpose().values, device.info());

        // Blake3's rows have three chunks.
        let halves = [0..300, 300..600].map(|columns| device.upload_columns(&long, 600, columns));
        let (_, tree) = MerkleTree::commit_panels(&Blake3, 600, halves).unwrap();
        assert_eq!(tree.root().unwrap().read(), blake3.root().unwrap().read());

        assert_refused(MerkleTree::commit_panels(&sponge(), 29, panels(&[5, 16])), "add up");
        assert_refused(MerkleTree::commit_panels(&sponge(), 15, panels(&[5, 16])), "5..16");
        assert_refused(MerkleTree::commit_panels(&sponge(), 29, panels(&[])), "the data of a tree");
        let shorter = device.upload_matrix(&cells.values[..24], 24, Layout::RowMajor);
        let uneven = panels(&[5]).into_iter().chain([shorter]);
        assert_refused(MerkleTree::commit_panels(&sponge(), 29, uneven), "as long as the old");
    }
}

#[test]
fn bad_heights_and_indices_are_refused() {
    for device in [&CPU, &WIDE_SPLIT] {
        let [none, one, three, five, eight] = [0, 1, 3, 5, 8].map(|height| {
            device.upload_matrix(&vec![7u32; 2 * height], 2, Layout::RowMajor).unwrap()
        });
        assert_refused(
            MerkleTree::commit(&Blake3, &[&eight, &three]),
            "3 rows has no level in a tree of 8",
        );
        assert_refused(MerkleTree::commit(&Blake3, &[&eight, &none]), "0 rows has no level");
        assert_refused(MerkleTree::commit(&Blake3, &[&none]), "is empty");
        assert_refused(MerkleTree::commit(&Blake3, &[&none; 0]), "is empty");
        assert_refused(
            MerkleTree::commit(&Blake3, &[&five, &five.to_device(&WIDE).unwrap()]),
            "two devices",
        );
        for (matrix, height) in [(&one, 1), (&five, 5)] {
            let (tree, words) = (
                MerkleTree::commit(&Blake3, &[matrix]).unwrap(),
                format!("no index {height} in data of {height} rows"),
            );
            assert_refused(tree.paths(&[0, height]), &words);
            assert_refused(tree.paths(&device.upload(&[0, height as u32]).unwrap()), &words);
            assert_refused(tree.open(&[&eight], &[0]), "8 rows has no level");
            assert_refused(tree.gather_nodes(&[Node { level: 4, index: 0 }]), "no index 4");
            assert!(tree.open(&[matrix], &[]).unwrap().is_empty());
        }
    }
}

#[test]
fn the_top_levels_take_one_dispatch() {
    let leaves = WIDE.upload(&words(256, 1)).unwrap();
    let dispatches = profile(&WIDE, || MerkleTree::commit(&Blake3, &[&leaves]).map(drop)).unwrap();
    assert_eq!(dispatches.iter().filter(|dispatch| dispatch.label == "nodes").count(), 1);
}

#[test]
#[ignore = "its matrix takes 16 GiB"]
fn a_matrix_of_over_2_to_the_32_elements() {
    let (bits, row) = (22, words(1025, 1));
    let hash = |words: &[u32]| blake3::hash(bytemuck::cast_slice(words));
    let parent = |pair: [blake3::Hash; 2]| blake3::hash(pair.map(<[u8; 32]>::from).as_flattened());
    let mut nodes = [hash(&vec![0; row.len()]), hash(&row)];
    for _ in 0..bits {
        nodes = [parent([nodes[0]; 2]), parent(nodes)];
    }
    for layout in LAYOUTS {
        let device = Device::gpu().unwrap();
        let mut matrix = device.zero_matrix(1 << bits, row.len(), layout).unwrap();
        matrix.set_rows((1 << bits) - 1, &upload(&device, &row, row.len(), layout)).unwrap();
        let tree = MerkleTree::commit(&Blake3, &[&matrix]).unwrap();
        let root = tree.root().unwrap().read().unwrap();
        assert_eq!(bytemuck::bytes_of(&root), nodes[1].as_bytes(), "{layout:?}");
        assert!(tree.open(&[&matrix], &[(1usize << bits) - 1]).unwrap()[0].rows == [row.clone()]);
    }
}
