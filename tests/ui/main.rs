//! Each file in `cases/` must fail to compile, with the messages beside it.

#[test]
fn each_mistake_is_one_compile_error() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
