//! What an editor does and asks.

use ophan_graph::{Category, Graph, Link, NodeType, PinType, ProblemKind, Role, Socket, Variable};

use crate::harness::{Bench, graph};

fn link(from: (u32, &str), to: (u32, &str)) -> Link {
    Link::new(Socket::new(from.0, from.1), Socket::new(to.0, to.1))
}

#[test]
fn a_graph_is_built_and_taken_apart() {
    let (bench, mut graph) = (Bench::new(), Graph::new("Door"));
    assert!(graph.add_variable(Variable::new("keys", PinType::Int, Role::Public)));
    assert!(!graph.add_variable(Variable::new("keys", PinType::Bool, Role::Input)));
    let print = graph.add_node("Debug/Print").id;
    let [get, draw] = [graph.add_node("Variable/Get").set("variable", "keys").id, graph.add_node("Core/Draw").id];
    graph.connect(&bench.library, link((1, "Next"), (print, "In"))).unwrap();
    graph.connect(&bench.library, link((draw, "result"), (print, "text"))).unwrap();
    assert_eq!(bench.play(&graph, 1), ["1: 1"]);

    graph.connect(&bench.library, link((get, "value"), (print, "text"))).unwrap();
    assert!(graph.rename_variable("keys", "coins"));
    assert_eq!((graph.links.len(), bench.play(&graph, 1)), (2, vec!["1: 0".to_owned()]));

    graph.remove_variable("coins").unwrap();
    assert_eq!(bench.library.analyze(&graph).problems_of(get).next().unwrap().kind(), ProblemKind::UnknownVariable);
    graph.remove_node(get).unwrap();
    assert!(graph.disconnect(&link((1, "Next"), (print, "In"))));
    assert_eq!(graph.links, []);
}

#[test]
fn any_is_resolved_by_a_connection() {
    let (bench, mut graph) = (Bench::new(), graph("", "1 Math/Add\n2 Vector/Make3\n3 Math/Negate", "1.result>3.value"));
    let result_of = |graph: &Graph, node| {
        let analysis = bench.library.analyze(graph);
        analysis.pin_type(node, &analysis.node_type(node).unwrap().outputs()[0])
    };
    assert_eq!(result_of(&graph, 1), PinType::Any);
    graph.connect(&bench.library, link((2, "result"), (1, "b"))).unwrap();
    assert_eq!([1, 3].map(|node| result_of(&graph, node)), [PinType::Vector3, PinType::Vector3]);
}

#[test]
fn a_refused_connection_has_a_reason() {
    let nodes = "1 Event/Entry\n2 Flow/Branch\n3 Math/Add\n4 Math/Abs\n5 String/Concat\n6 No/Such";
    let (bench, graph) = (Bench::new(), graph("", nodes, "3.result>4.value"));
    let cases = [
        (link((3, "result"), (2, "condition")), "type mismatch: it takes `bool`, but `3.result` gives `float`"),
        (link((5, "result"), (3, "a")), "type mismatch: it takes numbers or vectors, but `5.result` gives `string`"),
        (link((4, "result"), (3, "a")), "data cycle: 3 (Math/Add) -> 4 (Math/Abs) -> 3 (Math/Add)"),
        (link((1, "Next"), (3, "a")), "type mismatch: a wire from `1.Next` cannot join a flow pin and a data pin"),
        (
            link((3, "a"), (4, "value")),
            "unknown pin: the node has no such output; a link leads from an output to an input",
        ),
        (link((1, "Next"), (6, "In")), "unknown node type `No/Such`"),
    ];
    let analysis = bench.library.analyze(&graph);
    for (link, reason) in cases {
        assert_eq!(analysis.can_connect(&link).unwrap_err().message(), reason);
    }
    assert_eq!(analysis.can_connect(&link((2, "True"), (2, "In"))), Ok(()));
}

#[test]
fn a_host_registers_nodes_and_each_binding_is_one() {
    let mut bench = Bench::new();
    bench.library.register(NodeType::pure("Cards/Double").input("card", PinType::Int).output(
        "result",
        PinType::Int,
        "$card * 2",
    ));
    let patience =
        NodeType::flow("Cards/Await").optional("least", PinType::Int, 3).until("Draw() >= $least").exit("Next", "");
    bench.library.register(patience.colored([1.0, 0.0, 0.0]));
    let nodes = "1 Event/Entry\n2 Cards/Await\n3 Debug/Print\n4 Cards/Double\n5 Core/Draw";
    assert_eq!(bench.play(&graph("", nodes, "1>2 2>3 5.result>4.card 4.result>3.text"), 4), ["3: 8"]);

    let [draw, patience] = ["Core/Draw", "Cards/Await"].map(|path| bench.library.get(path).unwrap());
    assert_eq!(
        (draw.description(), patience.category(), patience.color()),
        ("The next card.", Category::Custom, [1.0, 0.0, 0.0])
    );
}

#[test]
fn a_function_whose_flow_is_wired_runs_there_and_keeps_its_result() {
    let nodes = "1 Event/Entry\n2 Core/Draw\n3 Debug/Print\n4 Debug/Print";
    let play =
        |links: &str| Bench::new().play(&graph("", nodes, &format!("{links} 3>4 2.result>3.text 2.result>4.text")), 1);
    assert_eq!(play("1>2 2>3"), ["1: 1", "1: 1"]);
    assert_eq!(play("1>3"), ["1: 1", "1: 2"]);
}
