//! An extension together with its prime field, against the host's arithmetic.

use gpu_field::fields::*;
use gpu_field::prelude::*;

use super::{Bn254Fq2, Tested};
use crate::support::{
    CPU, LAYOUTS, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, all_devices, assert_refused, assert_same,
    laid_out, ordered, random,
};

#[gpu_extension(base = BabyBear, degree = 3, nonresidue = 2)]
struct Cubic;

/// With three coordinates, a small binding holds fewer elements than a third of its coordinates.
const LENS: [usize; 4] = [0, 1, 5000, 16_385];

fn elementwise<E: Tested>(device: &Device, len: usize) {
    let (xs, ys, k) = (E::random(len, 1), random::<E::PrimeSubfield>(len, 2), random(1, 3)[0]);
    let (a, b) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
    let expect = |found: gpu_field::Result<Column<E>>, each: &dyn Fn(usize) -> E| {
        assert_same(
            &found.unwrap().to_vec().unwrap(),
            &(0..len).map(each).collect::<Vec<E>>(),
            device.info(),
        );
    };
    expect(a.mul_prime(&b), &|i| xs[i].mul_prime(ys[i]));
    expect(a.scale_prime(k), &|i| xs[i].mul_prime(k));
    expect(b.lift(), &|i| E::lifted(ys[i]));

    let parts = a.to_prime_columns().unwrap();
    assert_eq!(parts.len(), E::DIMENSION);
    for (position, part) in parts.iter().enumerate() {
        let expected: Vec<_> = xs.iter().map(|x| x.coordinates()[position]).collect();
        assert_same(&part.to_vec().unwrap(), &expected, device.info());
    }
    expect(Column::from_prime_columns(&parts), &|i| xs[i]);
}

#[test]
fn products_and_coordinates() {
    for (device, len) in all_devices().into_iter().flat_map(|device| LENS.map(|len| (device, len)))
    {
        elementwise::<Qm31>(device, len);
        elementwise::<Cubic>(device, len);
    }
    elementwise::<Bn254Fq2>(&WIDE_SPLIT, 2100);
}

/// Too long for one kernel, with values of both kinds alive across the cuts.
fn expression<E: Tested>(device: &Device, rounds: usize) {
    const ROWS: usize = 4200;
    let (xs, alpha, k) =
        (E::random(ROWS, 1), E::random(1, 2)[0], random::<E::PrimeSubfield>(1, 3)[0]);
    let cells = [4, 5].map(|seed| random::<E::PrimeSubfield>(ROWS, seed));
    let trace =
        device.upload_matrix(&laid_out(&cells, Layout::RowMajor), 2, Layout::RowMajor).unwrap();
    let secure = device.upload(&xs).unwrap();
    let outputs = device.fuse(ROWS).run(|row| {
        let (mut base, mut sum) = (row.get(trace.input(0)), row.get(&secure));
        for _ in 0..rounds {
            base = base * row.get(trace.input(1).next()) - k;
            sum = (base.lift::<E>() - sum) * alpha + row.get(&secure) * base.lift::<E>();
        }
        [sum, -base.lift::<E>() * row.powers(k).lift::<E>()]
    });
    let mut expected = [Vec::new(), Vec::new()];
    for row in 0..ROWS {
        let (mut base, mut sum) = (cells[0][row], xs[row]);
        for _ in 0..rounds {
            base = base * cells[1][(row + 1) % ROWS] - k;
            sum = (E::lifted(base) - sum) * alpha + xs[row].mul_prime(base);
        }
        expected[0].push(sum);
        expected[1].push(E::lifted(-base * k.pow(&[row as u64])));
    }
    for (found, expected) in outputs.unwrap().iter().zip(expected) {
        assert_same(&found.to_vec().unwrap(), &expected, device.info());
    }
}

#[test]
fn both_kinds_in_one_expression() {
    for device in [&CPU, &WIDE, &PORTABLE_SPLIT] {
        expression::<Qm31>(device, 20);
    }
    expression::<Cubic>(&WIDE_SPLIT, 25);
    expression::<Goldilocks2>(&WIDE, 25);
}

fn contractions<E: Tested>(device: &Device, height: usize, width: usize) {
    let columns: Vec<Vec<E::PrimeSubfield>> =
        (0..width).map(|seed| random(height, seed as u64)).collect();
    let (across, down, z) = (E::random(width, 1), E::random(height, 2), E::random(1, 3)[0]);
    let combined: Vec<E> = (0..height)
        .map(|row| across.iter().zip(&columns).map(|(w, column)| w.mul_prime(column[row])).sum())
        .collect();
    let dots: Vec<E> = columns
        .iter()
        .map(|column| down.iter().zip(column).map(|(w, &x)| w.mul_prime(x)).sum())
        .collect();
    let values: Vec<E> = columns
        .iter()
        .map(|column| column.iter().rfold(E::ZERO, |sum, &x| sum * z + E::lifted(x)))
        .collect();

    let (across, down) = (device.upload(&across).unwrap(), device.upload(&down).unwrap());
    for layout in LAYOUTS {
        let matrix = device.upload_matrix(&laid_out(&columns, layout), width, layout).unwrap();
        let found = [matrix.combine(&across), matrix.dot_lifted(&down), matrix.evaluate_lifted(z)];
        for (found, expected) in found.into_iter().zip([&combined, &dots, &values]) {
            assert_same(&found.unwrap().to_vec().unwrap(), expected, format_args!("{matrix:?}"));
        }
    }
    let first = device.upload(&columns[0]).unwrap();
    let found = [first.dot_lifted(&down), first.evaluate_lifted(z)];
    assert_eq!(found.map(|value| value.unwrap().read().unwrap()), [dots[0], values[0]]);
}

