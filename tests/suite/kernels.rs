//! Users' own kernels, through the compute layer.

use counting_sort::{Bucket, sort_digits};
use gpu_field::compute::{
    BufferRange, Checks, Dispatch, Grid, Kernel, Limits, Parameters, parameters,
};
use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::prelude::*;
use gpu_field::{Result, compute};

use crate::support::{CPU, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, assert_refused, random};

parameters! {
    struct Step {
        offset: u32,
        words: [u32; 3],
    }

    struct Short {
        offset: u32,
    }

    struct Long {
        offset: u32,
        words: [u32; 2],
    }
}

/// It encodes a word more than it declares.
struct Overlong;

impl Parameters for Overlong {
    const MEMBERS: &'static [(&'static str, Option<usize>)] = Step::MEMBERS;

    fn encode(&self, take: &mut dyn FnMut(&[u32])) {
        take(&[0]);
        take(&[0; 4]);
    }
}

const TEXT: &str = "struct Step { words: vec3<u32>, offset: u32 }
@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(7) var<storage, read> given: array<FpWords>;
/* [ */ @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    out[id.x + step.offset] = (id.x + step.words.z) + (groups.x << 20u);
}
@compute @workgroup_size(1) fn load() { out[0] = fp_to_canonical(fp_load(given[0]))[0]; }";

const STEP: Step = Step { offset: 0, words: [0, 0, 7] };

fn range(column: &mut Column<u32>) -> BufferRange {
    column.parts_mut().unwrap().remove(0).range
}

fn run<P: Parameters + 'static>(
    text: &str,
    entry: &str,
    parameters: &P,
    grid: impl Into<Grid>,
    bind: impl FnOnce(&mut Dispatch) -> &mut Dispatch,
) -> Result<()> {
    let (shader, mut recorder) =
        (WIDE.shader::<P>(&Wgsl::new(text).field::<BabyBear>("Fp"))?, WIDE.recorder()?);
    let entry = recorder.entry_point(&shader, entry);
    bind(recorder.dispatch_entry(&entry, parameters, grid));
    Ok(recorder.submit()?)
}

#[test]
fn the_counting_sort_spans_buffers() {
    fn check<F: PrimeField>(device: &Device, values: &[F]) {
        let sorted = sort_digits(&device.upload(values).unwrap()).unwrap();
        let mut digits: Vec<u32> =
            values.iter().map(|x| x.to_le_bytes().as_ref()[0].into()).collect();
        digits.sort_unstable();
        assert!(sorted.digits.to_vec().unwrap() == digits);
        let bucket = |run: &[u32]| Bucket {
            digit: run[0],
            start: digits.partition_point(|&digit| digit < run[0]) as u32,
            len: run.len() as u32,
        };
        let mut buckets: Vec<Bucket> = digits.chunk_by(u32::eq).map(bucket).collect();
        buckets.resize(256, Bucket { digit: 0, start: 0, len: 0 });
        assert_eq!(sorted.buckets.to_vec().unwrap(), buckets);
    }
    check(&WIDE_SPLIT, &random::<Bn254Fr>(40_000, 1));
    for len in [0, 9, 40_000] {
        check(&PORTABLE_SPLIT, &random::<BabyBear>(len, 2));
    }
    assert_refused(sort_digits(&CPU.zeros::<BabyBear>(1).unwrap()), "needs an adapter");
}

#[test]
fn ids_run_through_rows_and_slices() {
    let groups = 70_001;
    let expected: Vec<u32> = (0..2 * groups).map(|i| (i + 7) + (groups << 20)).chain([0]).collect();
    let count = WIDE.upload(&[0, groups]).unwrap().parts().unwrap().remove(0).range.slice(4..8);
    for grid in [Grid::Direct(groups), Grid::Indirect { count, max: 3 * groups }] {
        for work in [1, 1 << 40] {
            let mut out = WIDE.zeros(expected.len()).unwrap();
            run(TEXT, "main", &STEP, grid.clone(), |dispatch| {
                dispatch.bind("out", range(&mut out)).work(work)
            })
            .unwrap();
            assert!(out.to_vec().unwrap() == expected, "{grid:?}, {work}");
        }
    }
}

#[test]
fn a_range_binds_a_part_of_a_buffer() {
    let mut out = WIDE.zeros(70).unwrap();
    run(TEXT, "main", &STEP, 1, |dispatch| dispatch.bind("out", range(&mut out).slice(256..264)))
        .unwrap();
    assert_eq!(out.to_vec().unwrap()[63..67], [0, 7 + (1 << 20), 8 + (1 << 20), 0]);
}

