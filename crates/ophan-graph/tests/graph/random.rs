//! Random graphs: each that validates compiles, and does what the reference says. `OPHAN_SEEDS=N` tries more.

use ophan_graph::{Graph, Link, NodeId, PinType, Role, Socket, Value, Variable};

use crate::harness::Bench;
use crate::reference::Reference;

const FRAMES: u32 = 5;
const VARIABLES: [&str; 3] = ["count", "if", "high score"];

struct Maker {
    state: u64,
    graph: Graph,
    numbers: Vec<Socket>,
    truths: Vec<Socket>,
}

impl Maker {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn wire(&mut self, sources: &[Socket], node: NodeId, pin: &str) {
        let source = self.pick(sources);
        self.graph.links.push(Link::new(source, Socket::new(node, pin)));
    }

    fn value(&mut self, node: NodeId, pin: &str, least: usize) {
        let value = least + self.below(3);
        self.graph.node_mut(node).unwrap().set_value(pin, value);
    }

    fn number(&mut self, node: NodeId, pin: &str) {
        if self.below(3) == 0 { self.value(node, pin, 0) } else { self.wire(&self.numbers.clone(), node, pin) }
    }

    fn add_pure(&mut self) {
        let paths = [
            "Math/Add",
            "Math/Subtract",
            "Math/Multiply",
            "Math/Modulo",
            "Math/Max",
            "Logic/Less",
            "Logic/OR",
            "Logic/NOT",
            "Core/Draw",
        ];
        let path = self.pick(&paths);
        let (id, truths) = (self.graph.add_node(path).id, self.truths.clone());
        match path {
            "Core/Draw" => {}
            "Logic/NOT" => self.wire(&truths, id, "value"),
            "Logic/OR" => ["a", "b"].into_iter().for_each(|pin| self.wire(&truths, id, pin)),
            _ => {
                self.wire(&self.numbers.clone(), id, "a");
                if path == "Math/Modulo" { self.value(id, "b", 2) } else { self.number(id, "b") }
            }
        }
        if path.starts_with("Logic") { &mut self.truths } else { &mut self.numbers }.push(Socket::new(id, "result"));
    }

    /// Returns its flow inputs and outputs.
    fn add_flow(&mut self, may_wait: bool) -> (NodeId, &'static [&'static str], &'static [&'static str]) {
        let kinds: [(_, &[_], &[_]); 15] = [
            ("Flow/NextFrame", &["In"], &["Next"]),
            ("Flow/WaitUntil", &["In"], &["Next"]),
            ("Debug/Print", &["In"], &["Next"]),
            ("Debug/Print", &["In"], &["Next"]),
            ("Debug/Print", &["In"], &["Next"]),
            ("Variable/Set", &["In"], &["Next"]),
            ("Flow/Branch", &["In"], &["True", "False"]),
            ("Flow/Branch", &["In"], &["True", "False"]),
            ("Flow/Switch", &["In"], &["0", "1", "Default"]),
            ("Flow/Sequence", &["In"], &["Then0", "Then1", "Then2"]),
            ("Flow/ForLoop", &["In"], &["Body", "Completed"]),
            ("Flow/While", &["In"], &["Body", "Completed"]),
            ("Flow/FlipFlop", &["In"], &["A", "B"]),
            ("Flow/DoOnce", &["In", "In", "Reset"], &["Next"]),
            ("Flow/Gate", &["In", "In", "In", "Open", "Close", "Toggle"], &["Next"]),
        ];
        let ((path, inputs, outputs), variable) =
            (self.pick(&kinds[if may_wait { 0 } else { 2 }..]), self.pick(&VARIABLES));
        let node = self.graph.add_node(path);
        let id = match path {
            "Variable/Set" => node.set("variable", variable).id,
            "Flow/Switch" => node.set("cases", Value::from([0, 1])).id,
            "Flow/Sequence" => node.set("count", 3).id,
            _ => node.id,
        };
        match path {
            "Flow/Branch" | "Flow/While" | "Flow/WaitUntil" => self.wire(&self.truths.clone(), id, "condition"),
            "Variable/Set" | "Flow/Switch" => self.number(id, "value"),
            "Debug/Print" if self.below(2) == 0 => self.value(id, "text", id as usize * 100),
            "Debug/Print" => self.number(id, "text"),
            "Flow/ForLoop" => {
                ["first", "last"].into_iter().for_each(|pin| self.number(id, pin));
                self.numbers.push(Socket::new(id, "index"));
            }
            _ => {}
        }
        (id, inputs, outputs)
    }
}

