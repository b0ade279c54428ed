//! What a call takes besides whole columns, and its reductions.

use std::sync::Arc;

use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;

use crate::support::{
    LAYOUTS, PORTABLE_SPLIT, SMALL_BINDING, WIDE, WIDE_SPLIT, assert_refused, assert_same,
    laid_out, ordered, random,
};

#[test]
fn rows_rotations_and_periods_in_both_orders() {
    let code = wgsl!(Fp = Goldilocks, "
        fn f(row: array<Fp, 3>, next: array<Fp, 3>, k: Fp, i: u32) -> Fp {
            return fp_add(fp_add(fp_mul(row[0], next[2]), fp_mul(row[1], k)), fp_sub(fp_from_u32(i), next[0]));
        }
    ");
    let len = SMALL_BINDING / 4;
    let (columns, ks) =
        ([1, 2, 3].map(|seed| random::<Goldilocks>(len, seed)), random::<Goldilocks>(8, 4));
    let [a, b, c] = &columns;
    let expected: Vec<_> = (0..len)
        .map(|i| {
            a[i] * c[(i + 5) % len] + b[i] * ks[i % 8] + Goldilocks::from(i as u64)
                - a[(i + 5) % len]
        })
        .collect();
    for (device, layout) in [&WIDE_SPLIT, &PORTABLE_SPLIT].into_iter().zip(LAYOUTS) {
        for order in [Order::Natural, Order::BitReversed] {
            let cells = laid_out(&columns.each_ref().map(|column| ordered(column, order)), layout);
            let (matrix, k) = (
                device.upload_matrix(&cells, 3, layout).unwrap(),
                device.upload(&ordered(&ks, order)).unwrap(),
            );
            let call = device
                .call(&code, "f")
                .order(order)
                .row(&matrix)
                .array(matrix.inputs().map(|input| input.rotated(5)));
            let found: Column<Goldilocks> =
                call.input(k.input().periodic()).row_index().run().unwrap();
            assert_same(
                &found.to_vec().unwrap(),
                &ordered(&expected, order),
                format_args!("{order:?}"),
            );
        }
    }
}

#[test]
fn more_inputs_and_results_than_a_kernel_binds() {
    let members: String = (0..9).map(|i| format!("r{i}: Fp, ")).collect();
    let results: Vec<String> = (0..9).map(|i| format!("fp_mul(sum, xs[{i}])")).collect();
    let text = format!(
        "struct Results {{ {members} }}
        fn f(xs: array<Fp, 40>, n: u32) -> Results {{
            var sum = fp_from_u32(n);
            for (var i = 0; i < 40; i++) {{ sum = fp_add(fp_double(sum), xs[i]); }}
            return Results({});
        }}",
        results.join(", ")
    );
    let (code, len) = (Wgsl::new(text).field::<Goldilocks>("Fp"), 700);
    let (xs, ns): (Vec<Vec<Goldilocks>>, Vec<u32>) =
        ((0..40).map(|seed| random(len, seed)).collect(), (0..2 * len as u32).collect());
    let at = |column: usize, row: usize| xs[column][(row + column) % len];
    let sum = |row| {
        (0..40)
            .fold(Goldilocks::from(2 * row as u64 + 1), |sum, column| sum + sum + at(column, row))
    };
    for device in [&WIDE_SPLIT, &PORTABLE_SPLIT] {
        let (columns, n): (Vec<_>, _) =
            (xs.iter().map(|x| device.upload(x).unwrap()).collect(), device.upload(&ns).unwrap());
        let inputs =
            columns.iter().zip(0..).map(|(column, rotation)| column.input().rotated(rotation));
        let found: [Column<Goldilocks>; 9] =
            device.call(&code, "f").array(inputs).input(n.input().strided(2, 1)).run().unwrap();
        for (column, found) in found.iter().enumerate() {
            assert_same(
                &found.to_vec().unwrap(),
                &(0..len).map(|row| sum(row) * at(column, row)).collect::<Vec<_>>(),
                column,
            );
        }
    }
}

#[test]
fn a_column_may_be_behind_pointers() {
    let (code, column) =
        (wgsl!("fn f(x: u32) -> u32 { return x + 1u; }"), Arc::new(WIDE.upload(&[4u32]).unwrap()));
    assert_eq!(
        WIDE.call(&code, "f").input(&column).run::<Column<u32>>().unwrap().to_vec().unwrap(),
        [5]
    );
}

fn lookups() -> Wgsl {
    wgsl!(
        Fp = Bn254Fr,
        "
        var<storage> values: array<FpWords>;
        var<storage, read> moves: array<u32>;
        fn look(i: u32) -> Fp {
            return fp_add(fp_load(values[moves[i]]), fp_load(values[arrayLength(&values) - 1u]));
        }
        fn first() -> u32 { return moves[0]; }
    "
    )
}

#[test]
fn tables_across_buffers() {
    let values = random::<Bn254Fr>(2 * SMALL_BINDING / 32 + 5, 1);
    let moves: Vec<u32> = (0..values.len()).map(|i| (i * 1237 % values.len()) as u32).collect();
    let expected: Vec<_> =
        moves.iter().map(|&i| values[i as usize] + values[values.len() - 1]).collect();
    for device in [&WIDE_SPLIT, &PORTABLE_SPLIT] {
        let (code, table, indices) =
            (lookups(), device.upload(&values).unwrap(), device.upload(&moves).unwrap());
        let call =
            device.call(&code, "look").table("values", &table).table("moves", &indices).row_index();
        assert_same(
            &call.clone().rows(moves.len()).run::<Column<Bn254Fr>>().unwrap().to_vec().unwrap(),
            &expected,
            "look",
        );
        assert_refused(
            call.rows(moves.len() + 1).run::<Column<Bn254Fr>>().unwrap().to_vec(),
            "out of range at line 5",
        );
    }
}

#[test]
fn wrong_tables() {
    let (code, words, none) =
        (lookups(), WIDE.upload(&[1u32]).unwrap(), WIDE.zeros::<u32>(0).unwrap());
    let first = || WIDE.call(&code, "first").rows(1);
    assert_refused(first().table("moves", &none).run::<Column<u32>>().unwrap().to_vec(), "line 7");
    assert_refused(first().run::<Column<u32>>(), "reads the table `moves`");
    assert_refused(first().table("move", &words).run::<Column<u32>>(), "no table \"move\"");
    assert_refused(
        first().table("moves", &words).table("values", &words).run::<Column<u32>>(),
        "the table `values` has its elements",
    );
    for (text, words) in [
        ("var<storage, read_write> t: array<u32>;", "only read"),
        ("var<storage> t: array<Fp>;", "write `FpWords`"),
        (
            "var<storage> t: array<u32>; fn g() -> u32 { let p = &t; return (*p)[0]; }",
            "has no pointer",
        ),
    ] {
        let code =
            Wgsl::new(format!("{text} fn f() -> u32 {{ return 1u; }}")).field::<BabyBear>("Fp");
        assert_refused(WIDE.call(&code, "f").rows(1).run::<Column<u32>>(), words);
    }
    let large = PORTABLE_SPLIT.zeros::<u32>(2 * SMALL_BINDING).unwrap();
    assert_refused(
        PORTABLE_SPLIT.call(&code, "first").rows(1).table("moves", &large).run::<Column<u32>>(),
        "take 8 buffers",
    );
}

/// Maps x -> ax + b compose associatively, and do not commute.
#[test]
fn a_reduction_keeps_the_order() {
    let code = wgsl!(
        Fp = BabyBear,
        "
        fn then(f: array<Fp, 2>, g: array<Fp, 2>, k: Fp) -> array<Fp, 2> {
            return array(fp_mul(f[0], g[0]), fp_mul(fp_add(fp_mul(f[1], g[0]), g[1]), k));
        }
    "
    );
    for (device, len) in
        [(&WIDE_SPLIT, 1), (&WIDE_SPLIT, 7), (&WIDE_SPLIT, 20_003), (&PORTABLE_SPLIT, 1 << 14)]
    {
        let maps: Vec<[BabyBear; 2]> = random(2 * len, 1).as_chunks().0.to_vec();
        let found = device
            .call(&code, "then")
            .constant(BabyBear::ONE)
            .reduce(&device.upload(&maps).unwrap())
            .unwrap();
        assert_eq!(
            found.read().ok(),
            maps.into_iter().reduce(|f, g| [f[0] * g[0], f[1] * g[0] + g[1]]),
            "{len}"
        );
    }
    assert_refused(
        WIDE.call(&code, "then").reduce(&WIDE.zeros::<[BabyBear; 2]>(0).unwrap()),
        "the column to reduce",
    );
}
