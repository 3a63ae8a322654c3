//! Nodes that are AngelScript classes.

use ophan_graph::PinType;

use crate::harness::{Bench, graph};

const NODES: &str = r#"
    int evaluations = 0;

    [GraphNodeMenuItem("Test/Count")]
    class Count : PureNode {
        [Input] int step = 1;
        [Output] int total;
        void Evaluate(GraphNode graph) { evaluations += step; total = evaluations; }
    }

    [GraphNodeMenuItem("Test/Choose")]
    class Choose : PureNode {
        [Input] bool takesFirst;
        [Input] int first;
        [Input] int second;
        [Output] int result;
        bool ResolveInputsManually() { return true; }
        void Evaluate(GraphNode graph) {
            ResolveInput(graph, "takesFirst");
            ResolveInput(graph, takesFirst ? "first" : "second");
            result = takesFirst ? first : second;
        }
    }

    [GraphNodeMenuItem("Test/Climb"), NodeColor(1, 0.5, 0.25f)]
    class Climb : FlowNode {
        [Input] int height;
        [Input] string way = "Top";
        [Output] int calls;
        Climb() { super({"Top", "Fell"}); }
        void OnExecuteStart(GraphNode graph) { Log("from " + height); calls = 0; }
        ExecutionResult OnExecute(GraphNode graph) {
            calls++;
            graph.SetInt("best height", height + graph.GetInt("best height"));
            return height >= 3 ? ExecutionResult(way) : ExecutionResult();
        }
    }

    class Item { string name; }
    class Sword : Item {}

    [GraphNodeMenuItem("Test/Forge")]
    class Forge : PureNode {
        [Output] Sword@ sword;
        [Output] uint64 price;
        void Evaluate(GraphNode graph) { @sword = Sword(); sword.name = "blade"; price = 18446744073709551615; }
    }

    [GraphNodeMenuItem("Test/Describe")]
    class Describe : PureNode {
        [Input] Item@ item;
        [Input] uint64 price;
        [Input] int64 debt;
        [Output] string text;
        void Evaluate(GraphNode graph) { text = item.name + " " + price + " " + debt; }
    }
"#;

fn bench() -> Bench {
    let mut bench = Bench::new();
    assert_eq!(bench.add_script("nodes.as", NODES), [""; 0]);
    bench
}

#[test]
fn a_pure_node_is_evaluated_once_for_each_execution() {
    let nodes = "1 Event/Entry\n2 Debug/Print\n3 Debug/Print\n4 Math/Add\n5 Test/Count";
    let links = "1>2 2>3 5.total>4.a 5.total>4.b 4.result>2.text 4.result>3.text";
    assert_eq!(bench().play(&graph("", nodes, links), 1), ["1: 2", "1: 4"]);
}

#[test]
fn a_lazy_node_evaluates_only_what_it_asks_for_and_that_once() {
    let nodes = r#"1 Event/Entry
        2 Debug/Print
        3 Math/Add
        4 Test/Choose "values": {"takesFirst": false}
        5 Test/Count "values": {"step": 100}
        6 Test/Count
        7 Debug/Print"#;
    let links = "1>2 2>7 3.result>2.text 3.result>7.text 4.result>3.a 6.total>3.b 5.total>4.first 6.total>4.second";
    assert_eq!(bench().play(&graph("", nodes, links), 1), ["1: 2", "1: 4"]);
}

#[test]
fn a_flow_node_waits_with_fresh_inputs_once_a_frame() {
    let variables = r#"{"name": "best height", "type": "int"}"#;
    let nodes = "1 Event/BeginPlay\n2 Test/Climb\n3 Test/Count\n4 Debug/Print\n5 Debug/Print\n6 Variable/Get \"variable\": \"best height\"";
    let mut graph = graph(variables, nodes, "1>2 3.total>2.height 2.Top>4 2.calls>4.text 4>5 6.value>5.text");
    assert_eq!(bench().play(&graph, 4), ["1: from 1", "3: 3", "3: 6"]);
    assert_eq!(bench().library.get("Test/Climb").unwrap().color(), [1.0, 0.5, 0.25]);

    graph.nodes[1].set_value("way", "Up");
    assert_eq!(bench().play(&graph, 4), ["1: from 1", "node 2: The node has no flow output 'Up'"]);
}

#[test]
fn wide_numbers_and_handles_pass_between_nodes() {
    let nodes = "1 Event/Entry\n2 Debug/Print\n3 Test/Forge\n4 Test/Describe \"values\": {\"debt\": -9007199254740993}";
    let (bench, graph) = (bench(), graph("", nodes, "1>2 3.sword>4.item 3.price>4.price 4.text>2.text"));
    assert_eq!(bench.play(&graph, 1), ["1: blade 18446744073709551615 -9007199254740993"]);
    assert!(!bench.library.converts(&PinType::Handle("Item".into()), &PinType::Handle("Sword".into())));
}

#[test]
fn each_file_keeps_its_own_names_and_wins_over_the_built_in_node() {
    let mut bench = bench();
    let other = r#"int evaluations = 40;
        [GraphNodeMenuItem("Math/Pi")] class Count : PureNode {
            [Output] int result;
            void Evaluate(GraphNode graph) { result = evaluations; }
        }"#;
    bench.add_script("other.as", other);
    let nodes = "1 Event/Entry\n2 Debug/Print\n3 Math/Add\n4 Test/Count\n5 Math/Pi";
    assert_eq!(bench.play(&graph("", nodes, "1>2 4.total>3.a 5.result>3.b 3.result>2.text"), 1), ["1: 41"]);
}

#[test]
fn a_wrong_class_is_refused_with_its_cause() {
    let script = r#"
        [GraphNodeMenuItem("A/A")] class Plain {}
        [GraphNodeMenuItem] class Nameless : PureNode {}
        [GraphNodeMenuItem("A/B")] class Idle : PureNode {}
        [GraphNodeMenuItem("A/C")] class Odd : FlowNode { [Input] dictionary bag; }
        [GraphNodeMenuItem("A/D")] class Broken : FlowNode { Broken() { throw("no"); } }"#;
    let mistakes = Bench::new().add_script("wrong.as", script);
    let expected = [
        "the node `Plain` must derive from `PureNode` or `FlowNode`",
        "the node `Nameless` needs a path, as in [GraphNodeMenuItem(\"Math/Add\")]",
        "the node `Idle` needs the method `void Evaluate(GraphNode graph)`",
        "the node `Odd` has the pin `bag`, whose type `dictionary` no wire can carry; use a handle",
        "the node `Broken` cannot be created: wrong.as:6:73: exception: no",
    ];
    assert_eq!(mistakes, expected);
}
