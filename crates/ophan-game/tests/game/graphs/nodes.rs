//! The result of each built-in node.

use std::collections::BTreeSet;
use std::fmt::Write;

use ophan_graph::Library;

use super::entity;
use crate::harness::Project;

/// A type, its values, and its outputs with their texts. `|` adds settings.
const PURE: &str = r#"
    Math/Add "a": [1, 2], "b": [3, 4] => result (4, 6)
    Math/Add "a": 16777217, "b": 2 => result 16777219
    Math/Subtract "a": 1, "b": 2.5 => result -1.5
    Math/Multiply "a": -3, "b": 2 => result -6
    Math/Divide "a": 1, "b": 2 => result 0.5
    Math/Modulo "a": -7, "b": 3 => result -1
    Math/Min "a": 4, "b": 3 => result 3
    Math/Max "a": 4, "b": 3 => result 4
    Math/Negate "value": -2 => result 2
    Math/Abs "value": -2.5 => result 2.5
    Math/Clamp "value": 7, "min": 2, "max": 5 => result 5
    Math/Lerp "a": [0, 0, 8], "b": [4, 0, 0], "t": 0.25 => result (1, 0, 6)
    Math/ToInt "value": 3 => result 3
    Math/ToFloat "value": 3.5 => result 3.5
    Math/Pi => result 3.14159
    Math/Sqrt "value": 9 => result 3
    Math/Floor "value": -1.5 => result -2
    Math/Ceil "value": -1.5 => result -1
    Math/Sin "value": 1 => result 0.841471
    Math/Cos "value": 1 => result 0.540302
    Math/Tan "value": 1 => result 1.55741
    Math/Atan2 "y": 1, "x": 0 => result 1.5708
    Math/Power "base": 2, "exponent": 5 => result 32
    Vector/Scale "vector": [1, 2, 3, 4], "factor": 2 => result (2, 4, 6, 8)
    Vector/Length "vector": [3, 4] => result 5
    Vector/Normalize "vector": [0, -9, 0] => result (0, -1, 0)
    Vector/Dot "a": [1, 2, 3], "b": [4, 5, 6] => result 32
    Vector/Distance "a": [1, 1], "b": [4, 5] => result 5
    Vector/MoveTowards "vector": [0, 0], "target": [8, 0], "step": 2 => result (2, 0)
    Vector/Cross "a": [1, 0, 0], "b": [0, 1, 0] => result (0, 0, 1)
    Vector/Make2 "x": 1, "y": 2 => result (1, 2)
    Vector/Make3 "z": 3 => result (0, 0, 3)
    Vector/Make4 "w": 4 => result (0, 0, 0, 4)
    Vector/Break2 "value": [1, 2] => y 2
    Vector/Break3 "value": [1, 2, 3] => z 3
    Vector/Break4 "value": [1, 2, 3, 4] => w 4
    Color/Make "g": 0.5 => result (0, 0.5, 0, 1)
    Color/Break "value": [1, 0.5, 0] => g 0.5
    Quaternion/Multiply "a": [1, 0, 0, 0], "b": [0, 1, 0, 0] => result (0, 0, 1, 0)
    Quaternion/Rotate "rotation": [0, 0, 1, 0], "vector": [1, 2, 3] => result (-1, -2, 3)
    Logic/AND "a": true => result false
    Logic/OR "a": true => result true
    Logic/XOR "a": true, "b": true => result false
    Logic/NOT "value": false => result true
    Logic/Equal "a": [1, 2, 3], "b": [1, 2, 3] => result true
    Logic/Less "a": "ant", "b": "bee" => result true
    Logic/Greater "a": 2, "b": 2 => result false
    Logic/Compare "a": 2, "b": 2 | "operator": ">=" => result true
    Logic/Select "condition": false, "ifTrue": "yes", "ifFalse": "no" => result no
    Variable/Constant "value": "same" => result same
    String/Concat "a": "x", "b": 2 => result x2
    String/Format "who": "Ann", "n": 3 | "format": "{who}: {{{n}}} {who}" => result Ann: {3} Ann
    String/Length "text": "four" => result 4
    String/Contains "text": "lantern", "part": "ant" => result true
    String/Substring "text": "lantern", "start": 1, "count": 3 => result ant
    String/ToNumber "text": "2.5 m" => result 2.5
    String/Split "text": "a b" => result [a, b]
    String/Join "pieces": ["a", "b"], "separator": "+" => result a+b
    Array/Make "item0": 1, "item2": 2.5 | "count": 3 => result [1, 0, 2.5]
    Array/Length "array": [[1, 2], [3, 4], [5, 6]] => result 3
    Array/Get "array": ["a", "b"], "index": 1 => result b
    Array/Find "array": [4, 5], "item": 5 => result 1
    Array/Append "array": [true], "item": false => result [true, false]
    Array/RemoveAt "array": [1, 2, 3], "index": 1 => result [1, 3]
    Entity/Self => result 1
    Entity/GetComponent "class": "Nothing" => found false
    Input/GetMousePos => result (0, 0)
    Input/GetAxis "action": "walk" => result 0
    Entity/GetAttribute "name": "Health" => result 100
    Random/Int "min": 7, "max": 7 => result 7"#;

