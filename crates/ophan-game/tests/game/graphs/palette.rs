//! The nodes that a game has.

use std::path::Path;
use std::{env, fs};

use ophan_game::Game;
use ophan_graph::{Category, Graph, Link, PinType, Socket};

/// Saved graphs depend on these names. `OPHAN_BLESS=1` accepts a change.
#[test]
fn the_names_of_nodes_and_pins_stay() {
    let library = Game::builder().empty().unwrap().graph_library();
    let listed: String = library.types().map(|ty| format!("{ty}\n")).collect();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game/graphs/nodes.txt");
    if env::var_os("OPHAN_BLESS").is_some() {
        fs::write(&path, &listed).unwrap();
    }
    let pinned = fs::read_to_string(path).unwrap();
    let only_in = |one: &str, other: &str| {
        Vec::from_iter(one.lines().filter(|&it| !other.lines().any(|line| line == it)).map(String::from))
    };
    assert_eq!((only_in(&pinned, &listed), only_in(&listed, &pinned)), (vec![], vec![]), "gone, and new");
    let categories: std::collections::BTreeSet<_> = library.types().map(|ty| ty.category()).collect();
    assert!(categories.len() == 12 && !categories.contains(&Category::Custom));
}

#[test]
fn each_function_of_the_script_api_has_a_node() {
    let game = Game::builder().empty().unwrap();
    let (library, bindings) = (game.graph_library(), game.engine().bindings());

    let functions = bindings.functions().iter().filter(|it| ophan_graph::is_script_api(it));
    let missing = functions.filter(|function| library.types().all(|ty| ty.title() != function.name()));
    let mut missing: Vec<_> = missing.map(|function| function.name()).collect();
    missing.sort_unstable();
    missing.dedup();
    // These take a type or a function. `Entity/GetComponent`, `Event/On` and waiting nodes do their work.
    assert_eq!(missing, ["GetScript", "Off", "Once", "StartCoroutine"]);
}

#[test]
fn each_node_compiles_with_its_outputs_in_use() {
    let game = Game::builder().empty().unwrap();
    let (library, mut graph) = (game.graph_library(), Graph::new("All"));
    let wire = |graph: &mut Graph, from: u32, output: &str, to: u32, input: &str| {
        graph.links.push(Link::new(Socket::new(from, output), Socket::new(to, input)));
    };
    for ty in library.types().filter(|ty| ty.settings().is_empty() && ty.category() != Category::Event) {
        // One that can be either is tried both ways.
        let has_flow = ty.inputs().first().is_some_and(|pin| *pin.ty() == PinType::Execution);
        for is_in_flow in [false, true].into_iter().filter(|&is_in_flow| has_flow || !is_in_flow) {
            let node = graph.add_node(ty.path());
            for pin in ty.inputs().iter().filter(|pin| pin.is_required()) {
                node.set_value(pin.name(), ());
            }
            let (node, mut last) = (node.id, graph.add_node("Event/OnDestroy").id);
            for pin in ty.outputs().iter().filter(|pin| *pin.ty() != PinType::Execution) {
                let print = graph.add_node("Debug/Print").id;
                wire(&mut graph, std::mem::replace(&mut last, print), "Next", print, "In");
                wire(&mut graph, node, pin.name(), print, "text");
            }
            if is_in_flow {
                wire(&mut graph, last, "Next", node, "In");
            }
        }
    }
    let compiled = game.compile_graph("all.graph", graph.to_json().as_bytes(), &mut Vec::new());
    assert!(compiled.unwrap_or_else(|error| panic!("{error}")).contains("Raycast("));
}
