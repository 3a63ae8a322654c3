//! Reading and writing JSON.

use ophan_graph::{Graph, SourceLines};

const SAVED: &str = r#"{
  "version": 1,
  "name": "Tür \"A\"",
  "variables": [
    {"name": "open", "type": "bool", "value": false, "role": "input"},
    {"name": "path", "type": "array<Vector3>", "role": "private"}
  ],
  "nodes": [
    {"id": 1, "type": "Event/Entry", "position": [0, -12.5]},
    {"id": 2, "type": "Lost/Plugin", "mode": {"deep": [1, 2.5]}, "values": {"a": 1, "b": "x"}, "comment": "Keep"}
  ],
  "links": [
    ["1.Next", "2.In"],
    ["2.a.b", "9.In"]
  ],
  "comments": [
    {"text": "One\nTwo", "position": [1, 2], "size": [300, 200]}
  ]
}
"#;

#[test]
fn a_graph_with_a_missing_type_survives_a_load_and_a_save() {
    assert_eq!(Graph::from_json(SAVED).unwrap().to_json(), SAVED);
}

#[test]
fn a_save_changes_no_number() {
    let text = SAVED.replace("[1, 2.5]", "[1e-50, 0.21291890726713458]");
    assert_eq!(Graph::from_json(&text).unwrap().to_json(), text);
}

#[test]
fn the_order_of_edits_does_not_show() {
    let mut graph = Graph::from_json(SAVED).unwrap();
    graph.nodes.reverse();
    graph.links.reverse();
    assert_eq!(graph.to_json(), SAVED);
}

#[test]
fn files_are_read_as_people_save_them() {
    let windows = format!("\u{feff}{}", SAVED.replace('\n', "\r\n"));
    let reals = SAVED.replace("\"version\": 1", "\"version\": 1.0").replace("\"id\": 2", "\"id\": 2.0");
    let casual = SAVED.replace("\"bool\"", "\"Boolean\"").replace("Vector3", "vec3");
    for text in [windows, reals, casual] {
        assert_eq!(Graph::from_json(&text).unwrap().to_json(), SAVED);
    }
}

#[test]
fn a_broken_file_says_where_and_why() {
    let cases = [
        ("\"version\": 1", "\"version\": 2", 2, "this graph has version 2, and Ophan reads version 1"),
        ("\"links\"", "\"link\"", 12, "unknown key `link`; did you mean `links`?"),
        ("\"input\"", "\"imput\"", 5, "unknown role `imput`; did you mean `input`?"),
        ("\"id\": 1,", "\"id\": -1,", 9, "expected a whole number from 0 to 4294967295, not -1"),
        ("\"1.Next\"", "\"Next\"", 13, r#"expected a node's id and a pin, such as "2.In", not "Next""#),
        ("\"9.In\"]", "\"9.In\"],", 15, "this is not JSON: trailing comma"),
    ];
    for (right, wrong, line, message) in cases {
        let error = Graph::from_json(&SAVED.replace(right, wrong)).unwrap_err();
        assert_eq!((error.line, error.message.as_str()), (line, message));
    }
    assert!(Graph::from_json(&format!(r#"{{"version": 1, "nodes": [{{"x": {}"#, "[".repeat(100_000))).is_err());
}

#[test]
fn each_node_is_found_in_the_text() {
    let lines = SourceLines::new(SAVED, &Graph::from_json(SAVED).unwrap());
    assert_eq!([Some(1), Some(2), Some(9), None].map(|node| lines.of(node)), [(9, 5), (10, 5), (1, 1), (1, 1)]);
}
