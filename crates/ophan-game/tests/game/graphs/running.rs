//! Updaters, properties, errors, reloading and mods.

use std::cell::RefCell;
use std::rc::Rc;

use super::{entity, graph_text};
use crate::harness::Project;

const COMET: &str = "using namespace CometEngine; using namespace CometEngine::GraphNode;";
const VARIABLES: &str = r#"{"name": "player level", "type": "float", "value": 1, "role": "input"},
    {"name": "reward", "type": "int", "role": "output"}"#;
const QUEST: &str = r#"1 Event/Entry
    2 Flow/NextFrame
    3 Variable/Set "variable": "reward"
    4 Variable/Get "variable": "player level""#;

fn quest() -> Project {
    Project::new().graph("quest.graph", VARIABLES, QUEST, "1>2 2>3 4.value>3.value")
}

fn runner(start: &str, update: &str) -> String {
    format!(
        "{COMET} class Runner : CometBehaviour {{
            GraphUpdater updater = GraphUpdater::Get(entity);
            int frame = 0;
            void Start() {{ {start} }}
            void Update() {{ frame++; {update} Debug::Log(updater.isRunning + ' ' + updater.GetOutputInt('reward')); }} }}"
    )
}

#[test]
fn each_entity_runs_a_copy_of_its_own() {
    let scripts = |properties| [properties, "file = 'runner.as', order = 1"];
    let scene = entity("A", &scripts("file = 'quest.graph', properties = { 'player level' = 7.5 }"))
        + &entity("B", &scripts("file = 'quest.graph'"));
    let console = quest().file("runner.as", runner("", "")).scene(&scene).play(2);
    assert_eq!(console, ["true 0", "true 0", "false 7", "false 1"]);
}

#[test]
fn a_script_starts_and_stops_a_run() {
    let update = "if (frame == 2 || frame == 4) { updater.SetInputInt('player level', frame); updater.Start(); } if (frame == 3) updater.Stop();";
    let scene = entity("A", &["file = 'quest.graph', autostart = false", "file = 'runner.as', order = 1"]);
    let console = quest().file("runner.as", runner("", update)).scene(&scene).play(6);
    assert_eq!(console, ["false 0", "true 0", "false 0", "true 0", "true 0", "false 4"]);
}

#[test]
fn an_updater_passes_each_type_in_and_out() {
    let values = [
        ("Bool", "true"),
        ("Int", "2"),
        ("Float", "0.5f"),
        ("String", "'a'"),
        ("Vector2", "Vector2(1, 2)"),
        ("Vector3", "Vector3(1, 2, 3)"),
    ];
    let (mut variables, mut nodes) = (Vec::new(), String::from("1 Event/Entry"));
    let [mut links, mut start, mut update] = [const { String::new() }; 3];
    for (set, (ty, value)) in (2..).zip(values) {
        let get = set + 10;
        let variable = |role| format!(r#"{{"name": "{role}{ty}", "type": "{ty}", "role": "{role}"}}"#);
        variables.extend(["input", "output"].map(variable));
        nodes += &format!("\n{set} Variable/Set \"variable\": \"output{ty}\"");
        nodes += &format!("\n{get} Variable/Get \"variable\": \"input{ty}\"");
        links += &format!("{}>{set} {get}.value>{set}.value ", set - 1);
        start += &format!("updater.SetInput{ty}('input{ty}', {value});");
        update += &format!("updater.GetOutput{ty}('output{ty}'), ");
    }
    let script = format!(
        "{COMET} class Runner : CometBehaviour {{
            GraphUpdater updater = GraphUpdater::Get(entity);
            void Start() {{ {start} }}
            void Update() {{ print({update} Time::GetGameTime()); }} }}"
    );
    let project = Project::new().manifest("fixed_rate = 4").graph("a.graph", &variables.join(","), &nodes, &links);
    let scene = entity("A", &["file = 'a.graph'", "file = 'runner.angelscript', order = 1"]);
    assert_eq!(
        project.file("runner.angelscript", script).scene(&scene).play(1),
        ["true 2 0.5 a (1, 2) (1, 2, 3) 0.25"]
    );
}

#[test]
fn an_updater_refuses_what_does_not_fit() {
    let cases = [
        (
            "updater.SetInputFloat('player levl', 1);",
            "The graph `quest` has no input `player levl`; did you mean `player level`?",
        ),
        (
            "updater.SetInputString('player level', '');",
            "The input `player level` must be a number that fits a `float`",
        ),
        ("updater.GetOutputBool('reward');", "The output `reward` is 0, which `GetOutputBool` cannot give"),
        ("GraphUpdater::Get(9).Start();", "Entity 9 has no graph"),
    ];
    let start: String =
        cases.iter().map(|(code, _)| format!("try {{ {code} }} catch {{ Log(getExceptionInfo()); }}")).collect();
    let project = quest()
        .file("runner.as", runner(&start, ""))
        .scene(&entity("A", &["file = 'quest.graph'", "file = 'runner.as'"]));
    assert_eq!(project.play(1)[..4], cases.map(|(_, message)| message));
}

