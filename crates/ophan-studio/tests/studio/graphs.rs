//! The graph editor.

use eframe::egui::{Event, Key, PointerButton, vec2};
use ophan_graph::Graph;

use crate::user::{SCENE, User};

const PATH: &str = "graphs/door.graph";
const DOOR: &str = r#"{"version": 1, "name": "Door",
"variables": [{"name": "word", "type": "string", "value": "open", "role": "public"}],
"nodes": [{"id": 1, "type": "Event/Entry", "position": [0, 0]},
{"id": 2, "type": "Debug/Print", "position": [240, 0]},
{"id": 3, "type": "Variable/Get", "variable": "word", "position": [0, 140]},
{"id": 4, "type": "Flow/Branch", "values": {"condition": true}, "position": [240, 220]}],
"links": [["1.Next", "2.In"], ["3.value", "2.text"]]}"#;

const TRIPLE: &str = r#"using namespace CometEngine;
using namespace CometEngine::GraphNode;
[GraphNodeMenuItem("Custom/Triple")]
[NodeColor(0.2, 0.2, 0.5)]
class TripleNode : PureNode {
    [Input] float amount;
    [Output] float result;
    void Evaluate(GraphNode graph) { result = amount * 3; }
}"#;

impl User {
    fn at_door() -> Self {
        let mut user = Self::with_script(PATH, DOOR);
        user.double_click("door.graph");
        user
    }

    /// `at` is a fraction of the canvas.
    fn open_menu(&mut self, at: [f32; 2]) -> &mut Self {
        self.click_at(self.rect("Canvas").lerp_inside(at), PointerButton::Secondary)
    }

    fn add_node(&mut self, search: &str, at: [f32; 2]) -> &mut Self {
        self.open_menu(at).type_text(search).press(Key::Enter)
    }

    fn saved_graph(&mut self) -> Graph {
        Graph::from_json(&self.saved(PATH)).unwrap()
    }

    fn saved_links(&mut self) -> Vec<String> {
        self.saved_graph().links.iter().map(|link| format!("{} {}", link.from, link.to)).collect()
    }
}

