//! The hashes of bytes.

use bytemuck::{cast, cast_slice};
use gpu_field::fields::{BabyBear4, Mersenne31};
use gpu_field::hashes::{
    Absorbs, Blake2s, Blake3, Keccak256, KeccakSponge, MerkleTree, Rows, Sha256,
};
use gpu_field::prelude::*;
use p3_symmetric::{CryptographicHasher, PaddingFreeSponge};
use sha2::Digest;
use stwo::core::fields::m31::M31;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;
use stwo::core::vcs_lifted::merkle_hasher::MerkleHasherLifted;

use super::{LAYOUTS, devices, upload, words};
use crate::support::{CPU, WIDE, assert_refused, assert_same, random};

type Oracle = fn(&[u8]) -> [u32; 8];
type Grinder = fn(&Device, &[u8], u32) -> gpu_field::Result<u64>;

fn by<D: Digest>(bytes: &[u8]) -> [u32; 8] {
    bytemuck::pod_read_unaligned(&D::digest(bytes))
}

fn by_blake3(bytes: &[u8]) -> [u32; 8] {
    cast(*blake3::hash(bytes).as_bytes())
}

fn by_plonky3(bytes: &[u8]) -> [u32; 8] {
    let lanes: Vec<u64> = bytemuck::pod_collect_to_vec(bytes);
    cast(PaddingFreeSponge::<_, 25, 17, 4>::new(p3_keccak::KeccakF).hash_slice(&lanes))
}

fn check<H>(hasher: H, oracle: Oracle, grind: Grinder, long_widths: &[usize])
where
    H: RowHasher<Digest = [u32; 8]> + Absorbs<u32> + Absorbs<[u32; 3]>,
{
    let node = |left: [u32; 8], right: [u32; 8]| oracle(cast_slice(&[left, right]));
    for device in devices() {
        // Every length around the first two blocks of each hash.
        for (width, layout) in (1..=70)
            .chain(long_widths.iter().copied())
            .flat_map(|width| LAYOUTS.map(|layout| (width, layout)))
        {
            let cells = words(3 * width, width as u64);
            let expected: Vec<_> = cells.chunks(width).map(|row| oracle(cast_slice(row))).collect();
            let found =
                hasher.hash_rows(&upload(device, &cells, width, layout)).unwrap().to_vec().unwrap();
            assert_same(
                &found,
                &expected,
                format_args!("{width} words, {layout:?}, {}", device.info()),
            );
            assert_eq!(hasher.hash_row(&cells[..width]), expected[0]);
        }

        // Matrices that end anywhere in a block, with elements of several words, in columns that span buffers.
        let (first, second, third) =
            (words(600 * 5, 1), words(600 * 3 * 90, 2), words(600 * 20, 3));
        let triples = upload::<[u32; 3]>(device, cast_slice(&second), 90, Layout::ColumnMajor);
        let [narrow, aligned] = [(&first, 5), (&third, 20)]
            .map(|(cells, width)| upload(device, cells, width, Layout::RowMajor));
        let tree =
            MerkleTree::commit(&hasher, &[&narrow as &dyn Rows<_>, &triples, &aligned]).unwrap();
        let row = |row: usize| {
            [&first[5 * row..][..5], &second[270 * row..][..270], &third[20 * row..][..20]].concat()
        };
        let mut level: Vec<_> = (0..600).map(|index| oracle(cast_slice(&row(index)))).collect();
        while level.len() > 1 {
            level = level
                .chunks(2)
                .map(|pair| node(pair[0], pair.get(1).copied().unwrap_or_default()))
                .collect();
        }
        assert_eq!(tree.root().unwrap().read().unwrap(), level[0], "{}", device.info());

        for len in [0, 1, 2, 3, 32, 47, 48, 56, 57, 60, 127, 128, 1016] {
            let prefix = &cast_slice::<u32, u8>(&words(254, 4))[..len].to_vec();
            let expected = (0..).find(|nonce: &u64| {
                oracle(&[prefix, &nonce.to_le_bytes()[..]].concat())[0].trailing_zeros() >= 5
            });
            assert_eq!(grind(device, prefix, 5).ok(), expected, "{len} bytes, {}", device.info());
        }
    }
}

#[test]
fn blake2s() {
    check(
        Blake2s,
        by::<blake2::Blake2s256>,
        |device, prefix, bits| Blake2s.grind(device, prefix, bits),
        &[],
    );
}