#[test]
fn faults_reach_the_read_of_what_depends_on_them() {
    let spoiled = |entry, step: &Step, grid: Grid| {
        let (mut out, given) = (WIDE.zeros(4).unwrap(), WIDE.upload(&[u32::MAX]).unwrap());
        run(TEXT, entry, step, grid, |dispatch| {
            dispatch
                .bind("out", range(&mut out))
                .bind("given", given.parts().unwrap().remove(0).range)
        })
        .unwrap();
        assert_eq!(given.to_vec(), Ok(vec![u32::MAX]));
        out.slice(..1).unwrap().to_vec()
    };
    assert_refused(
        spoiled("main", &Step { offset: 1, ..STEP }, 2.into()),
        "out of range at line 6",
    );
    assert_refused(spoiled("load", &STEP, 1.into()), "loaded words of p or more");
    let count = WIDE.upload(&[3u32]).unwrap().value(0).unwrap().range().unwrap();
    assert_refused(
        spoiled("main", &STEP, Grid::Indirect { count, max: 2 }),
        "3 workgroups and has a bound of 2",
    );
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let (mut out, mut elsewhere, wide) =
        (WIDE.zeros(128).unwrap(), WIDE_SPLIT.zeros(2).unwrap(), WIDE.zeros::<u64>(2).unwrap());
    let (own, read_only) = (range(&mut out), out.parts().unwrap().remove(0).range);
    let bindings: [(_, &[_], _); 11] = [
        ("main", &[("ou", own.clone())], "`ou`, which its WGSL does not declare"),
        ("main", &[("out", own.clone()), ("out", own.clone())], "binds `out` twice"),
        ("main", &[], "does not bind `out`"),
        (
            "main",
            &[("out", own.clone()), ("outs", own.clone())],
            "`outs`, which its WGSL does not declare",
        ),
        ("main", &[("out", read_only.clone())], "only for reading"),
        ("main", &[("out", range(&mut elsewhere))], "another device"),
        ("main", &[("out", own.slice(4..8))], "no multiple of 256"),
        ("main", &[("out", own.slice(0..1024))], "not whole words within it"),
        (
            "load",
            &[("out", own.clone()), ("given", read_only)],
            "binds one buffer as `out` and as `given`",
        ),
        (
            "load",
            &[("out", own.clone()), ("given", wide.parts().unwrap().remove(0).range)],
            "elements of 8 bytes",
        ),
        ("other", &[], "no entry point \"other\""),
    ];
    for (entry, bindings, words) in bindings {
        assert_refused(
            run(TEXT, entry, &STEP, 1, |dispatch| {
                bindings
                    .iter()
                    .fold(dispatch, |dispatch, (name, range)| dispatch.bind(*name, range))
            }),
            words,
        );
    }
    assert_refused(
        run(TEXT, "main", &Short { offset: 0 }, 1, |dispatch| dispatch),
        "has the parameter `words`, and the Rust type does not",
    );
    assert_refused(
        run(TEXT, "main", &Long { offset: 0, words: [0; 2] }, 1, |dispatch| dispatch),
        "2 words in Rust, and 3 in the WGSL",
    );
    assert_refused(
        run(TEXT, "main", &Overlong, 1, |dispatch| dispatch.bind("out", &own)),
        "have 5 words, and their type declares 4",
    );
    assert_refused(
        run(&TEXT.replace("step.offset", "step.ofset"), "main", &STEP, 1, |dispatch| dispatch),
        "line 6",
    );
    assert_refused(
        run(&TEXT.replace("(groups.x << 20u)", "groups.x << 20u"), "main", &STEP, 1, |dispatch| {
            dispatch
        }),
        "line 6",
    );
    let aliased = "fn add(p: ptr<function, u32>, q: ptr<function, u32>) { *p += *q; }
        @compute @workgroup_size(1) fn main() { var x = 1u; add(&x, &x); }";
    assert_refused(run(aliased, "main", &STEP, 1, |dispatch| dispatch), "`add` reaches `x`");

    let mut recorder = WIDE.recorder().unwrap();
    recorder.copy(
        &[WIDE.upload(&[1u32; 128]).unwrap().parts().unwrap().remove(0).range],
        std::slice::from_ref(&own),
    );
    recorder.clear(own.read_only());
    assert_refused(recorder.submit().map_err(Into::into), "only for reading");
    assert_eq!(out.to_vec(), Ok(vec![0; 128]));
}

#[test]
fn a_checked_device_reports_an_unchecked_kernels_index() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Overrun;

    impl Kernel for Overrun {
        type Parameters = ();

        #[expect(unsafe_code, reason = "the test is of this")]
        // SAFETY: it runs only on a checked device, which keeps its index in range.
        const CHECKS: Checks = unsafe { Checks::none() };

        fn source(&self, _: &Limits) -> compute::Result<std::borrow::Cow<'static, str>> {
            Ok("@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n@compute @workgroup_size(1) fn main() { out[3] = 1u; }".into())
        }
    }

    let (mut out, mut recorder) = (WIDE_SPLIT.zeros(3).unwrap(), WIDE_SPLIT.recorder().unwrap());
    recorder.dispatch(&Overrun, &(), 1).bind("out", range(&mut out));
    recorder.submit().unwrap();
    assert_refused(out.to_vec(), "out of range at line 2");
}