fn random_graph(seed: u64) -> Graph {
    let mut maker = Maker {
        state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15),
        graph: Graph::new("Random"),
        numbers: Vec::new(),
        truths: Vec::new(),
    };
    let mut flows = vec![(1, &[][..], &["Next"][..])];
    for path in ["Event/BeginPlay", "Event/Tick"] {
        flows.push((maker.graph.add_node(path).id, &[], &["Next"]));
    }
    for name in VARIABLES {
        maker.graph.add_variable(Variable::new(name, PinType::Int, Role::Private));
        maker.numbers.push(Socket::new(maker.graph.add_node("Variable/Get").set("variable", name).id, "value"));
    }
    let draw = Socket::new(maker.graph.add_node("Core/Draw").id, "result");
    let is_early = maker.graph.add_node("Logic/Less").set_value("b", 9).id;
    maker.wire(&[draw], is_early, "a");
    maker.truths.push(Socket::new(is_early, "result"));

    let (events, may_wait, backwards) = (flows.len(), maker.below(2) == 0, maker.pick(&[0, 5, 25]));
    let pure_nodes = maker.pick(&[2, 2, 3, 30]);
    for _ in 0..2 + maker.below(24) {
        (0..maker.below(pure_nodes)).for_each(|_| maker.add_pure());
        flows.push(maker.add_flow(may_wait));
    }
    for (index, &(id, _, outputs)) in flows.iter().enumerate() {
        for output in outputs {
            let later = &flows[events.max(index + 1)..flows.len().min(events + index + 4)];
            let targets = if maker.below(100) < backwards { &flows[events..] } else { later };
            if !targets.is_empty() && maker.below(6) > 0 {
                let (target, inputs, _) = maker.pick(targets);
                let input = maker.pick(inputs);
                maker.wire(&[Socket::new(id, output)], target, input);
            }
        }
    }
    // Some graphs get a wire that is most likely wrong.
    if maker.below(10) == 0 {
        let (target, sources) =
            (maker.pick(&maker.numbers.clone()).node, [maker.numbers.clone(), maker.truths.clone()].concat());
        maker.graph.links.retain(|link| link.to != Socket::new(target, "a"));
        maker.wire(&sources, target, "a");
    }
    maker.graph
}

#[test]
fn random_graphs_do_what_the_reference_says() {
    let seeds = std::env::var("OPHAN_SEEDS").map_or(200, |count| count.parse().unwrap());
    let (bench, mut whole, mut structured) = (Bench::new(), 0, 0);
    for seed in 0..seeds {
        let graph = random_graph(seed);
        let analysis = bench.library.analyze(&graph);
        if analysis.errors().next().is_some() {
            continue;
        }
        let compiled = analysis.compile().unwrap();
        let ((expected, is_whole), mut log) = (Reference::play(&graph, FRAMES), bench.run(&compiled, FRAMES));
        if !is_whole {
            log.truncate(expected.len());
        }
        assert_eq!(log, expected, "seed {seed}\n{}\n{}", graph.to_json(), compiled.text());
        whole += u64::from(is_whole && !log.is_empty());
        structured += u64::from(!compiled.text().contains("switch"));
    }
    assert!(
        whole > seeds / 3 && structured > seeds / 5,
        "only {whole} ran to their end, and {structured} were structured"
    );
}