#[test]
fn blake3() {
    let around_chunks: Vec<usize> =
        (1..=9).flat_map(|chunks| 256 * chunks - 1..=256 * chunks + 1).collect();
    check(
        Blake3,
        by_blake3,
        |device, prefix, bits| Blake3.grind(device, prefix, bits),
        &around_chunks,
    );
}

#[test]
fn keccak256() {
    check(
        Keccak256,
        by::<sha3::Keccak256>,
        |device, prefix, bits| Keccak256.grind(device, prefix, bits),
        &[],
    );
}

#[test]
fn keccak_sponge() {
    check(
        KeccakSponge,
        by_plonky3,
        |device, prefix, bits| KeccakSponge.grind(device, prefix, bits),
        &[],
    );
}

#[test]
fn sha256() {
    check(
        Sha256,
        by::<sha2::Sha256>,
        |device, prefix, bits| Sha256.grind(device, prefix, bits),
        &[],
    );
}

#[test]
fn a_row_of_more_blocks_than_a_thread_may_loop_over() {
    let cells = words(1_100_003, 1);
    let row = WIDE.upload_matrix(&cells, cells.len(), Layout::RowMajor).unwrap();
    assert_eq!(Blake3.hash_rows(&row).unwrap().to_vec().unwrap(), [by_blake3(cast_slice(&cells))]);
}

#[test]
fn a_nonce_past_the_first_batch_and_across_words() {
    // Of these prefixes a few have no solution among their first 2^(bits + 2) nonces, and some none below 256.
    let mut latest = [0; 2];
    for (seed, bits) in (0..200).map(|seed| (seed, 2)).chain((0..4).map(|seed| (seed, 10))) {
        let prefix = &cast_slice::<u32, u8>(&words(2, seed))[..7].to_vec();
        let expected = (0..)
            .find(|nonce: &u64| {
                by_blake3(&[prefix, &nonce.to_le_bytes()[..]].concat())[0].trailing_zeros() >= bits
            })
            .unwrap();
        assert_eq!(
            [&CPU, &WIDE].map(|device| Blake3.grind(device, prefix, bits).unwrap()),
            [expected; 2]
        );
        latest[usize::from(bits > 2)] = expected.max(latest[usize::from(bits > 2)]);
    }
    assert!(latest[0] >= 16 && latest[1] >= 256, "{latest:?}");
    assert_eq!(pollster::block_on(Blake3.grind_async(&WIDE, b"", 0)), Ok(0));
    assert_refused(Blake3.grind(&CPU, &[0; 1017], 1), "the limit is 1016");
    assert_refused(Blake3.grind(&CPU, b"", 64), "the limit is 48");
}

#[test]
fn stwos_tree_of_one_height() {
    let cells = random::<Mersenne31>(64 * 21, 1);
    let leaf = |row: &[Mersenne31]| {
        let mut hasher = Blake2sMerkleHasher::default();
        hasher.update_leaf(
            &cast_slice::<_, u32>(row).iter().map(|&word| M31(word)).collect::<Vec<_>>(),
        );
        hasher.finalize()
    };
    let mut level: Vec<_> = cells.chunks(21).map(leaf).collect();
    while level.len() > 1 {
        level = level
            .chunks(2)
            .map(|pair| Blake2sMerkleHasher::hash_children((pair[0], pair[1])))
            .collect();
    }
    for device in devices() {
        let tree =
            MerkleTree::commit(&Blake2s, &[&upload(device, &cells, 21, Layout::ColumnMajor)])
                .unwrap();
        assert_eq!(cast::<_, [u8; 32]>(tree.root().unwrap().read().unwrap()), level[0].0);
    }
}

#[test]
fn a_columns_rows_are_its_elements() {
    let elements: Vec<BabyBear4> =
        bytemuck::checked::cast_slice(&random::<gpu_field::fields::BabyBear>(4 * 9, 1)).to_vec();
    let expected: Vec<_> = elements.iter().map(|x| by_blake3(bytemuck::bytes_of(x))).collect();
    for device in devices() {
        assert_eq!(
            Blake3.hash_rows(&device.upload(&elements).unwrap()).unwrap().to_vec().unwrap(),
            expected
        );
        assert!(Blake3.hash_rows(&device.zeros::<u32>(0).unwrap()).unwrap().is_empty());
    }
}
