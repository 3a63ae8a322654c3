//! Each kind of problem, and what it says.

use ophan_graph::Graph;

use crate::harness::{Bench, graph};

fn problems(graph: &Graph, are_errors: bool) -> Vec<String> {
    let library = Bench::new().library;
    library.analyze(graph).problems().iter().filter(|it| it.is_error() == are_errors).map(|it| it.to_string()).collect()
}

#[test]
fn errors_name_the_node_and_the_pin() {
    let cases = [
        ("2 Flow/Branch", "", "node 2 (Flow/Branch), pin `condition`: missing input: it needs a wire or a value"),
        ("2 Flow/Brunch", "1>2", "node 2 (Flow/Brunch): unknown node type `Flow/Brunch`; did you mean `Flow/Branch`?"),
        ("2 branch", "", "node 2 (branch): unknown node type `branch`; did you mean `Flow/Branch`?"),
        ("2 Event/Update", "", "node 2 (Event/Update): unknown node type `Event/Update`; did you mean `Event/Tick`?"),
        ("1 Flow/DoOnce", "", "node 1 (Flow/DoOnce): duplicate id: another node has the id 1"),
        ("2 Event/Entry", "", "node 2 (Event/Entry): a graph has only one entry"),
        ("", "1>7", "the link from `1.Next` to `7.In` names unknown node 7"),
        (
            "2 Flow/DoOnce",
            "1.next>2",
            "node 1 (Event/Entry), pin `next`: unknown pin: the node has no such output; did you mean `Next`?",
        ),
        (
            r#"2 Flow/Delay "values": {"delaySecond": 1}"#,
            "",
            "node 2 (Flow/Delay), pin `delaySecond`: unknown pin: the node has no such input; did you mean `delaySeconds`?",
        ),
        (
            r#"2 Flow/Delay "delaySeconds": 1"#,
            "",
            "node 2 (Flow/Delay): unknown key `delaySeconds`; the value of an input belongs in `values`",
        ),
        (
            r#"2 Variable/Get "variable": "speeed""#,
            "",
            "node 2 (Variable/Get): unknown variable `speeed`; did you mean `speed`?",
        ),
        ("2 Variable/Get", "", "node 2 (Variable/Get): it needs the key `variable`"),
        (
            r#"2 Flow/ForLoop "values": {"last": 2.5}"#,
            "",
            "node 2 (Flow/ForLoop), pin `last`: type mismatch: 2.5 does not fit the type `int`",
        ),
        (r#"2 Flow/Switch "cases": [1, 1.0]"#, "", "node 2 (Flow/Switch): two outputs would be named `1`"),
        (
            r#"2 Flow/Sequence "count": 1e9"#,
            "",
            "node 2 (Flow/Sequence): a node can have 1000 such pins, not 1000000000",
        ),
        (
            r#"2 Logic/Compare "operator": "; Quit()""#,
            "",
            "node 2 (Logic/Compare): the operator `; Quit()` is none of ==, !=, <, <=, > and >=",
        ),
        (
            "2 Math/Pi\n3 Math/Pi\n4 Math/Abs",
            "2.result>4.value 3.result>4.value",
            "node 4 (Math/Abs), pin `value`: two wires lead into this data input",
        ),
        (
            "2 Flow/DoOnce\n3 Flow/DoOnce",
            "1>2 1>3",
            "node 1 (Event/Entry), pin `Next`: two wires leave this flow output; use `Flow/Sequence` to order them",
        ),
        (
            "2 Math/Abs\n3 Math/Add\n4 Math/Min",
            "2.result>3.b 3.result>4.a 4.result>2.value",
            "node 2 (Math/Abs), pin `value`: data cycle: 2 (Math/Abs) -> 3 (Math/Add) -> 4 (Math/Min) -> 2 (Math/Abs)",
        ),
    ];
    for (nodes, links, error) in cases {
        let graph = graph(r#"{"name": "speed", "type": "float"}"#, &format!("1 Event/Entry\n{nodes}"), links);
        assert_eq!(problems(&graph, true), [error]);
    }
}

#[test]
fn variables_are_checked() {
    let variables =
        r#"{"name": "a", "type": "flaot"}, {"name": "b", "type": "int", "value": "x"}, {"name": "b", "type": "any"}"#;
    let errors = [
        "variable `a`: unknown type `flaot`; did you mean `float`?",
        "variable `b`: \"x\" does not fit the type `int`",
        "two variables are named `b`",
        "variable `b`: `any` is not the type of a value",
    ];
    assert_eq!(problems(&graph(variables, "", ""), true), errors);
}

#[test]
fn loose_ends_are_warnings_and_a_flow_loop_is_nothing() {
    let graph = graph("", "1 Event/Entry\n2 Flow/FlipFlop\n3 Math/Pi", "1>2 2.A>2");
    let warnings = [
        "node 2 (Flow/FlipFlop), pin `B`: unwired flow output: the path ends here",
        "node 3 (Math/Pi): unreachable: no event leads to it",
    ];
    assert_eq!((problems(&graph, true).len(), problems(&graph, false)), (0, warnings.map(String::from).into()));
}