#[test]
fn a_matrix_times_a_vector_in_either_direction() {
    for [height, width] in [[0, 3], [1, 1], [1030, 37], [70_001, 2], [3, 9001]] {
        all_devices().into_iter().for_each(|device| contractions::<Qm31>(device, height, width));
        contractions::<Cubic>(&WIDE_SPLIT, height, width);
    }
    contractions::<Qm31>(&WIDE, 300, 3000);
    contractions::<Bn254Fq2>(&WIDE_SPLIT, 2100, 3);
}

#[test]
fn an_ntt_acts_on_each_coordinate() {
    let cases = [(&CPU, 9), (&WIDE, 0), (&WIDE, 1), (&WIDE, 11), (&PORTABLE_SPLIT, 13)];
    for ((device, bits), layout) in
        cases.into_iter().flat_map(|case| LAYOUTS.map(|layout| (case, layout)))
    {
        let ntt = Ntt::new(1 << bits).unwrap().coset(BabyBear::GENERATOR);
        let columns = [1, 2].map(|seed| Cubic::random(1 << bits, seed));
        let by_coordinates = |column: &Vec<Cubic>| {
            let mut parts = CPU.upload(column).unwrap().to_prime_columns().unwrap();
            parts.iter_mut().for_each(|part| ntt.forward(part).unwrap());
            Column::<Cubic>::from_prime_columns(&parts).unwrap().to_vec().unwrap()
        };
        let expected = columns.each_ref().map(by_coordinates);
        let mut matrix = device.upload_matrix(&laid_out(&columns, layout), 2, layout).unwrap();
        ntt.forward(&mut matrix).unwrap();
        assert_same(
            &matrix.to_vec().unwrap(),
            &laid_out(&expected, layout),
            format_args!("{matrix:?}"),
        );
        ntt.inverse(&mut matrix).unwrap();
        assert_same(
            &matrix.to_vec().unwrap(),
            &laid_out(&columns, layout),
            format_args!("{matrix:?}"),
        );
    }
}

#[test]
fn an_extended_column_has_its_polynomials_values() {
    let (coefficients, shift) = (BabyBear4::random(16, 1), BabyBear::GENERATOR);
    let values = |shift: BabyBear, n: usize| -> Vec<BabyBear4> {
        let points = (0..n as u64).map(|i| shift * BabyBear::root_of_unity(n).unwrap().pow(&[i]));
        points.map(|x| coefficients.iter().rfold(BabyBear4::ZERO, |sum, &c| sum * x + c)).collect()
    };
    let (from, to) =
        (Ntt::new(16).unwrap(), Ntt::new(64).unwrap().coset(shift).evaluations(Order::BitReversed));
    for device in [&CPU, &WIDE] {
        let extension =
            from.extend_to(&device.upload(&values(BabyBear::ONE, 16)).unwrap(), &to).unwrap();
        assert_eq!(extension.to_vec(), Ok(ordered(&values(shift, 64), Order::BitReversed)));
    }
}

#[test]
fn users_wgsl_takes_an_extension_and_guards_each_coordinate() {
    let code = wgsl!(
        Fp = Mersenne31,
        Fq = Qm31,
        "
        fn quotient(x: Fq, y: FpWords) -> Fq {
            return fq_mul(fq_inverse(x), fq_load(array(y[0], 0u, 0u, 0u)));
        }
        fn raw(word: u32) -> FqWords { return array(1u, 2u, word, 4u); }
    "
    );
    let (xs, ys) = (Qm31::random(100, 1), random::<Mersenne31>(100, 2));
    let (a, b) = (WIDE.upload(&xs).unwrap(), WIDE.upload(&ys).unwrap());
    let found: Column<Qm31> = WIDE.call(&code, "quotient").input(&a).input(&b).run().unwrap();
    assert_eq!(found.to_vec(), Ok(xs.iter().zip(ys).map(|(&x, y)| Qm31::lifted(y) / x).collect()));
    assert_eq!(WIDE.eval("qm31_square(qm31_from_u32(3u))"), Ok(Qm31::from(9)));

    let raw = |word: u32| {
        let words = WIDE.upload(&[word]).unwrap();
        WIDE.call(&code, "raw").input(&words).run::<Column<Qm31>>().unwrap().to_vec()
    };
    assert_eq!(raw(0x7fff_fffe).unwrap()[0].to_string(), "[[1, 2], [2147483646, 4]]");
    assert_refused(raw(0x7fff_ffff), "words of p or more");
}

#[test]
fn mismatches_are_refused() {
    let (secure, base) = (WIDE.zeros::<Qm31>(4).unwrap(), WIDE.zeros::<Mersenne31>(4).unwrap());
    let (short, foreign) = (base.slice(..3).unwrap(), CPU.zeros::<Mersenne31>(4).unwrap());
    let matrix = Matrix::from_columns([&short; 5], Layout::ColumnMajor).unwrap();
    assert_refused(secure.mul_prime(&short), "expected 4, found 3");
    assert_refused(secure.mul_prime(&foreign), "two devices");
    assert_refused(matrix.combine(&secure), "expected 5, found 4");
    assert_refused(matrix.dot_lifted(&secure), "expected 3, found 4");
    assert_refused(foreign.dot_lifted(&secure), "two devices");
    assert_refused(
        Column::<Qm31>::from_prime_columns([&base; 2]),
        "4 coordinates, and there are 2",
    );
    assert_refused(Column::<Cm31>::from_prime_columns([&base, &short]), "expected 4, found 3");
    assert_refused(Column::<Cm31>::from_prime_columns([&base, &foreign]), "two devices");
}
