//! `ophan dap`, driven over standard input and output as an editor drives it.

mod editor;

use serde_json::{Value, json};

use self::editor::Editor;

const SHOP: &str = "#include \"parts/tax.as\"
int sold = 0;
class Till {
    private int cash = 10;
    Vector3 at(1, 2, 3);
    void take(int price) {
        cash += withTax(price);
        sold++;
    }
}
int main() {
    Till till;
    array<int> prices = {5, 6, 7};

    for (uint i = 0; i < prices.length(); i++) {
        till.take(prices[i]);
    }
    println('sold ' + sold + ' ' + getCommandLineArgs()[0]);
    return prices[2];
}";
const TAX: &str = "\u{feff}int withTax(int price) {\r\n    int tax = price / 5;\r\n    return price + tax;\r\n}\r\n";

fn shop(file: &str, breakpoints: Value) -> Editor {
    let mut editor = Editor::new(&[("café shop.as", SHOP), ("parts/tax.as", TAX)]);
    editor.launch(json!({ "program": "café shop.as", "args": ["today"] }));
    editor.set_breakpoints(file, breakpoints);
    editor.request("configurationDone", json!({}));
    editor
}

fn script(text: &str, launch: Value) -> Editor {
    let mut editor = Editor::new(&[("main.as", text)]);
    editor.launch(launch);
    editor
}

#[test]
fn steps_go_in_over_and_out() {
    let mut editor = shop("café shop.as", json!([{ "line": 14 }]));
    assert_eq!(editor.stopped("breakpoint"), ["main:15"]);
    editor.set_breakpoints("café shop.as", json!([]));
    for (step, stack) in [
        ("next", &["main:16"][..]),
        ("stepIn", &["Till::take:7", "main:16"]),
        ("stepIn", &["withTax:2", "Till::take:7", "main:16"]),
        ("stepOut", &["Till::take:8", "main:16"]),
        ("next", &["main:15"]),
        ("next", &["main:16"]),
        ("next", &["main:15"]),
    ] {
        editor.request(step, json!({ "threadId": 1 }));
        assert_eq!(editor.stopped("step"), stack, "after {step}");
    }
    assert_eq!(editor.run_to_end(), (7, "sold 3 today\n".into()));
}

#[test]
fn variables_are_read_and_set_in_any_frame() {
    let mut editor = shop("parts/tax.as", json!([{ "line": 3, "condition": "price == 6" }]));
    assert_eq!(editor.stopped("breakpoint")[0], "withTax:3");
    assert!(editor.frames[0]["source"]["path"].as_str().unwrap().ends_with("tax.as"));
    let (locals, members) = (editor.scope(0, "Locals"), editor.scope(1, "Members"));
    assert_eq!(editor.variables(&locals), ["price = 6", "tax = 1"]);
    assert_eq!(editor.variables(&members), ["cash = 16", "at = Vector3(1.0, 2.0, 3.0)"]);
    let globals = editor.scope(2, "Globals");
    assert_eq!(editor.variables(&globals), ["sold = 1"]);

    let (at, prices) = (editor.evaluate(1, "at"), editor.evaluate(2, "prices"));
    assert_eq!((&at["type"], &prices["indexedVariables"]), (&json!("Vector3"), &json!(3)));
    let listed = editor.request("variables", json!({ "variablesReference": members["variablesReference"] }));
    let at = &listed["variables"][1];
    for (whole, name, value) in [(at, "y", "8.5"), (&prices, "[2]", "40"), (&globals, "sold", "100")] {
        let request = json!({ "variablesReference": whole["variablesReference"], "name": name, "value": value });
        assert_eq!(editor.request("setVariable", request)["value"], value);
    }
    assert_eq!(editor.variables(at), ["x = 1.0", "y = 8.5", "z = 3.0"]);
    let page =
        json!({ "variablesReference": prices["variablesReference"], "filter": "indexed", "start": 1, "count": 1 });
    assert_eq!(editor.request("variables", page)["variables"][0]["name"], "[1]");
    let frame = editor.frames[2]["id"].clone();
    let set = editor.request("setExpression", json!({ "frameId": frame, "expression": "till.cash", "value": "i + 1" }));
    assert_eq!(set["value"], "2");
    assert_eq!(editor.evaluate(2, "withTax(till.cash * 5);")["result"], "12");
    assert!(editor.refusal("evaluate", json!({ "expression": "prise" })).contains("did you mean `price`"));
    assert_eq!(editor.run_to_end(), (40, "sold 102 today\n".into()));
}

