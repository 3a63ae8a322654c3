//! The code that graphs become, and how it runs.

use std::fmt::Write;

use ophan_graph::{Comment, Graph, PinType, Role, Variable};

use crate::harness::{Bench, graph};

#[test]
fn a_flow_that_never_waits_is_structured() {
    let nodes = r#"1 Event/Tick
        2 Flow/ForLoop "values": {"last": 9}, "comment": "Ten turns"
        3 Flow/Branch
        4 Logic/Less "values": {"b": 5}
        5 Variable/Set "variable": "high score"
        6 Math/Add
        7 Variable/Get "variable": "high score"
        8 Debug/Print
        9 Flow/Branch
        10 Logic/Greater "values": {"b": 3}
        11 Variable/Set "variable": "high score", "values": {"value": 1}"#;
    let links = "1>2 2.Body>3 2.index>4.a 4.result>3.condition 3.True>5 7.value>6.a 1.dt>6.b 6.result>5.value \
        5>8 3.False>8 2.index>8.text 2.Completed>9 7.value>10.a 10.result>9.condition 9.True>11 11>9";
    let expected = r#"// Generated from a node graph. To change it, edit the graph.

final class Test : Graphs::Behaviour {
    float highScore = 2.0f;

    void Update(float dt) {
        // Ten turns
        for (int index2 = 0; index2 <= 9; index2++) {
            if (index2 < 5) {
                highScore = highScore + dt;
            }
            Log("" + index2);
        }
        while (highScore > 3.0f) {
            highScore = 1.0f;
        }
    }
}
"#;
    let graph = graph(r#"{"name": "high score", "type": "float", "value": 2, "role": "public"}"#, nodes, links);
    assert_eq!(Bench::new().compile(&graph).text(), expected);
}

#[test]
fn an_event_does_not_start_again_while_its_flow_waits() {
    let nodes = r#"1 Event/Tick
        2 Debug/Print "values": {"text": "start"}
        3 Flow/Delay "values": {"delaySeconds": 0.5}
        4 Debug/Print"#;
    let log = Bench::new().play(&graph("", nodes, "1>2 2>3 3>4 1.dt>4.text"), 6);
    assert_eq!(log, ["1: start", "3: 0.25", "4: start", "6: 0.25"]);
}

#[test]
fn names_and_texts_stay_text() {
    let hostile = [
        "\"); Log(\"x",
        "a\nLog(\"x\");",
        "*/ } #include \"x\"",
        "$text $$ \\",
        "\0\r\u{2028}",
        "Log",
        "class",
        "Test",
        "",
        "9",
        "dt",
        "ключ",
        "a b",
        "aB",
    ];
    let (bench, mut expected) = (Bench::new(), Vec::new());
    let (mut nodes, mut links) = (String::from("1 Event/Tick"), String::new());
    for (text, id) in hostile.iter().zip((2..).step_by(4)) {
        let (json, format) = (
            serde_json::to_string(text).unwrap(),
            serde_json::to_string(&format!("{{v}}{}", text.replace('}', "}}"))).unwrap(),
        );
        write!(
            nodes,
            "\n{id} Flow/Switch \"cases\": [{json}], \"values\": {{\"value\": \"other\"}}, \"comment\": {json}"
        )
        .unwrap();
        write!(
            nodes,
            "\n{} Variable/Get \"variable\": {json}\n{} String/Format \"format\": {format}\n{} Debug/Print",
            id + 1,
            id + 2,
            id + 3
        )
        .unwrap();
        write!(links, " {}>{id} {id}.Default>{3} {1}.value>{2}.v {2}.result>{3}.text", id - 1, id + 1, id + 2, id + 3)
            .unwrap();
        expected.push(format!("1: {text}{text}"));
    }
    let mut graph = graph("", &nodes, &links);
    for text in hostile {
        let mut variable = Variable::new(text, PinType::String, Role::Public);
        variable.value = text.into();
        graph.add_variable(variable);
        graph.comments.push(Comment::new(text));
    }
    for name in hostile.into_iter().chain(["Update", "Vector3", "Graphs"]) {
        graph.name = name.into();
        assert_eq!(bench.play(&graph, 1), expected, "{name}");
    }
}

#[test]
fn an_exception_names_its_node() {
    let nodes = "1 Event/Entry\n2 Debug/Print\n3 Math/Add\n4 Math/Divide \"values\": {\"a\": 1, \"b\": 0}";
    assert_eq!(Bench::new().play(&graph("", nodes, "1>2 3.result>2.text 4.result>3.a"), 1), ["node 4: Divide by zero"]);
}

#[test]
fn a_loop_that_never_waits_ends_on_the_budget() {
    let log = Bench::new().play(&graph("", "1 Event/Entry\n2 Flow/FlipFlop", "1>2 2.A>2 2.B>2"), 1);
    assert!(matches!(&log[..], [only] if only.starts_with("node 2: ") && only.contains("budget")), "{log:?}");
}

#[test]
fn a_trace_gives_each_node_and_value() {
    let bench = Bench::new();
    let graph = graph("", "1 Event/Tick\n2 Debug/Print\n3 Vector/Make3", "1>2 1.dt>3.y 3.result>2.text");
    let log = bench.run(&bench.library.analyze(&graph).compile_traced().unwrap(), 1);
    assert_eq!(log, ["#1", "#1.dt=0.25", "#2", "#3", "#3.result=(0, 0.25, 0)", "1: (0, 0.25, 0)"]);
}

fn doubler(name: &str, middle: &str) -> Graph {
    let variables = r#"{"name": "the number", "type": "int", "value": 4, "role": "input"}, {"name": "twice", "type": "int", "role": "output"}"#;
    let nodes = format!(
        "1 Event/Entry\n2 {middle}\n3 Variable/Set \"variable\": \"twice\"\n4 Variable/Get \"variable\": \"the number\"\n5 Math/Add"
    );
    let mut graph = graph(variables, &nodes, "1>2 2>3 4.value>5.a 4.value>5.b 5.result>3.value");
    graph.name = name.into();
    graph
}

#[test]
fn a_graph_is_a_node_of_another() {
    let mut bench = Bench::new();
    bench.library.add_graph(doubler("Quick", "Flow/Gate"));
    bench.library.add_graph(doubler("Slow", "Flow/NextFrame"));
    let nodes = "1 Event/Entry\n2 Graph/Quick\n3 Graph/Slow\n4 Debug/Print";
    let mut graph = graph("", nodes, "1>2 2>3 3>4 2.twice>3.x 3.twice>4.text");
    graph.links[3].to.pin = "the number".into();
    assert_eq!(bench.play(&graph, 3), ["2: 16"]);

    bench.library.add_graph(doubler("Quick", "Graph/Slow"));
    bench.library.add_graph(doubler("Slow", "Graph/Quick"));
    let error = bench.library.analyze(&graph).compile().unwrap_err().to_string();
    assert_eq!(
        error,
        "node 2 (Graph/Quick): the graph `Slow` has an error: node 2 (Graph/Quick): this graph would contain itself"
    );
}

/// `count` nodes of one type between node 1 and a print, each wired from `output` to the next one's `input`.
fn chain(count: u32, node: &str, output: &str, input: &str) -> (String, String) {
    let nodes = (3..count + 3).map(|id| format!("\n{id} {node}")).collect::<String>();
    let links = (3..count + 2).map(|id| format!(" {id}.{output}>{}.{input}", id + 1)).collect();
    (format!("1 Event/Entry\n2 Debug/Print \"values\": {{\"text\": \"end\"}}{nodes}"), links)
}

#[test]
fn long_chains_take_no_stack_and_little_text() {
    let flows = [
        (r#"Flow/Branch "values": {"condition": true}"#, "True", ""),
        (r#"Flow/ForLoop "values": {"last": 0}"#, "Body", ""),
        (r#"Flow/WaitUntil "values": {"condition": true}"#, "Next", ""),
        ("Flow/FlipFlop", "A", "5002.B>3 2600.B>2500 2700.B>2400"),
    ];
    let small_stack = std::thread::Builder::new().stack_size(512 << 10);
    let compile = move || {
        let bench = Bench::new();
        let flows = flows.map(|(node, output, more)| {
            let (nodes, links) = chain(5000, node, output, "In");
            bench.compile(&graph("", &nodes, &format!("1>3 {links} 5002.{output}>2 {more}")))
        });
        let (nodes, links) = chain(5000, r#"Math/Add "values": {"b": 1}"#, "result", "a");
        (flows, bench.compile(&graph("", &nodes, &format!("1>2 {links} 5002.result>2.text"))))
    };
    let (flows, sum) = small_stack.spawn(compile).unwrap().join().unwrap();
    assert!(flows.iter().all(|compiled| compiled.text().len() < 5000 * 600));
    assert_eq!(Bench::new().run(&sum, 1), ["1: 5000"]);
}

#[test]
fn what_many_nodes_share_is_written_once() {
    let (mut nodes, mut links) = chain(200, r#"Math/Add "values": {"b": 1}"#, "result", "a");
    for id in 1000..1030 {
        write!(nodes, "\n{id} Flow/Sequence").unwrap();
        write!(links, " {id}.Then0>{0} {id}.Then1>{0}", id + 1).unwrap();
    }
    nodes += "\n1030 Debug/Print\n1031 Debug/Print";
    let compiled = Bench::new().compile(&graph(
        "",
        &nodes,
        &format!("{links} 1>1000 1030>1031 202.result>1030.text 202.result>1031.text"),
    ));
    assert_eq!(compiled.text().matches("+ 1.0f").count(), 200);
    assert_eq!(compiled.text().matches("Log(").count(), 2);
}