/// Nodes, links, and the console of eight frames. Node 1 is `BeginPlay`, and 2 is `Tick`. Nodes 90 to 92 print their
/// `text`, or else `a`, `b` and `c`.
const FLOWS: &[(&str, &str, &str)] = &[
    (r#"3 Flow/Branch "values": {"condition": false}"#, "1>3 3.True>90 3.False>91", "1b"),
    (r#"3 Flow/Switch "cases": ["x", "y"], "values": {"value": "y"}"#, "1>3 3.x>90 3.y>91 3.Default>92", "1b"),
    ("3 Flow/Sequence\n4 Flow/NextFrame", "1>3 3.Then0>4 4>90 3.Then1>91", "2a 2b"),
    ("3 Flow/FlipFlop\n4 Flow/DoOnce", "2>3 3.A>4 4>90 3.B>4.Reset", "1a 3a 5a 7a"),
    ("3 Flow/DoOnce", "2>3 3>90", "1a"),
    (
        "3 Core/WaitFrames \"values\": {\"frames\": 2}\n4 Core/WaitSeconds \"values\": {\"seconds\": 0.05}",
        "1>3 3>90 90>4 4>91",
        "3a 6b",
    ),
    (
        "3 Flow/Gate \"values\": {\"startClosed\": true}\n4 Flow/Delay \"values\": {\"delaySeconds\": 0.1}",
        "2>3 3>90 1>4 4>3.Open",
        "7a 8a",
    ),
    (r#"3 Flow/ForLoop "values": {"first": 4, "last": 5}"#, "1>3 3.Body>90 3.index>90.text 3.Completed>91", "14 15 1b"),
    (r#"3 Flow/ForEach "values": {"array": ["x", "y"]}"#, "1>3 3.Body>90 3.item>90.text 3.Completed>91", "1x 1y 1b"),
    (
        "3 Flow/While\n4 Variable/Get \"variable\": \"on\"\n5 Variable/Set \"variable\": \"on\", \"values\": {\"value\": false}",
        "1>3 4.value>3.condition 3.Body>5 5>90 5.value>90.text 3.Completed>91",
        "1false 1b",
    ),
    (
        "3 Flow/WaitUntil\n4 Logic/Greater \"values\": {\"b\": 0.04}\n5 Core/GetGameTime",
        "1>3 5.result>4.a 4.result>3.condition 3>90",
        "3a",
    ),
    (
        r#"3 Flow/Timer "values": {"seconds": 0.05, "count": 2}"#,
        "1>3 3.Tick>90 3.ticks>90.text 3.Completed>91",
        "41 72 7b",
    ),
    (
        r#"3 Flow/Tween "values": {"from": 3, "to": 6, "seconds": 0.05}"#,
        "1>3 3.Update>90 3.value>90.text 3.Completed>91",
        "13 24 35 46 4b",
    ),
    (
        "3 Entity/MoveTo \"values\": {\"target\": [1, 0, 0], \"speed\": 25}\n4 Entity/GetPosition",
        "1>3 3>90 4.result>90.text",
        "3(1, 0, 0)",
    ),
    (
        "3 Entity/SpawnEntity \"values\": {\"position\": [0, 9, 0]}\n4 Entity/GetPosition\n5 Entity/Destroy\n6 Flow/NextFrame\n7 Entity/IsAlive",
        "1>3 3>90 3.result>4.entity 4.result>90.text 90>5 3.result>5.entity 5>6 6>91 3.result>7.entity 7.result>91.text",
        "1(0, 9, 0) 2false",
    ),
    (
        "3 Entity/SpawnEntity \"values\": {\"position\": [9, 0, 0]}\n4 Physics/AddForce \"values\": {\"force\": [60, 0, 0]}\n\
         5 Flow/NextFrame\n6 Physics/GetVelocity\n7 Vector/Break3",
        "1>3 3>4 3.result>4.entity 4>5 5>90 3.result>6.entity 6.result>7.value 7.x>90.text",
        "21",
    ),
    (
        "3 Script/Call \"arguments\": [\"int\"], \"returns\": \"string\", \"values\": {\"method\": \"Count\", \"arg0\": 2}\n\
         4 Entity/GetComponent \"values\": {\"entity\": \"Clock\", \"class\": \"Clock\"}",
        "1>3 4.result>3.script 3>90 3.result>90.text",
        "12 sheep",
    ),
    (
        "3 Event/Emit \"event\": \"rang\", \"values\": {\"arg0\": 7}\n4 Event/On \"event\": \"rang\"\n5 Flow/NextFrame",
        "1>3 4>5 5>90 4.arg0>90.text",
        "27",
    ),
    ("3 Event/Entry\n4 Event/OnEnable\n5 Event/FixedUpdate\n6 Flow/DoOnce", "3>90 4>91 5>6 6>92", "1b 1c 1a"),
    ("3 Event/OnDisable\n4 Event/OnDestroy\n5 Entity/DestroyEntity", "1>5 3>90 4>91", "1a 1b"),
];

const CLOCK: &str = "class Clock { string Count(int64 n) { return n + ' sheep'; } }";

/// Plays each graph on an entity of its own. A line of its console is the frame, and then the text.
fn play(graphs: &[(String, String)]) -> Vec<String> {
    let manifest = "[events]\nrang = ['Integer']\n[input]\nwalk = ['KeyW']";
    let (mut project, mut scene) = (Project::new().manifest(manifest).file("clock.as", CLOCK), String::new());
    for (index, (nodes, links)) in graphs.iter().enumerate() {
        let (mut nodes, mut links) = (format!("1 Event/BeginPlay\n2 Event/Tick\n{nodes}"), links.clone());
        for (id, letter) in (90..).zip(['a', 'b', 'c']) {
            let members = format!(r#""format": "{index} {{text}}", "values": {{"text": "{letter}"}}"#);
            write!(nodes, "\n{id} Debug/Print\n1{id} String/Format {members}").unwrap();
            links =
                links.replace(&format!(">{id}.text"), &format!(">1{id}.text")) + &format!(" 1{id}.result>{id}.text");
        }
        project = project.graph(
            &format!("{index}.graph"),
            r#"{"name": "on", "type": "bool", "value": true}"#,
            &nodes,
            &links,
        );
        scene += &entity("E", &[&format!("file = '{index}.graph'")]);
    }
    let mut played = project.scene(&(scene + &entity("Clock", &["file = 'clock.as'"]))).load();
    let mut consoles = vec![Vec::new(); graphs.len()];
    for frame in 1..=8 {
        for line in played.step(1) {
            let (index, text) = line.split_once(' ').unwrap();
            consoles[index.parse::<usize>().expect(&line)].push(format!("{frame}{text}"));
        }
    }
    consoles.iter().map(|lines| lines.join(" ")).collect()
}

#[test]
fn pure_nodes_give_their_results() {
    let (mut nodes, mut links, mut expected) = (String::from("1 Event/BeginPlay"), String::new(), Vec::new());
    for (case, id) in PURE.lines().skip(1).zip((2..).step_by(2)) {
        let (node, result) = case.trim().split_once(" => ").unwrap();
        let ((path, rest), (output, text)) =
            (node.split_once(' ').unwrap_or((node, "")), result.split_once(' ').unwrap());
        let (values, settings) = rest.split_once(" | ").unwrap_or((rest, r#""comment": """#));
        write!(nodes, "\n{id} {path} {settings}, \"values\": {{{values}}}\n{} Debug/Log", id + 1).unwrap();
        write!(links, " {}>{1} {id}.{output}>{1}.text", id - 1, id + 1).unwrap();
        expected.push(text);
    }
    let project = Project::new().manifest("[input]\nwalk = ['KeyW']").graph("all.graph", "", &nodes, &links);
    assert_eq!(project.scene(&entity("E", &["file = 'all.graph'"])).play(1), expected);
}

#[test]
fn flow_nodes_take_their_paths() {
    let graphs: Vec<_> = FLOWS.iter().map(|&(nodes, links, _)| (nodes.into(), links.into())).collect();
    assert_eq!(play(&graphs), Vec::from_iter(FLOWS.iter().map(|(.., console)| *console)));
}

const COLLISIONS: &str =
    "1 Event/OnCollisionEnter\n2 Event/OnCollision\n3 Event/OnCollisionStay\n4 Event/OnCollisionExit";

#[test]
fn collisions_start_flows() {
    let prints: String = ["enter", "collision", "stay", "exit"]
        .iter()
        .zip(5..)
        .map(|(text, id)| format!("\n{id} Debug/Print \"values\": {{\"text\": \"{text}\"}}"))
        .collect();
    let nodes = format!("{COLLISIONS}{prints}\n9 Entity/Destroy");
    let cube = |name, scripts| entity(name, scripts) + "shape = 'Cube'\nanchored = true\n";
    let project = Project::new().graph("a.graph", "", &nodes, "1>5 2>6 3>7 4>8 7>9 3.other>9.entity");
    let scene = cube("A", &["file = 'a.graph'"]) + &cube("B", &[]);
    assert_eq!(project.scene(&scene).play(4), ["enter", "collision", "stay", "exit"]);
}

#[test]
fn no_built_in_node_is_without_a_test() {
    let cases =
        FLOWS.iter().map(|(nodes, ..)| *nodes).chain([PURE, COLLISIONS, "Event/BeginPlay Event/Tick Debug/Print"]);
    let tested: BTreeSet<_> = cases.flat_map(str::split_whitespace).collect();
    let built_in = Library::new(&ophan::Engine::new());
    assert_eq!(Vec::from_iter(built_in.types().map(|ty| ty.path()).filter(|path| !tested.contains(path))), [""; 0]);
}
