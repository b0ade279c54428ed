//! Long, flat texts, as programs write them: right below the limits, and refused above.

use gpu_field::Result;
use gpu_field::prelude::*;

use crate::support::{WIDE, assert_refused};

/// f(x), from a thread with a small stack.
fn run(text: String, x: u32) -> Result<Vec<u32>> {
    let call =
        move || WIDE.call(&Wgsl::new(text), "f").constant(x).rows(1).run::<Column<u32>>()?.to_vec();
    std::thread::Builder::new().stack_size(1 << 20).spawn(call).unwrap().join().unwrap()
}

#[test]
fn a_chain_of_arms() {
    let text = |count: u32| {
        let arms: String =
            (0..count).map(|i| format!("if x == {i}u {{ y = {}u; }} else ", i * i)).collect();
        format!("fn f(x: u32) -> u32 {{ var y = 0u; {arms} {{ y = 1u; }} return y; }}")
    };
    assert_eq!(run(text(1023), 1000), Ok(vec![1_000_000]));
    assert_refused(run(text(1024), 0), "over 1024 deep here; write a `switch`");
}

/// Lavapipe ignores conditions that are nested over 80 deep.
#[test]
fn many_returns_and_deep_blocks() {
    let joined =
        |count: u32, part: &dyn Fn(u32) -> String| (0..count).map(part).collect::<String>();
    let arms = joined(300, &|i| format!("if x == {i}u || x == 999u {{ return {i}u * x; }} else "));
    let returns = joined(300, &|i| format!("if x == {i}u {{ return {i}u * x; }}"));
    let cases = joined(300, &|i| format!("case {i}u {{ return {i}u * x; }}"));
    let in_a_loop = joined(300, &|i| format!("if x == {i}u {{ y = {i}u * x; break; }} else "));
    let breaks = joined(300, &|i| format!("if x == {i}u {{ y = {i}u * x; break; }}"));
    let in_a_case = format!(
        "fn f(x: u32) -> u32 {{ var y = 0u; switch x {{ default {{ {breaks} }} }} return y; }}"
    );
    assert_refused(run(in_a_case, 250), "nests over 64 blocks deep");
    for body in [
        format!("var y = 0u; loop {{ {breaks} y = 1u; break; }} return y;"),
        format!("{arms} {{ return 1u; }}"),
        format!("{returns} return 1u;"),
        format!("switch x {{ {cases} default {{ return 1u; }} }}"),
        format!(
            "var y = 0u; loop {{ {in_a_loop} {{ y = 1u; }} continuing {{ break if y > 0u; }} }} return y;"
        ),
    ] {
        let text = format!("fn f(x: u32) -> u32 {{ {body} }}");
        assert_eq!(
            [250, 300].map(|x| run(text.clone(), x)),
            [Ok(vec![62_500]), Ok(vec![1])],
            "{body:.60}"
        );
    }
    let nested = |depth| {
        let link =
            |i| format!("fn g{i}(x: u32) {{ if x > {i}u {{ total += x; g{}(x); }} }}", i + 1);
        let calls = joined(depth, &link);
        format!(
            "var<private> total: u32; {calls} fn g{depth}(x: u32) {{}} fn f(x: u32) -> u32 {{ g0(x); return total; }}"
        )
    };
    assert_eq!(run(nested(64), 63), Ok(vec![63 * 63]));
    assert_refused(run(nested(65), 63), "nests over 64 blocks deep");
}

#[test]
fn a_long_sum() {
    let text = |operators: usize| {
        format!("fn f(x: u32) -> u32 {{ return x{}; }}", " + x".repeat(operators))
    };
    assert_eq!(run(text(8192), 3), Ok(vec![3 * 8193]));
    assert_refused(run(text(8193), 3), "over 8192 operators");
    let nested = |depth: usize| {
        format!("fn f(x: u32) -> u32 {{ return {}x{}; }}", "(x + ".repeat(depth), ")".repeat(depth))
    };
    assert_eq!(run(nested(100), 3), Ok(vec![303]));
    assert_refused(run(nested(101), 3), "brackets are over 100 deep");
}

#[test]
fn a_chain_of_calls() {
    let text = |depth: usize, calls: usize| {
        let link = |i| {
            format!(
                "fn g{i}(x: u32) -> u32 {{ return 1u{}; }}\n",
                format!(" + g{}(x)", i + 1).repeat(calls)
            )
        };
        let links: String = (2..depth).map(link).collect();
        format!(
            "fn f(x: u32) -> u32 {{ return g2(x); }} {links} fn g{depth}(x: u32) -> u32 {{ return x; }}"
        )
    };
    assert_eq!(run(text(256, 1), 7), Ok(vec![7 + 254]));
    assert_refused(run(text(257, 1), 7), "`f` starts a chain of over 256 calls");
    assert_refused(run(text(60, 2), 7), "once all that it uses is written out");
    assert_refused(run(text(100_000, 1), 7), "the limit is 1048576");
}
