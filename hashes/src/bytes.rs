//! The hashes of bytes.

use gpu_field_compute::Waiting;
use gpu_field_runtime::{Device, Element, Result};

use crate::function::Function;
use crate::grind::Puzzle;
use crate::hasher::{Absorbs, RowHasher, Sealed};

macro_rules! hashers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It takes a row's stored bytes, and a node's 64. A digest is the 32 bytes as little-endian words.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl Sealed for $name {
            fn __rows(&self) -> Function {
                Function::$name
            }
        }

        impl RowHasher for $name {
            type Digest = [u32; 8];
        }

        #[expect(unsafe_code, reason = "the trait guards a sponge's elements")]
        // SAFETY: it takes any words.
        unsafe impl<T: Element> Absorbs<T> for $name {}

        impl $name {
            /// The least nonce for which the digest of `prefix` and then the nonce's 8 bytes has `bits` low zero bits, where
            /// both numbers are little-endian. It waits. The prefix has at most 1,016 bytes, and `bits` is at most 48.
            pub fn grind(self, device: &Device, prefix: &[u8], bits: u32) -> Result<u64> {
                device.block("grind_async", Puzzle::of_bytes(Function::$name, prefix, bits)?.solve(device, Waiting::Blocking))
            }

            /// `grind` without blocking.
            pub async fn grind_async(self, device: &Device, prefix: &[u8], bits: u32) -> Result<u64> {
                Puzzle::of_bytes(Function::$name, prefix, bits)?.solve(device, Waiting::Async).await
            }
        }
    )*};
}

hashers! {
    /// BLAKE2s-256, with no key.
    Blake2s;
    /// BLAKE3, with no key.
    Blake3;
    /// Keccak-256, with the original padding that Ethereum uses, and not SHA-3's.
    Keccak256;
    /// Plonky3's `PaddingFreeSponge<KeccakF, 25, 17, 4>`. It overwrites its rate and pads only to a whole lane, so it is
    /// for rows whose length the verifier knows.
    KeccakSponge;
    /// SHA-256.
    Sha256;
}
