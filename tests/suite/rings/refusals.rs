//! What a ring and its polynomials refuse.

use gpu_field::prelude::*;
use gpu_field::rings::{Polynomials, Ring, primes};

use super::{devices, ring};
use crate::support::{CPU, WIDE_SPLIT, assert_refused};

#[test]
fn a_ring_names_the_modulus_and_its_condition() {
    let new = |n, moduli: &[u64]| Ring::new(n, &RnsBasis::new(moduli).unwrap());
    for n in [0, 1, 12, 1 << 18] {
        assert_refused(new(n, &[17]), "a power of two from 2 to 131072");
    }
    assert_refused(new(16, &[97, 17]), "index 1 is 17; a ring's must be 1 modulo 2n = 32");
    assert_refused(new(16, &[97, 33]), "index 1 is 33; a ring's must be prime");
    assert_refused(
        new(16, &[0xffff_ffff_0000_0001]),
        "is 18446744069414584321; a ring's must have at most 62 bits",
    );
    assert_refused(
        new(2, &[primes(2, 30, 128).unwrap(), vec![5]].concat()),
        "1 to 128 primes, and not 129",
    );

    let basis = RnsBasis::new(&[17, 97]).unwrap();
    assert_refused(Ring::with_roots(4, &basis, &[2]), "each prime takes one psi");
    for psi in [0, 1, 4, 3, 19, u64::MAX] {
        assert_refused(
            Ring::with_roots(4, &basis, &[psi, 33]),
            &format!("psi is {psi} for the modulus 17"),
        );
    }
    assert_refused(primes(1 << 16, 18, 2), "only 0 primes of 18 bits are 1 modulo 2n = 131072");
    assert_refused(primes(16, 63, 1), "3 to 62 bits, and not 63");
    assert_refused(primes(16, 30, usize::MAX), "1 to 128 primes");
}

#[test]
fn operands_that_do_not_fit() {
    let (basis, longer) = (RnsBasis::new(&[17, 97]).unwrap(), ring(8, &[(30, 1)]));
    let (own, other_root) =
        (Ring::new(4, &basis).unwrap(), Ring::with_roots(4, &basis, &[8, 33]).unwrap());
    for device in devices() {
        assert_refused(
            own.upload(device, &[0; 12]),
            "12 residues are no whole number of polynomials, which have 8 each",
        );
        assert_refused(own.upload_integers(device, &[0; 5]), "5 integers are no whole number");
        assert_refused(
            own.upload(device, &[0, 0, 0, 0, 17, 0, 0, 0, 0, 17, 0, 0, 0, 0, 0, 0]),
            "index 9, of item 1, is 17; it must be below its modulus, 17",
        );
        assert_refused(own.zeros(device, usize::MAX), "over the limit");

        let zeros = |ring: &Ring, len| ring.zeros(device, len).unwrap();
        let x = zeros(&own, 2);
        assert_refused(x.add(&zeros(&own, 3)), "expected 2, found 3");
        assert_refused(
            x.mul(&zeros(&other_root, 2)),
            "the prime 17 with psi = 2, and the other the prime 17 with psi = 8",
        );
        assert_refused(
            x.sub(&x.rescale().unwrap()),
            "in channel 1 one has the prime 97 with psi = 33, and the other none",
        );
        assert_refused(
            Polynomials::concat([&x, &zeros(&longer, 1)]),
            "one has n = 4, and the other 8",
        );
        assert_refused(x.convert(&longer), "one has n = 4, and the other 8");
        assert_refused(x.add(&own.zeros(&Device::cpu(), 2).unwrap()), "on two devices");
        assert_refused(x.rescale_to(&other_root), "no channel with the prime 17 and psi = 8");
        assert_refused(x.rescale().unwrap().rescale(), "one prime");
        assert_refused(x.automorphism(4), "must be odd");
        assert_refused(x.select(0..), "no polynomial 2 in a batch of 2");
        assert_refused(x.select_channels([2]), "no channel 2 in a ring of 2 primes");
        assert_refused(x.select_channels([1, 1]), "channel 1 is selected twice");
        assert_refused(x.select_channels(0..0), "1 to 128 primes, and not 0");
        assert_refused(Polynomials::sum_of_products([]), "is empty");
    }
    let large = ring(1 << 14, &[(30, 2)]).zeros(&CPU, 1).unwrap();
    assert_refused(large.to_device(&WIDE_SPLIT), "of 131072 bytes does not fit a binding");
}