#[test]
fn each_end_action_is_taken() {
    let print = |id, text| format!("\n{id} Debug/Print \"values\": {{\"text\": \"{text}\"}}");
    let nodes = [
        "1 Event/Entry\n2 Event/OnDisable\n3 Event/OnDestroy".into(),
        print(4, "run"),
        print(5, "off"),
        print(6, "gone"),
    ]
    .concat();
    let cases = [
        ("none", "run tick tick"),
        ("restart", "run tick run tick"),
        ("disable_behaviour", "run off tick tick"),
        ("destroy_behaviour", "run tick off gone tick"),
        ("disable_entity", "run off"),
        ("destroy_entity", "run tick off gone"),
    ];
    for (action, expected) in cases {
        let scene = entity("A", &[&format!("file = 'a.graph', end_action = '{action}'"), "file = 'b.as'"]);
        let project = Project::new()
            .graph("a.graph", "", &nodes, "1>4 2>5 3>6")
            .file("b.as", "class B { void Update() { Log('tick'); } }");
        assert_eq!(project.scene(&scene).load().step(2).join(" "), expected, "{action}");
    }
}

#[test]
fn a_wrong_attachment_is_refused() {
    let cases = [
        ("file = 'quest.graph', end_action = 'destroy_entiy'", "did you mean `destroy_entity`?"),
        (
            "file = 'quest.graph', properties = { reward = 1 }",
            "the variable `reward` is neither public nor an input, so a property cannot set it",
        ),
        ("file = 'quest.graph', class = 'Other'", "`quest.graph` is the graph `quest`, not `Other`"),
        ("file = 'a.as', autostart = false", "`autostart` is for a `.graph`"),
    ];
    for (script, message) in cases {
        let error = quest().file("a.as", "class A {}").scene(&entity("A", &[script])).error();
        assert!(error.ends_with(message), "{error}");
    }
}

#[test]
fn errors_name_the_node_and_its_line() {
    let node = format!(
        "{COMET}\n[GraphNodeMenuItem('My/Fail')] class Fail : FlowNode {{\nExecutionResult OnExecute(GraphNode g) {{ throw('no'); return ExecutionResult(); }} }}"
    );
    let project = Project::new()
        .manifest("[limits]\nfuel = 10000")
        .file("fail.as", node)
        .graph(
            "inner.graph",
            "",
            "1 Event/Entry\n2 Entity/SetHealth \"values\": {\"entity\": 99, \"health\": 1}",
            "1>2",
        )
        .graph("a.graph", "", "1 Event/Tick\n5 Graph/inner", "1>5")
        .graph("b.graph", "", "1 Event/Entry\n2 My/Fail", "1>2")
        .graph("c.graph", "", "1 Event/Entry\n2 Flow/Gate", "1>2 2>2");
    let project = project.scene(&entity("A", &["file = 'a.graph'", "file = 'b.graph'", "file = 'c.graph'"]));
    let console = project.play(2);
    assert_eq!(
        console[..2],
        [
            "[error] inner.graph:8:5: node 2 (Entity/SetHealth): There is no entity 99",
            "[error] fail.as:3:42: node 2 (My/Fail): no"
        ]
    );
    assert!(console.len() == 3 && console[2].starts_with("[error] c.graph:8:5: node 2 (Flow/Gate): "), "{console:?}");

    project.write("c.graph", graph_text("", "1 Event/Entry\n2 Flow/Branch", "1>2"));
    assert!(
        project
            .error()
            .ends_with("c.graph:8:5: node 2 (Flow/Branch), pin `condition`: missing input: it needs a wire or a value")
    );
}

#[test]
fn a_reload_keeps_the_variables_and_the_waiting_node() {
    let node = |text| {
        format!("{COMET} [GraphNodeMenuItem('My/Wait')] class Wait : FlowNode {{ int calls = 0;
            ExecutionResult OnExecute(GraphNode g) {{ Log('{text}' + ++calls); return ExecutionResult(calls == 3 ? 'Next' : ''); }} }}")
    };
    let variables = r#"{"name": "gold", "type": "int"}"#;
    let nodes = "1 Event/Entry\n2 Variable/Set \"variable\": \"gold\", \"values\": {\"value\": 5}\n3 My/Wait";
    let project = Project::new().file("wait.as", node("old ")).graph("a.graph", variables, nodes, "1>2 2>3");
    let project = project.scene(&entity("A", &["file = 'a.graph'"]));
    let mut played = project.load();
    let mut reload_and_step = |path, text: String| {
        project.write(path, text);
        played.game.reload();
        Vec::from_iter(played.step(1).into_iter().filter(|line| !line.contains("reloaded")))
    };
    assert_eq!(reload_and_step("unused.txt", String::new()), ["old 1"]);
    assert_eq!(reload_and_step("wait.as", node("new ")), ["new 2"]);
    let more = format!("{nodes}\n4 Flow/NextFrame\n5 Debug/Print\n6 Variable/Get \"variable\": \"gold\"\n7 Flow/Delay");
    assert_eq!(
        reload_and_step("a.graph", graph_text(variables, &more, "1>4 4>2 2>3 3>5 6.value>5.text 5>7")),
        ["new 3", "5"]
    );

    // With its waiting node gone, the run is over.
    reload_and_step("a.graph", graph_text(variables, nodes, "1>2 2>3"));
    played.game.run_command("vs_list_graphs");
    played.game.run_command("Graph::IsRunning(1)");
    assert_eq!(played.step(0), ["Graphs: 1", "false"]);
}