#[test]
fn a_graph_is_made_wired_attached_and_played() {
    let mut user = User::with(&[("scripts/nodes.as", TRIPLE)]);

    // Create a graph in the Project panel, and open it with a double click.
    user.click("New").click("Graph").type_text("quest").press(Key::Enter);
    user.click("Viewport tab").does_not_see("Entry node");
    user.double_click("quest.graph").sees("Entry node");

    // Right-click to add nodes, by their path and by a search.
    user.open_menu([0.35, 0.55]).click("Custom").click("Triple");
    user.add_node("debug print", [0.65, 0.2]);

    // Drag a flow wire and a data wire.
    user.drag("Entry Next pin", "Print In pin").drag("Triple result pin", "Print text pin");

    // Add an input and an output in the side panel.
    user.click("Add input").fill("input name", "level").fill("level value", "2").click("Add output");
    user.add_node("get level", [0.05, 0.75]).drag("Get value pin", "Triple amount pin");

    // Put the graph on an entity, and give its input a value there.
    user.click("Add").click("Empty").click("Attach script").click("graphs/quest.graph").wait();
    assert_eq!(user.value("level"), "2");
    user.fill("level", "7");

    user.click("▶ Play").wait();
    assert_eq!(user.count("21"), 1, "{:?}", user.names());
    assert!(user.read(SCENE).contains("properties = { level = 7.0 }"));
    assert!(user.read("graphs/quest.graph").contains(r#""role": "output""#));
}

#[test]
fn a_wire_that_cannot_work_is_refused_with_the_reason() {
    let mut user = User::at_door();
    let reason = user.drag("Get value pin", "Branch condition pin").sees("Cannot connect");
    assert!(reason.contains("string") && reason.contains("bool"), "{reason}");
    assert_eq!(user.saved(PATH), DOOR);
}

#[test]
fn edits_are_undone_a_gesture_at_a_time_and_survive_reopening() {
    let mut user = User::at_door();
    user.drag("Print Next pin", "Branch In pin").drag_by("Branch node", vec2(60.0, 80.0));
    user.right_click("Print text pin").fill("Print text", "hello");
    let edited = user.saved_graph();
    assert_eq!(user.saved_links(), ["1.Next 2.In", "2.Next 4.In"]);
    assert_eq!(edited.node(2).unwrap().values["text"], "hello");
    assert_eq!(edited.node(4).unwrap().position, Some([300.0, 300.0]));

    user.command(Key::Z).command(Key::Z).command(Key::Z);
    assert_eq!(user.saved_graph().node(4).unwrap().position, Some([240.0, 220.0]));
    assert_eq!(user.saved_links().len(), 3);
    assert_eq!(user.click("Undo").saved(PATH), DOOR);
    for _ in 0..4 {
        user.click("Redo");
    }
    assert_eq!(user.saved_graph(), edited);
    assert_eq!(user.reopen().double_click("door.graph").value("Print text"), "hello");
}

#[test]
fn a_selection_is_copied_with_its_wires_pasted_and_deleted() {
    let mut user = User::at_door();
    let (from, to) =
        (user.rect("Get node").left_center() - vec2(30.0, 0.0), user.place("Print text pin") + vec2(20.0, 0.0));
    user.drag_with(PointerButton::Primary, from, to).send(Event::Copy);
    let (copied, below) = (user.clipboard.clone(), user.rect("Canvas").lerp_inside([0.1, 0.7]));
    user.hover(below).send(Event::Paste(copied)).frames(2);
    let graph = user.saved_graph();
    let pasted: Vec<_> = graph.nodes[4..].iter().map(|node| &*node.path).collect();
    assert_eq!(pasted, ["Debug/Print", "Variable/Get"]);
    assert_eq!(user.saved_links(), ["1.Next 2.In", "3.value 2.text", "6.value 5.text"]);

    user.press(Key::Delete);
    assert_eq!(user.saved_graph(), Graph::from_json(DOOR).unwrap());
    user.send(Event::Paste("not a graph".into())).frames(2).sees("no nodes");
}

#[test]
fn a_wire_that_is_let_go_on_nothing_asks_for_a_node_and_joins_it() {
    let mut user = User::at_door();
    user.drag_by("Print Next pin", vec2(40.0, -70.0)).type_text("flow/delay").press(Key::Enter);
    assert!(user.saved_links().contains(&"2.Next 5.In".into()));
}

#[test]
fn the_canvas_pans_and_zooms_and_nodes_move_from_afar() {
    let mut user = User::at_door();
    let (empty, before) = (user.rect("Canvas").lerp_inside([0.5, 0.9]), user.rect("Entry node"));
    user.drag_with(PointerButton::Secondary, empty, empty + vec2(50.0, -40.0));
    assert_eq!(user.rect("Entry node"), before.translate(vec2(50.0, -40.0)));

    let entry = user.place("Entry node");
    user.hover(entry).scroll(-100.0);
    assert!(user.rect("Entry node").width() < before.width() * 0.8);
    user.scroll(-300.0).does_not_see("Entry node");
    user.drag_with(PointerButton::Primary, entry, entry - vec2(0.0, 40.0));
    assert!(user.saved_graph().node(1).unwrap().position.unwrap()[1] < -100.0);
    user.click("Fit").sees("Entry node");
}

#[test]
fn problems_are_listed_and_the_code_is_shown_once_there_are_none() {
    let mut user = User::at_door();
    user.click("AngelScript").sees("class Door");
    user.click("Remove word").sees("Get: unknown variable `word`");
    user.does_not_see("class Door");
    user.click("Undo").fill("word name", "password").sees("class Door");
    assert_eq!(user.saved_graph().node(3).unwrap().settings["variable"], "password");
}

#[test]
fn nodes_that_no_library_has_keep_their_wires_and_values() {
    let strange = DOOR.replace(r#""type": "Debug/Print""#, r#""type": "Gone/Away", "values": {"x": 3}"#);
    let mut user = User::with(&[(PATH, &strange)]);
    user.double_click("door.graph").sees("Gone/Away text pin");
    let graph = user.drag_by("Entry node", vec2(0.0, -40.0)).saved_graph();
    assert_eq!((graph.links.len(), &graph.node(2).unwrap().values["x"]), (2, &3.into()));
}

#[test]
fn an_error_in_the_console_opens_its_node() {
    let mut user = User::with_script(PATH, &DOOR.replace("Flow/Branch", "Flow/Brunch"));
    let error = user.click("▶ Play").sees("door.graph:");
    user.click(&error).sees("Flow/Brunch node");
    assert!(user.place("Flow/Brunch node").distance(user.place("Canvas")) < 80.0);
    assert!(user.press(Key::Delete).saved_graph().node(4).is_none());
}

#[test]
fn a_playing_graph_shows_which_nodes_run_and_what_they_give() {
    let mut user = User::at_door();
    user.click("▶ Play").click("⏸ Pause").click("door.graph tab");
    assert_eq!(user.value("Get value pin"), "open");
    assert_eq!((&*user.value("Print node"), &*user.value("Branch node")), ("running", ""));
    assert_eq!(user.click("⏹ Stop").value("Print node"), "");
}
