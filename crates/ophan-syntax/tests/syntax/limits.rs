//! The stated limits, on a small stack.

use ophan_syntax::{MAX_DIAGNOSTICS, MAX_TREE_DEPTH};

use crate::Outcome;

/// The messages for a source, and the depth of its tree.
fn on_small_stack(source: String) -> (Vec<String>, usize) {
    let parse = || {
        let outcome = Outcome::of(source);
        (outcome.messages(), outcome.parsed.ast.depth)
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(parse).unwrap().join().unwrap()
}

fn nestings(depth: usize) -> [String; 8] {
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    [
        format!("int x = {};", nest("(", "1", ")")),
        format!("int x = {};", nest("a || b && c == d < e | f ^ g & h << i + j * k ** f(", "1", ")")),
        format!("T x = {};", nest("{", "1", "}")),
        format!("T x = {};", nest("function() { return ", "1", "; }")),
        format!("void f() {}", nest("{", "", "}")),
        format!("void f() {{ {} }}", nest("if (a) for (;;) ", ";", "")),
        format!("{} x;", nest("array<", "int", ">[]")),
        nest("namespace a {", "int x;", "}"),
    ]
}

fn chains(length: usize) -> [String; 7] {
    let links = ["a + ", "a < ", "a = ", "a ? b : ", "- "].map(|link| format!("int x = {}1;", link.repeat(length)));
    let [sum, less, assign, choose, negate] = links;
    let calls = format!("int x = a{};", ".b()".repeat(length));
    [sum, less, assign, choose, negate, calls, format!("void f() {{ {}; }}", "if (a) b(); else ".repeat(length))]
}

#[test]
fn what_is_within_the_limits_parses_and_reports_its_depth() {
    for (sources, least) in [(nestings(256).to_vec(), 256), (chains(10_000).to_vec(), 10_000)] {
        for source in sources {
            let (messages, depth) = on_small_stack(source);
            assert_eq!(messages, [""; 0]);
            assert!((least..least * 13).contains(&depth), "{depth}");
        }
    }
}

#[test]
fn what_is_past_a_limit_gets_one_refusal() {
    for source in nestings(10_000) {
        assert_eq!(on_small_stack(source).0, ["1: this is nested too deeply"]);
    }
    for source in chains(MAX_TREE_DEPTH) {
        assert_eq!(on_small_stack(source).0, ["1: this chain is too long: the limit is 25000 links"]);
    }
}

#[test]
fn a_long_list_is_not_deep() {
    let source = format!("T x = {{{}}}; void f() {{ {} }}", "1 + 2,".repeat(30_000), "int a = g(1);".repeat(30_000));
    assert_eq!(on_small_stack(source), (Vec::new(), 5));
}

#[test]
fn errors_stop_at_their_limit() {
    assert_eq!(on_small_stack("int 5;\n".repeat(10_000)).0.len(), MAX_DIAGNOSTICS);
}
