//! Each kind of kernel once, against the CPU back end.

use std::fmt::Debug;

use gpu_field::curves::multiples_of;
use gpu_field::fields::{BabyBear, BabyBear4, Goldilocks, Mersenne31};
use gpu_field::hashes::{Blake2s, Blake3, Keccak256, MerkleTree, Poseidon2, Sha256, Sponge};
use gpu_field::prelude::*;
use gpu_field::rings::{Ring, primes};
use gpu_field::{Error, Result};
use wasm_bindgen::prelude::*;

use crate::gpu;
use crate::support::{assert_same, random};

type F = BabyBear;

#[gpu_field(modulus = "2^64 - 2^40 + 1")]
struct TwoWords;

#[gpu_field(modulus = 1099511627791)]
struct ShortFq;
#[gpu_field(modulus = 274877560147)]
struct ShortFr;
/// A software adapter takes minutes to compile a curve of full size.
#[gpu_curve(base = ShortFq, scalar = ShortFr, a = -3, b = 39, generator = [88232046520, 619825837563])]
struct Short;

/// Two small bindings of a one-word field.
const LEN: usize = 1 << 15;

async fn compare<T: Element + PartialEq + Debug>(
    device: &Device,
    name: &str,
    run: impl Fn(&Device) -> Result<Column<T>>,
) {
    let found = async { run(device)?.to_vec_async().await }.await;
    let found = found.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_same(&found, &run(&Device::cpu()).unwrap().to_vec().unwrap(), name);
}

fn column<F: PrimeField>(device: &Device, len: usize) -> Result<Column<F>> {
    device.upload(&random(len, len as u64))
}

#[wasm_bindgen]
pub async fn with_transforms() {
    let device = &gpu().await;
    compare(device, "an NTT across buffers", |device| {
        let mut xs = column::<F>(device, LEN)?;
        Ntt::new(LEN)?.coset(F::GENERATOR).forward(&mut xs).map(|()| xs)
    })
    .await;
    compare(device, "an NTT with prepared twiddles", |device| {
        let mut xs = column::<TwoWords>(device, 64)?;
        Ntt::new(64)?.inverse(&mut xs).map(|()| xs)
    })
    .await;
    compare(device, "an extension of a matrix", |device| {
        let matrix = column::<F>(device, 5 * 64)?.take_matrix(5, Layout::RowMajor)?;
        Ntt::<F>::new(64)?.extend(&matrix, 2)?.to_layout(Layout::ColumnMajor)?.column(3)
    })
    .await;
    compare(device, "a joined extension", |device| {
        Ntt::<F>::new(1 << 13)?.extend(&column::<F>(device, 1 << 13)?, 2)
    })
    .await;
    compare(device, "an incomplete NTT and its product", |device| {
        let (ntt, mut xs) = (Ntt::incomplete(64, 2)?, column::<F>(device, 64)?);
        ntt.forward(&mut xs)?;
        ntt.mul(&xs, &xs)
    })
    .await;
    compare(device, "a circle FFT", |device| {
        let mut xs = column::<Mersenne31>(device, 256)?;
        CircleFft::new(256)?.inverse(&mut xs).map(|()| xs)
    })
    .await;
}

#[wasm_bindgen]
pub async fn with_helpers() {
    let device = &gpu().await;
    compare(device, "a scan and a fold", |device| {
        let xs = column::<F>(device, LEN)?.running_product()?;
        xs.scale(xs.sum()?)
    })
    .await;
    compare(device, "an expression", |device| {
        let xs = column::<F>(device, LEN)?;
        device
            .fuse(LEN)
            .run(|row| row.get(&xs) * row.get(xs.input().next()) - row.powers::<F>(F::GENERATOR))
    })
    .await;
    compare(device, "movement", |device| {
        let [even, odd] = column::<F>(device, LEN + 3)?.slice(3..)?.even_odd()?;
        odd.interleave(&even.add(&device.zeros(LEN / 2)?)?)?.gather(&[LEN - 1, 0, 7])
    })
    .await;
    compare(device, "an extension field", |device| {
        let matrix = column::<F>(device, 1024)?.take_matrix(4, Layout::RowMajor)?;
        let weights =
            device.powers::<BabyBear4>(BabyBear4::from_coefficients(&random(4, 2))?, 4)?;
        matrix.combine(&weights)?.square()
    })
    .await;
}