#[test]
fn breakpoints_count_log_and_say_where_they_are() {
    let mut editor = Editor::new(&[("shop.as", SHOP), ("parts/tax.as", TAX), ("other.as", "void f() {\nf(); }")]);
    // An editor may set them before it launches.
    let wishes = json!([
        { "line": 6, "logMessage": "{price} for {'you'}" }, { "line": 8, "hitCondition": ">= 3" },
        { "line": 18, "condition": "sold" }, { "line": 99 }, { "line": 8, "hitCondition": "often" },
    ]);
    editor.set_breakpoints("shop.as", wishes.clone());
    editor.launch(json!({ "program": "shop.as", "args": ["x"] }));
    assert_eq!(editor.event("breakpoint")["breakpoint"], json!({ "id": 1, "verified": true, "line": 7 }));
    let placed = editor.set_breakpoints("shop.as", wishes);
    assert_eq!(Vec::from_iter(placed.iter().map(|it| it["verified"] == true)), [true, true, true, false, false]);
    assert_eq!(editor.set_breakpoints("other.as", json!([{ "line": 2 }]))[0]["verified"], false);
    editor.request("configurationDone", json!({}));
    editor.stopped("breakpoint");
    assert_eq!(editor.printed(), "5 for you\n6 for you\n7 for you\n");
    editor.request("continue", json!({}));
    assert_eq!(editor.stopped("breakpoint"), ["main:18"]);
    assert!(editor.printed().contains("condition failed: expected `bool`, found `int`"));
}

#[test]
fn it_stops_on_entry_and_on_the_exceptions_that_are_asked_for() {
    let text = "string greeting = 'hello';\nvoid main() {\n try { throw('soft'); } catch {}\n int zero = 0;\n zero = 1 / zero; }";
    let mut editor = script(text, json!({ "program": "main.as", "stopOnEntry": true }));
    editor.request("configurationDone", json!({}));
    assert_eq!(editor.stopped("entry"), ["main:3"]);
    editor.request("setExceptionBreakpoints", json!({ "filters": ["all"] }));
    for (line, message, mode) in [("main:3", "soft", "always"), ("main:5", "Divide by zero", "unhandled")] {
        editor.request("continue", json!({ "threadId": 1 }));
        assert_eq!(editor.stopped("exception"), [line]);
        let info = editor.request("exceptionInfo", json!({ "threadId": 1 }));
        assert_eq!((&info["description"], &info["breakMode"]), (&json!(message), &json!(mode)));
    }
    let (code, printed) = editor.run_to_end();
    assert!(code == 70 && printed.starts_with("main.as:5:11: exception: Divide by zero"), "{printed}");

    let mut editor = script(text, json!({ "program": "main.as" }));
    editor.request("configurationDone", json!({}));
    assert_eq!(editor.stopped("exception"), ["main:5"]);
}

#[test]
fn an_endless_loop_is_paused_and_a_disconnect_ends_it() {
    let mut editor = script("void main() { println('go');\n while (true) {} }", json!({ "program": "main.as" }));
    editor.request("configurationDone", json!({}));
    editor.event("output");
    assert!(editor.refusal("stackTrace", json!({ "threadId": 1 })).contains("not stopped"));
    editor.request("pause", json!({ "threadId": 1 }));
    assert_eq!(editor.stopped("pause"), ["main:2"]);
    editor.request("continue", json!({ "threadId": 1 }));
    editor.disconnect();
}

#[test]
fn coroutines_are_threads_and_a_step_stays_in_its_own() {
    let text = "void other(dictionary@ args) { int mine = 4;\n yield();\n yield(); }
        void main() { createCoRoutine(other, null); yield();\n yield();\n println('end'); }";
    let mut editor = script(text, json!({ "program": "main.as" }));
    editor.set_breakpoints("main.as", json!([{ "line": 5 }]));
    editor.request("configurationDone", json!({}));
    editor.stopped("breakpoint");
    let threads = editor.request("threads", json!({}))["threads"].take();
    assert_eq!([&threads[0]["name"], &threads[1]["name"]], ["main", "other"]);
    assert_eq!(editor.stack(&threads[1]["id"]), ["other:2"]);
    assert_eq!(editor.evaluate(0, "mine")["result"], "4");
    editor.request("next", json!({ "threadId": 1 }));
    assert_eq!(editor.stopped("step"), ["main:6"]);
}

