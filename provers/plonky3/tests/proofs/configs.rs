//! Stock configs, each with the hasher that stands for its trees.

use gpu_field::hashes::{KeccakSponge, Poseidon2, Sponge};
use p3_baby_bear::{BabyBear, Poseidon2BabyBear, default_babybear_poseidon2_16};
use p3_challenger::{
    DuplexChallenger, HashChallenger, SerializingChallenger32, SerializingChallenger64,
};
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2Dit;
use p3_field::extension::BinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_goldilocks::{Goldilocks, Poseidon2Goldilocks, default_goldilocks_poseidon2_8};
use p3_keccak::{Keccak256Hash, KeccakF};
use p3_koala_bear::{
    KoalaBear, Poseidon2KoalaBear, default_koalabear_poseidon2_16, default_koalabear_poseidon2_24,
};
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{
    CompressionFunctionFromHasher, CryptographicHasher, PaddingFreeSponge, SerializingHasher,
    TruncatedPermutation,
};
use p3_uni_stark::StarkConfig;
use sha2::Digest;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub log_blowup: usize,
    pub log_final_poly_len: usize,
    pub max_log_arity: usize,
    pub num_queries: usize,
    pub cap_height: usize,
    pub fri_cap_height: usize,
    /// Of each proof of work but the queries'.
    pub early_bits: usize,
    pub query_bits: usize,
}

pub const PLAIN: Settings = Settings {
    log_blowup: 1,
    log_final_poly_len: 0,
    max_log_arity: 1,
    num_queries: 5,
    cap_height: 0,
    fri_cap_height: 0,
    early_bits: 0,
    query_bits: 0,
};
/// The queries' grinding is enough for a device to do it.
pub const RICH: Settings = Settings {
    max_log_arity: 2,
    cap_height: 1,
    fri_cap_height: 2,
    early_bits: 2,
    query_bits: 8,
    ..PLAIN
};

macro_rules! config {
    ($module:ident: $field:ty, $degree:literal; $tree:ty = $hashers:expr; $challenger:ty = $new_challenger:expr; $hasher:ty = $new_hasher:expr) => {
        pub mod $module {
            use super::*;

            pub type F = $field;
            pub type Challenge = BinomialExtensionField<F, $degree>;
            pub type Tree = $tree;
            pub type Config = StarkConfig<
                TwoAdicFriPcs<F, Radix2Dit<F>, Tree, ExtensionMmcs<F, Challenge, Tree>>,
                Challenge,
                $challenger,
            >;

            fn tree(cap_height: usize) -> Tree {
                let (rows, nodes) = $hashers;
                Tree::new(rows, nodes, cap_height)
            }

            pub fn fri(settings: Settings) -> FriParameters<ExtensionMmcs<F, Challenge, Tree>> {
                FriParameters {
                    log_blowup: settings.log_blowup,
                    log_final_poly_len: settings.log_final_poly_len,
                    max_log_arity: settings.max_log_arity,
                    num_queries: settings.num_queries,
                    batch_proof_of_work_bits: settings.early_bits,
                    commit_proof_of_work_bits: settings.early_bits,
                    query_proof_of_work_bits: settings.query_bits,
                    mmcs: ExtensionMmcs::new(tree(settings.fri_cap_height)),
                }
            }

            pub fn config(settings: Settings) -> Config {
                let config = Config::new(
                    TwoAdicFriPcs::new(
                        Radix2Dit::default(),
                        tree(settings.cap_height),
                        fri(settings),
                    ),
                    $new_challenger,
                );
                config
                    .with_ood_proof_of_work_bits(settings.early_bits)
                    .with_lookup_proof_of_work_bits(settings.early_bits)
            }

            pub fn hasher() -> $hasher {
                $new_hasher
            }

            pub fn prover(
                device: &gpu_field::Device,
                settings: Settings,
            ) -> gpu_field_plonky3::Prover<Config, $hasher> {
                gpu_field_plonky3::Prover::new(device, config(settings), hasher(), &fri(settings))
                    .unwrap()
            }
        }
    };
}