#[test]
fn a_reload_subscribes_each_new_event_once() {
    let hear = |id: u32, event: &str| {
        let print = format!("{} Debug/Print \"values\": {{\"text\": \"{event}\"}}", id + 1);
        format!("{id} Event/On \"event\": \"{event}\"\n{print}\n")
    };
    let bell = "class Bell { void Update() { Events::Emit('ding'); Events::Emit('dong'); } }";
    let project = Project::with_script(bell, &entity("A", &["file = 'a.graph'"]))
        .manifest("[events]\nding = []\ndong = []")
        .graph("a.graph", "", "1 Event/Entry", "");
    let mut played = project.load();
    played.step(2);
    let mut heard_after_reload = |nodes: &str, links| {
        project.write("a.graph", graph_text("", nodes, links));
        played.game.reload();
        Vec::from_iter(played.step(1).into_iter().filter(|line| !line.starts_with("[notice]")))
    };
    let both = hear(2, "ding") + &hear(4, "dong");
    assert_eq!(heard_after_reload(&hear(2, "ding"), "2>3"), ["ding"]);
    assert_eq!(heard_after_reload(&both, "2>3 4>5"), ["ding", "dong"]);
    assert_eq!(heard_after_reload(&hear(4, "dong"), "4>5"), ["dong"]);
    assert_eq!(heard_after_reload(&both, "2>3 4>5"), ["ding", "dong"]);
}

#[test]
fn an_edited_variable_tunes_all_but_what_the_attachment_sets() {
    let nodes = "1 Event/Entry\n2 Flow/NextFrame\n3 Debug/Print\n4 Variable/Get \"variable\": \"top speed\"";
    let graph = |value| {
        let variable = format!(r#"{{"name": "top speed", "type": "int", "role": "public", "value": {value}}}"#);
        graph_text(&variable, nodes, "1>2 2>3 4.value>3.text")
    };
    let scripts = ["file = 'a.graph'", "file = 'a.graph', order = 1, properties = { 'top speed' = 7 }"];
    let project = Project::new().file("a.graph", graph(5)).scene(&entity("A", &scripts));
    let mut played = project.load();
    project.write("a.graph", graph(8));
    played.game.reload();
    assert_eq!(played.step(2)[1..], ["8", "7"]);
}

#[test]
fn a_mods_graph_has_the_mods_permissions() {
    let of_mod = |project: Project, id: &str, permissions: &str| {
        let manifest =
            format!("id = '{id}'\nversion = '1.0.0'\npermissions = [{permissions}]\n[[script]]\nfile = 'a.graph'");
        let nodes = "1 Event/Entry\n2 Entity/CreateEntity\n3 Debug/Print";
        project.file(&format!("mods/{id}/mod.toml"), manifest).graph(
            &format!("mods/{id}/a.graph"),
            "",
            nodes,
            "1>2 2>3 2.result>3.text",
        )
    };
    let console = of_mod(of_mod(Project::new(), "bad", ""), "good", "'entity'").play(1);
    assert!(
        console[0].starts_with("[warn] mod bad: mods/bad/a.graph:8:5: node 2 (Entity/CreateEntity): "),
        "{console:?}"
    );
    assert_eq!(console[1..], ["1"]);
}

#[test]
fn the_console_and_a_trace_show_what_runs() {
    let (project, trace) = (quest().scene(&entity("A", &["file = 'quest.graph'"])), Rc::new(RefCell::new(Vec::new())));
    let seen = trace.clone();
    let record =
        move |path: &str, event: &ophan_graph::TraceEvent| seen.borrow_mut().push(format!("{path} {}", event.node));
    let mut played = project.try_load(|builder| builder.trace_graphs(record)).unwrap();
    assert!(["vs_status", "vs_list_nodes graph/q"].iter().all(|command| played.game.run_command(command)));
    let console = played.step(1);
    assert!(
        console[0].starts_with("Graphs: 1, instances: 1, running: 1, node types: ") && console[1] == "Node types: 1"
    );
    assert_eq!(*trace.borrow(), ["quest.graph 1", "quest.graph 2"]);
}

#[test]
fn a_host_adds_nodes() {
    let lucky = ophan_graph::NodeType::pure("Dice/Lucky").output("result", ophan_graph::PinType::Int, "Roll() + 1");
    let project =
        Project::new().graph("a.graph", "", "1 Event/Entry\n2 Debug/Print\n3 Dice/Lucky", "1>2 3.result>2.text");
    let project = project.scene("[[script]]\nfile = 'a.graph'");
    let played = project.try_load(|builder| builder.bind(|b, _| _ = b.function("Roll", || 6)).graph_node(lucky));
    assert_eq!(played.unwrap().step(1), ["7"]);
}