#[test]
fn what_is_wrong_is_refused_and_the_session_goes_on() {
    let mut editor = Editor::new(&[("main.as", "void main() { nothing(); }")]);
    assert!(editor.refusal("launch", json!({})).contains("program"));
    assert!(editor.refusal("flyAway", json!({})).contains("not supported"));
    assert!(editor.refusal("setBreakpoints", json!({ "source": 3 })).contains("`source`"));
    editor.send("{ not JSON");
    assert!(editor.refusal("launch", json!({ "program": "main.as" })).contains("`nothing`"));
    assert_eq!(editor.event("exited")["exitCode"], 65);
    editor.disconnect();

    let mut editor = shop("café shop.as", json!([{ "line": 12 }]));
    editor.stopped("breakpoint");
    for (command, arguments) in [
        ("variables", json!({ "variablesReference": 99 })),
        ("scopes", json!({ "frameId": 0 })),
        ("stackTrace", json!({ "threadId": 99 })),
    ] {
        assert!(editor.refusal(command, arguments).starts_with("there is no"));
    }
    let beyond = editor.request("stackTrace", json!({ "threadId": 1, "startFrame": u64::MAX - 1 }));
    assert_eq!(beyond["stackFrames"], json!([]));
}

const GAME: [(&str, &str); 4] = [
    ("game/ophan.toml", "version = 1\nname = 'g'\nstart_scene = 'main'\n[[script]]\nfile = 'scripts/hero.as'"),
    ("game/scenes/main.toml", "version = 1"),
    (
        "game/scripts/hero.as",
        "class Hero {\n int jumps = 0;\n void Start() { WaitFrames(1000000); }\n void Update(float dt) {
            if (getKeyDown('Space'))\n jumps++;\n }\n void OnDestroy() { print('jumps', jumps); } }",
    ),
    ("keys.txt", "3 press Space"),
];

#[test]
fn a_game_is_launched_with_its_frames_and_input() {
    let mut editor = Editor::new(&GAME);
    editor.launch(json!({ "program": "game", "frames": 5, "input": "keys.txt" }));
    assert_eq!(editor.set_breakpoints("game/scripts/hero.as", json!([{ "line": 6 }]))[0]["verified"], true);
    editor.request("configurationDone", json!({}));
    assert_eq!(editor.stopped("breakpoint"), ["Hero::Update:6"]);
    assert_eq!(editor.evaluate(0, "jumps = getKey('Space') ? 10 : 0")["result"], "10");
    assert_eq!(editor.request("threads", json!({}))["threads"][1]["name"], "Hero::Start");
    assert_eq!(editor.run_to_end(), (0, "[info] jumps 11\n".into()));
}

#[test]
fn a_breakpoint_survives_a_reload() {
    let mut editor = Editor::new(&GAME);
    editor.launch(json!({ "program": "game/ophan.toml" }));
    editor.set_breakpoints("game/scripts/hero.as", json!([{ "line": 5 }]));
    editor.request("configurationDone", json!({}));
    assert_eq!(editor.stopped("breakpoint"), ["Hero::Update:5"]);
    editor.evaluate(0, "jumps = 4");
    editor.set_breakpoints("game/scripts/hero.as", json!([{ "line": 5, "condition": "dt > 1" }]));
    let edited = GAME[2].1.replace("(float dt) {", "(float dt) { dt = 2; int added = 3;\n");
    std::fs::write(editor.folder.path().join(GAME[2].0), edited).unwrap();
    editor.request("continue", json!({}));
    assert_eq!(editor.stopped("breakpoint"), ["Hero::Update:6"]);
    assert_eq!(editor.evaluate(0, "jumps + added")["result"], "7");
    assert_eq!(editor.request("threads", json!({}))["threads"][1]["name"], "Hero::Start");
    editor.disconnect();
}
