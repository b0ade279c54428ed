//! Opening, waiting and failing, where nothing can block.

use gpu_field::__private::{Flavours, Injection, inject, lose};
use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;
use gpu_field::{Error, Result};
use wasm_bindgen::prelude::*;

use crate::gpu;
use crate::support::{assert_refused, assert_same, random};

#[wasm_bindgen(raw_module = "./mocks.js")]
extern "C" {
    #[wasm_bindgen(js_name = refuseNextBuffer)]
    fn refuse_next_buffer();
    #[wasm_bindgen(js_name = refuseNextShader)]
    fn refuse_next_shader();
    #[wasm_bindgen(js_name = refuseUnlessHighPerformance)]
    fn refuse_unless_high_performance();
    #[wasm_bindgen(js_name = removeWebGpu)]
    fn remove_webgpu();
}

async fn squares(device: &Device) -> Result<Vec<BabyBear>> {
    device.upload(&random(999, 1))?.square()?.to_vec_async().await
}

fn expected_squares() -> Vec<BabyBear> {
    random::<BabyBear>(999, 1).iter().map(|x| x * x).collect()
}

#[track_caller]
fn assert_lost<T: std::fmt::Debug>(outcome: Result<T>) {
    assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{outcome:?}");
}

#[wasm_bindgen]
pub async fn with_blocking_calls_that_name_their_twins() -> Result<(), JsError> {
    let device = Device::new_async().await?;
    assert!(device.info().is_portable() && Device::adapters_async().await?.len() == 1);
    let column = device.zeros::<BabyBear>(4)?;
    let integers = device.upload_residues(&RnsBasis::new(&[7])?, &[3])?;
    assert_refused(Device::new(), "`Device::new_async`");
    assert_refused(Device::gpu(), "`Device::gpu_async`");
    assert_refused(Device::adapters(), "`Device::adapters_async`");
    assert_refused(device.wait(), "`wait_async`");
    assert_refused(device.eval::<BabyBear>("baby_bear_one()"), "`eval_async`");
    assert_refused(column.to_vec(), "`to_vec_async`");
    assert_refused(column.read_into(&mut [BabyBear::ONE; 4]), "`read_into_async`");
    assert_refused(column.value(0)?.read(), "`read_async`");
    assert_refused(integers.to_residues(), "`to_residues_async`");
    assert_refused(integers.to_bigints(), "`to_bigints_async`");
    let executor = Executor::new(device.clone()).threshold(0).allow_software(true);
    assert_refused(executor.run(1, |_| Ok(())), "`run_async`");
    assert_refused(Device::builder().verify(true).gpu_async().await, "`verify`");
    assert_eq!(column.value(3)?.read_async().await?, BabyBear::ZERO);
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_column_over_the_default_binding() -> Result<(), JsError> {
    let (device, xs) = (Device::gpu_async().await?, random::<BabyBear>(1000, 1));
    let (len, padding) = ((1 << 25) + 4, device.upload(&xs)?);
    let zeros = device.zeros::<BabyBear>(len)?;
    assert_same(&zeros.slice(len - 1000..)?.add(&padding)?.to_vec_async().await?, &xs, "the tail");
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_lost_device() -> Result<(), JsError> {
    let device = gpu().await;
    let executor = Executor::new(device.clone()).threshold(0).allow_software(true);
    assert_same(&executor.run_async(1, squares).await?, &expected_squares(), "before");
    let column = device.upload(&random::<BabyBear>(9, 1))?.square()?;
    lose(&device);
    assert_lost(column.to_vec_async().await);
    assert_lost(column.neg());
    assert_lost(device.wait_async().await);
    assert_same(&executor.run_async(1, squares).await?, &expected_squares(), "after");
    assert_eq!((executor.counts().gpu_runs, executor.counts().fallbacks), (1, 1));
    assert_same(&squares(&gpu().await).await?, &expected_squares(), "on a new device");
    Ok(())
}

#[wasm_bindgen]
pub async fn with_a_refusal_that_spoils_only_what_depends_on_it() -> Result<(), JsError> {
    let (device, xs) = (gpu().await, random::<BabyBear>(999, 1));
    assert_same(&squares(&device).await?, &expected_squares(), "before");
    let mut bystander = device.upload(&xs)?;

    refuse_next_buffer();
    let refused = device.upload(&xs[..9])?;
    bystander.neg_assign()?;
    let dependent = refused.square()?.resized(999)?;
    assert!(matches!(dependent.to_vec_async().await, Err(Error::OutOfMemory { .. })));
    assert!(matches!(refused.neg(), Err(Error::OutOfMemory { .. })));
    drop(refused);
    assert_same(&device.upload(&xs[..9])?.to_vec_async().await?, &xs[..9], "the same size again");

    refuse_next_shader();
    let cubes = || device.map([&bystander], |[x]| x * x * x);
    let (refused, squared) = (cubes()?, bystander.square()?);
    assert_same(&squared.to_vec_async().await?, &expected_squares(), "beside the refusals");
    assert!(matches!(device.wait_async().await, Err(Error::Kernel { .. })));
    assert!(matches!(refused.to_vec_async().await, Err(Error::Kernel { .. })));
    let expected: Vec<BabyBear> = xs.iter().map(|x| -(x * x * x)).collect();
    assert_same(&cubes()?.to_vec_async().await?, &expected, "the same kernel again");
    Ok(device.wait_async().await?)
}

#[wasm_bindgen]
pub async fn with_a_preference_for_the_strong_gpu() {
    refuse_unless_high_performance();
    assert!(Device::gpu_async().await.is_ok());
}

#[wasm_bindgen]
pub async fn with_texts_at_the_limits() -> Result<(), JsError> {
    let device = gpu().await;
    let run = async |body: String| {
        let code = Wgsl::new(format!("fn f(x: u32) -> u32 {{ {body} }}"));
        device.call(&code, "f").constant(5u32).rows(1).run::<Column<u32>>()?.to_vec_async().await
    };
    let arms = |count: u32| {
        (0..count).map(|i| format!("if x == {i}u {{ return 9u; }} else ")).collect::<String>()
            + "{ return x; }"
    };
    let sum = |operators: usize| format!("return x{};", " + x".repeat(operators));
    assert_eq!([run(arms(20)).await?, run(sum(125)).await?], [[9], [5 * 126]]);
    assert_eq!(run(format!("return {}x{};", "min(x, ".repeat(30), ")".repeat(30))).await?, [5]);
    assert_refused(run(arms(5000)).await, "over 127 deep");
    assert_refused(run(sum(5000)).await, "over 128 operators");
    assert_refused(
        run("var t = array(1u, 2u); return t[x] / x;".to_owned()).await,
        "out of range at line 1",
    );
    Ok(())
}

#[wasm_bindgen]
pub async fn with_wrong_kernels_and_a_pass_cut_short() {
    let device = gpu().await;
    inject(&device, Injection::WrongResults(Flavours::Both), 0);
    for _ in 0..2 {
        assert!(matches!(squares(&device).await, Err(Error::SelfTest { .. })));
    }
    let device = gpu().await;
    inject(&device, Injection::PassCutShort, 0);
    assert_lost(squares(&device).await);
    let device = gpu().await;
    inject(&device, Injection::LostTransfer, 0);
    assert_lost(squares(&device).await);
}

#[wasm_bindgen]
pub async fn with_a_wrong_first_result() -> Result<(), JsError> {
    let (device, ntt) = (gpu().await, Ntt::new(256)?);
    let mut column = device.upload(&random::<BabyBear>(256, 1))?;
    ntt.forward(&mut column)?;
    device.wait_async().await?;
    inject(&device, Injection::WrongResult, 0);
    let cubes = device.map([&column], |[x]| x * x * x)?;
    assert!(matches!(cubes.to_vec_async().await, Err(Error::Verification { .. })));
    Ok(())
}

#[wasm_bindgen]
pub async fn with_kernels_of_its_own() -> Result<(), JsError> {
    let device = Device::builder().max_binding_size(4 << 10).gpu_async().await?;
    let xs = random::<BabyBear>(3000, 1);
    let sorted = counting_sort::sort_digits(&device.upload(&xs)?)?;
    let mut digits: Vec<u32> = xs.iter().map(|x| x.to_le_bytes().as_ref()[0].into()).collect();
    digits.sort_unstable();
    let moved = sorted.digits.to_device_async(&gpu().await).await?;
    assert_same(&moved.to_vec_async().await?, &digits, "the digits");
    Ok(())
}

#[wasm_bindgen]
pub async fn without_an_adapter() -> Result<(), JsError> {
    for step in [|| (), remove_webgpu] {
        step();
        assert!(matches!(Device::gpu_async().await, Err(Error::NoAdapter { .. })));
        let device = Device::new_async().await?;
        assert!(!device.info().is_gpu());
        assert_same(&squares(&device).await?, &expected_squares(), "the CPU back end");
    }
    Ok(())
}