config! {
    baby_bear: BabyBear, 4;
    MerkleTreeMmcs<F, F, PaddingFreeSponge<Poseidon2BabyBear<16>, 16, 8, 8>, TruncatedPermutation<Poseidon2BabyBear<16>, 2, 8, 16>, 2, 8> =
        (PaddingFreeSponge::new(default_babybear_poseidon2_16()), TruncatedPermutation::new(default_babybear_poseidon2_16()));
    DuplexChallenger<F, Poseidon2BabyBear<16>, 16, 8> = DuplexChallenger::new(default_babybear_poseidon2_16());
    Sponge<F, 8> = Sponge::new(&Poseidon2::standard(16).unwrap(), 8).unwrap()
}

config! {
    koala_bear: KoalaBear, 4;
    MerkleTreeMmcs<F, F, PaddingFreeSponge<Poseidon2KoalaBear<24>, 24, 16, 8>, TruncatedPermutation<Poseidon2KoalaBear<16>, 2, 8, 16>, 2, 8> =
        (PaddingFreeSponge::new(default_koalabear_poseidon2_24()), TruncatedPermutation::new(default_koalabear_poseidon2_16()));
    DuplexChallenger<F, Poseidon2KoalaBear<24>, 24, 16> = DuplexChallenger::new(default_koalabear_poseidon2_24());
    Sponge<F, 8> = Sponge::new(&Poseidon2::standard(24).unwrap(), 16).unwrap().nodes(&Poseidon2::standard(16).unwrap()).unwrap()
}

config! {
    goldilocks: Goldilocks, 2;
    MerkleTreeMmcs<F, F, PaddingFreeSponge<Poseidon2Goldilocks<8>, 8, 4, 4>, TruncatedPermutation<Poseidon2Goldilocks<8>, 2, 4, 8>, 2, 4> =
        (PaddingFreeSponge::new(default_goldilocks_poseidon2_8()), TruncatedPermutation::new(default_goldilocks_poseidon2_8()));
    DuplexChallenger<F, Poseidon2Goldilocks<8>, 8, 4> = DuplexChallenger::new(default_goldilocks_poseidon2_8());
    Sponge<F, 4> = Sponge::new(&Poseidon2::standard(8).unwrap(), 4).unwrap()
}

type Lanes = PaddingFreeSponge<KeccakF, 25, 17, 4>;

config! {
    keccak: BabyBear, 4;
    MerkleTreeMmcs<F, u64, SerializingHasher<Lanes>, CompressionFunctionFromHasher<Lanes, 2, 4>, 2, 4> =
        (SerializingHasher::new(Lanes::new(KeccakF)), CompressionFunctionFromHasher::new(Lanes::new(KeccakF)));
    SerializingChallenger32<F, HashChallenger<u8, Keccak256Hash, 32>> = SerializingChallenger32::from_hasher(Vec::new(), Keccak256Hash);
    KeccakSponge = KeccakSponge
}

config! {
    keccak_bytes: BabyBear, 5;
    MerkleTreeMmcs<F, u8, SerializingHasher<Keccak256Hash>, CompressionFunctionFromHasher<Keccak256Hash, 2, 32>, 2, 32> =
        (SerializingHasher::new(Keccak256Hash), CompressionFunctionFromHasher::new(Keccak256Hash));
    SerializingChallenger32<F, HashChallenger<u8, Keccak256Hash, 32>> = SerializingChallenger32::from_hasher(Vec::new(), Keccak256Hash);
    gpu_field::hashes::Keccak256 = gpu_field::hashes::Keccak256
}

#[derive(Clone)]
pub struct Sha256;

impl CryptographicHasher<u8, [u8; 32]> for Sha256 {
    fn hash_iter<I: IntoIterator<Item = u8>>(&self, input: I) -> [u8; 32] {
        sha2::Sha256::digest(Vec::from_iter(input)).into()
    }
}

config! {
    goldilocks_bytes: Goldilocks, 2;
    MerkleTreeMmcs<F, u8, SerializingHasher<Sha256>, CompressionFunctionFromHasher<Sha256, 2, 32>, 2, 32> =
        (SerializingHasher::new(Sha256), CompressionFunctionFromHasher::new(Sha256));
    SerializingChallenger64<F, HashChallenger<u8, Keccak256Hash, 32>> = SerializingChallenger64::from_hasher(Vec::new(), Keccak256Hash);
    gpu_field::hashes::Sha256 = gpu_field::hashes::Sha256
}
