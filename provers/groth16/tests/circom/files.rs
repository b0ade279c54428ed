//! The library's readers.

use std::fs;
use std::io::Cursor;

use ark_bn254::Bn254;
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::Device;
use gpu_field_groth16::circom::{Zkey, proof_json, read_witness};
use gpu_field_groth16::{Prover, Result};
use gpu_field_snarkjs::{Circuit, Curve, Shape};

use crate::{patched, section, sections};

fn files() -> [Vec<u8>; 2] {
    let circuit = Circuit::new(Curve::Bn128, Shape::Random, 1);
    [fs::read(circuit.zkey_path()).unwrap(), circuit.wtns()]
}

fn prove(zkey: &[u8], wtns: &[u8]) -> Result<String> {
    let prover = Prover::from_zkey(&Device::cpu(), Zkey::<Bn254>::read(Cursor::new(zkey))?)?;
    Ok(proof_json(
        &prover.prove_assignment(&read_witness::<Bn254>(wtns)?, &mut StdRng::seed_from_u64(1))?,
    ))
}

#[test]
fn sections_and_coefficients_come_in_any_order() {
    let [zkey, wtns] = files();
    let reversed = |file: &[u8]| {
        let sections = sections(file)
            .into_iter()
            .rev()
            .flat_map(|(_, place)| &file[place.start - 12..place.end]);
        file[..12].iter().chain(sections).copied().collect::<Vec<u8>>()
    };
    let (mut shuffled, place) = (reversed(&zkey), section(&reversed(&zkey), 4));
    fastrand::Rng::with_seed(1)
        .shuffle(shuffled[place.start + 4..place.end].as_chunks_mut::<44>().0);
    assert_eq!(prove(&shuffled, &reversed(&wtns)).unwrap(), prove(&zkey, &wtns).unwrap());
}

#[test]
fn no_number_in_a_key_is_believed() {
    let [zkey, wtns] = files();
    let [header, coefficients, last] = [2, 4, 10].map(|id| section(&zkey, id).start);
    let (signals, delta) = (header + 72, header + 84 + 384);
    let cases: [(usize, &[u8], &str); 14] = [
        (4, &[9], "version 9"),
        (8, &[0xff; 4], "4294967295 sections"),
        (8, &[3], "it lacks section"),
        (header - 8, &[0xff; 8], "cut short"),
        (last - 12, &[5], "section 5 twice"),
        (header, &[0xff; 4], "a prime of 4294967295 bytes"),
        (header + 4, &[0], "neither BN254 nor BLS12-381"),
        (signals, &[0xff; 4], "for 4294967295 items"),
        (signals + 4, &[0xff; 4], "4294967295 public signals of 30"),
        (signals + 8, &[0, 0, 0, 8], "for 134217728 items"),
        (signals + 8, &[0, 0, 0, 16], "no power of two below 2^28"),
        (delta, &[0; 64], "would not hide"),
        (coefficients, &[0xff; 4], "for 4294967295 items"),
        (coefficients + 4 + 44 + 8, &[30], "index 1 is out of range"),
    ];
    for (at, bytes, words) in cases {
        let message = prove(&patched(&zkey, at, bytes), &wtns).unwrap_err().to_string();
        assert!(message.contains(words), "{words}: {message}");
    }
    let message =
        Zkey::<ark_bls12_381::Bls12_381>::read(Cursor::new(zkey)).unwrap_err().to_string();
    assert!(message.contains("for the curve BN254"), "{message}");
}

#[test]
fn a_damaged_file_gives_an_error_or_the_same_proof() {
    let (files, mut rng) = (files(), fastrand::Rng::with_seed(1));
    let (expected, mut errors) = (prove(&files[0], &files[1]).unwrap(), 0);
    for round in 0..80 {
        let mut damaged = files.clone();
        let file = &mut damaged[round % 2];
        // Most of the numbers that steer a reader are near a section's start.
        let place = rng.choice(sections(file)).unwrap().1;
        let at = if rng.bool() {
            rng.usize(place.start - 12..place.end.min(place.start + 90))
        } else {
            rng.usize(place)
        };
        if rng.u8(..4) == 0 {
            file.truncate(at)
        } else {
            file[at] ^= 1 << rng.u8(..8)
        }
        match prove(&damaged[0], &damaged[1]) {
            // The signals in no constraint may have any values, and the public one is part of the statement.
            Ok(proof) => assert!(
                proof == expected
                    || round % 2 == 1 && (32..64).contains(&(at - section(&files[1], 2).start)),
                "round {round}"
            ),
            Err(_) => errors += 1,
        }
    }
    assert!(errors > 60, "{errors}");
}
