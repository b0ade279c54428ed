use gpu_field::fields::BabyBear;
use gpu_field::wgsl;

fn main() {
    let _ = wgsl!(Fp = BabyBear, "
        fn cube(x: Fp) -> Fp {
            return fp_mul(fp_sqare(x), x);
        }
    ");
    let _ = wgsl!(Fp = BabyBear, "fn f(x: Fp) -> Fp { return fp_add(x, 1u); }");
    let _ = wgsl!(Fp = BabyBear, "fn f(x: Fp) -> Fp { return x * x; }");
    let _ = wgsl!("fn f(x: u32) -> u32 { return x >> 1u & 1u; }");
    let _ = wgsl!("fn min(a: u32, b: u32) -> u32 { return a; }");
    let _ = wgsl!("@group(0) @binding(0) var<uniform> n: u32;");
    let _ = wgsl!(Fp = BabyBear, fp = BabyBear, "");
    let _ = wgsl!(Fé = BabyBear, "");
    let _ = wgsl!(file = "absent.wgsl");
    let _ = wgsl!(BabyBear, "");
    let _ = wgsl!("", Fp = BabyBear);
    let _ = wgsl!("var<private> n: u32; fn f(p: ptr<private, u32>) { n = *p; } fn g() { f(&n); }");
}