#[wasm_bindgen]
pub async fn with_exact_integers() -> Result<(), JsError> {
    let integers: Vec<BigInt> = (0..50).map(|power| BigInt::from(-3).pow(power)).collect();
    let column = gpu().await.upload_rns(&RnsBasis::for_bits(200)?, &integers)?;
    let expected: BigInt = integers.iter().map(|x| x * x - x).sum();
    assert_eq!(column.mul(&column)?.sub(&column)?.sum()?.to_bigints_async().await?, [expected]);
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_users_wgsl() -> Result<(), JsError> {
    let code = wgsl!(
        Fp = Goldilocks,
        "
        fn cube(x: Fp) -> Fp { return fp_mul(fp_square(x), x); }
        fn plus(x: Fp, y: Fp) -> Fp { return fp_add(x, y); }
        fn forged(x: Fp) -> FpWords { return array(0xffffffffu, 0xffffffffu); }
    "
    );
    let (device, xs) = (gpu().await, random::<Goldilocks>(100, 1));
    let column = device.upload(&xs)?;
    let cubes: Column<Goldilocks> = device.call(&code, "cube").input(&column).run()?;
    let expected: Vec<_> = xs.iter().map(|x| x * x * x).collect();
    assert_same(&cubes.to_vec_async().await?, &expected, "cubes");
    assert_eq!(device.call(&code, "plus").reduce(&column)?.read_async().await?, xs.iter().sum());
    let forged: Column<Goldilocks> = device.call(&code, "forged").input(&column).run()?;
    assert!(matches!(forged.add(&cubes)?.to_vec_async().await, Err(Error::UnreducedWords { .. })));
    let square: Goldilocks =
        device.eval_async("goldilocks_square(goldilocks_from_u32(7u))").await?;
    assert_eq!(square, Goldilocks::from(49));
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_provers_steps() {
    let device = &gpu().await;
    compare(device, "indices", |device| {
        let indices = device.upload(&(0..LEN as u32).map(|i| i * i % 1000).collect::<Vec<_>>())?;
        let picked =
            column::<F>(device, LEN + 1)?.gather_by(&indices.histogram(1000)?.running_sum()?)?;
        Column::concat(&[&picked, &column(device, LEN)?.scatter_add(&indices, 1000)?])
    })
    .await;
    compare(device, "sums of columns, and values", |device| {
        let matrix = device.eq_table(&random::<F>(15, 1))?.take_matrix(4, Layout::RowMajor)?;
        let sums = matrix.to_rows::<4>()?.to_matrix(Layout::ColumnMajor)?.column_sums()?;
        sums.scale(sums.dot(&sums)?.add(F::ONE)?.inverse()?)
    })
    .await;
    compare(device, "a round of a sumcheck", |device| {
        let xs = column::<F>(device, LEN)?;
        let sum = device
            .fuse(LEN / 2)
            .sum(|row| row.get(xs.input().strided(2, 0)) * row.get(xs.input().strided(2, 1)))?;
        device
            .upload_sparse(&[vec![(F::GENERATOR, 5), (F::ONE, 9)]], LEN / 2)?
            .mul(&xs.bind_low(sum)?)
    })
    .await;
}

#[wasm_bindgen]
pub async fn with_variables_that_start_as_zero_in_each_iteration() -> Result<(), JsError> {
    let code = wgsl!(
        "
        fn f(x: u32) -> u32 {
            var sum: u32;
            for (var i = 0u; i < 3u; i++) {
                var<function> /* a = 1: */ parts: array<u32, select(1, 3, 1 == 1)> // ;
                ;
                for (var j: u32; j < 2u && x > 0u; j++) { parts[i] += x + i; }
                var total: u32 = parts[0] + parts[1] + parts[2];
                sum += total;
            }
            return sum;
        }
    "
    );
    let device = gpu().await;
    let sums: Column<u32> = device.call(&code, "f").constant(5u32).rows(1).run()?;
    assert_eq!(sums.to_vec_async().await?, [36]);
    compare(&device, "a sparse row over two buffers", |device| {
        let row = [5, LEN - 1, 9].map(|index| (F::GENERATOR, index)).to_vec();
        device.upload_sparse(&[row], LEN)?.mul(&column(device, LEN)?)
    })
    .await;
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_table_and_staged_inputs() -> Result<(), JsError> {
    let code = wgsl!(Fp = F, "
        var<storage> table: array<FpWords>;
        fn f(xs: array<Fp, 9>, i: u32) -> Fp { return fp_add(fp_mul(xs[8], fp_constant(-2)), fp_load(table[(LAST - i)])); }
    ", "const LAST = 32767u;");
    let (device, xs) = (gpu().await, random::<F>(LEN, 1));
    let columns = [(); 9].map(|()| device.upload(&xs).unwrap());
    let found: Column<F> =
        device.call(&code, "f").array(&columns).row_index().table("table", &columns[0]).run()?;
    assert_same(
        &found.to_vec_async().await?,
        &(0..LEN).map(|i| xs[LEN - 1 - i] - xs[i].double()).collect::<Vec<_>>(),
        "f",
    );
    Ok(())
}

#[wasm_bindgen]
pub async fn with_an_msm() -> Result<(), JsError> {
    let (device, logarithms, scalars) =
        (gpu().await, random::<ShortFr>(5000, 1), random::<ShortFr>(5000, 2));
    let bases = multiples_of(Short::GENERATOR, &device.upload(&logarithms)?)?;
    bases.check_async().await?;
    let (msm, column) = (Msm::new(&bases)?, device.upload(&scalars)?);
    assert_eq!(
        msm.run_async(&column).await?,
        Short::GENERATOR * logarithms.iter().zip(scalars).map(|(x, y)| x * y).sum()
    );
    assert!(matches!(msm.run(&column), Err(Error::WouldBlock { twin: "run_async", .. })));
    Ok(())
}

#[wasm_bindgen]
pub async fn with_columns_of_points() {
    compare(&gpu().await, "sums and multiples", |device| {
        let points = device.filled(Short::GENERATOR, 70)?.mul(&column(device, 70)?)?;
        let doubles = points.add(&points)?;
        doubles.sub(&points.neg()?)
    })
    .await;
    let sum = gpu().await.filled(Short::GENERATOR, 70).and_then(|points| points.sum()).unwrap();
    assert_eq!(sum.read_async().await, Ok(Short::GENERATOR * ShortFr::from(70)));
}

#[wasm_bindgen]
pub async fn with_byte_hashes() {
    let device = &gpu().await;
    // A row has several of Blake3's chunks.
    let rows = |device: &Device| column::<F>(device, 9 * 600)?.take_matrix(600, Layout::RowMajor);
    compare(device, "Blake2s", |device| Blake2s.hash_rows(&rows(device)?)).await;
    compare(device, "Keccak", |device| Keccak256.hash_rows(&rows(device)?)).await;
    compare(device, "SHA-256", |device| Sha256.hash_rows(&rows(device)?)).await;
    compare(device, "Blake3", |device| MerkleTree::commit(&Blake3, &[&rows(device)?])?.cap(0))
        .await;
}

#[wasm_bindgen]
pub async fn with_trees_and_grinding() -> Result<(), JsError> {
    let (cells, sponge) =
        (random::<F>(600 * 11, 1), Sponge::<F, 8>::new(&Poseidon2::standard(16)?, 8)?);
    let mut results = Vec::new();
    for device in [gpu().await, Device::cpu()] {
        let [tall, short] = [600, 75]
            .map(|height| device.upload_matrix(&cells[..11 * height], 11, Layout::ColumnMajor));
        let (tall, short) = (tall?, short?);
        let tree = MerkleTree::commit(&sponge, &[&tall, &short])?;
        let openings = tree.open_async(&[&tall, &short], &device.upload(&[599u32, 3])?).await?;
        results.push((
            tree.root()?.read_async().await?,
            openings,
            Keccak256.grind_async(&device, b"seed", 6).await?,
        ));
        assert!(
            !device.info().is_gpu()
                || matches!(tree.paths(&[0]), Err(Error::WouldBlock { twin: "paths_async", .. }))
        );
    }
    assert_eq!(results[0], results[1]);
    Ok(())
}

#[wasm_bindgen]
pub async fn with_rings() -> Result<(), JsError> {
    const N: usize = 1 << 12;
    let integers: Vec<i64> =
        (0..2 * N as i64).map(|i| i.wrapping_mul(0x1e37_79b9_7f4a_7c15)).collect();
    for bits in [30, 62] {
        let (ring, mut results) =
            (Ring::new(N, &RnsBasis::new(&primes(N, bits, 2)?)?)?, Vec::new());
        for device in [gpu().await, Device::cpu()] {
            let x = ring.upload_integers(&device, &integers)?;
            results.push(x.mul(&x)?.automorphism(5)?.rescale()?.to_bigints_async().await?);
            assert!(
                !device.info().is_gpu()
                    || matches!(
                        x.to_residues(),
                        Err(Error::WouldBlock { twin: "to_residues_async", .. })
                    )
            );
        }
        assert!(results[0] == results[1]);
    }
    Ok(())
}
