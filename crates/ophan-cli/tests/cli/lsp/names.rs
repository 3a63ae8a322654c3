//! Hover, definitions, references, renaming, symbols and semantic tokens.

use serde_json::{Value, json};

use super::DOOR;
use super::client::{Client, place};

#[test]
fn hover_gives_the_declaration_and_its_documentation() {
    let mut client = Client::start(&[("door.as", DOOR)]);
    for (code, hover) in [
        ("Do‸or other;", "class Door\n\nSomething that opens."),
        ("door.spe‸ed = 2;", "float Door::speed\n\nHow fast it swings."),
        ("door.op‸en(1);", "bool Door::open(float angle, int times = 1)\n\nSwings it open.\nSlowly."),
        ("door.op‸en('key');", "bool Door::open(const string&in key)"),
        ("print(door.wi‸dth);", "int Door::width"),
        ("auto si‸de = World::Left;", "World::Side side"),
        ("print(World::FL‸OORS);", "const int World::FLOORS = 3"),
        ("print(World::Side::Ri‸ght);", "World::Side::Right = 1"),
        ("Wor‸ld::quake();", "namespace World"),
        ("if (door.spe‸ed >", "float Door::speed\n\nHow fast it swings."),
        ("// do‸or", ""),
    ] {
        let text = format!("#include \"door.as\"\nvoid f(Door@ door) {{\n{code}\n}}");
        assert_eq!(client.set("main.as", &text).hover(), hover, "{code}");
    }
}

#[test]
fn a_definition_is_found_in_an_include_as_its_buffer_has_it() {
    let mut client = Client::start(&[("lib/door.as", DOOR)]);
    let text = "#include \"lib/door.as\"\nvoid f(Door door) { door.op‸en('key'); }";
    assert_eq!(client.set("main.as", text).definition(), "door.as:12:9");
    client.set("lib/door.as", &DOOR.replace("speed = start;", "\n\nspeed = start;"));
    assert_eq!(client.set("main.as", text).definition(), "door.as:14:9");
    client.close("lib/door.as");
    assert_eq!(client.definition(), "door.as:12:9");
    assert_eq!(
        client.set("main.as", "int f(int n) {\n { int m; }\n int m = n;\n return ‸m; }").definition(),
        "main.as:2:5"
    );
}

fn references(client: &mut Client) -> Vec<String> {
    let found = client.ask("references", json!({ "context": { "includeDeclaration": true } }));
    found.as_array().unwrap().iter().map(|it| place(&it["uri"], &it["range"])).collect()
}

#[test]
fn references_cross_modules_but_not_to_a_namesake() {
    let mut client = Client::start(&[
        ("common.as", "int lives;"),
        ("a.as", "#include \"common.as\"\nvoid f() { lives++; } void g(int lives) { lives++; }"),
        ("other.as", "int lives; void f() { lives++; }"),
        ("score.as", "void add(int n) {}\nvoid add() { add(1); }"),
        ("shared.as", "shared class Item { int cost; }"),
    ]);
    client.set("b.as", "#include \"common.as\"\nint spare = li‸ves; // lives");
    assert_eq!(references(&mut client), ["a.as:1:11", "b.as:1:12", "common.as:0:4"]);
    client.set("b.as", "import void add(int) from \"score.as\";\nvoid f() { a‸dd(2); }");
    assert_eq!(references(&mut client), ["b.as:0:12", "b.as:1:11", "score.as:0:5", "score.as:1:13"]);
    assert_eq!(client.definition(), "score.as:0:5");
    client.set("b.as", "external shared class Item;\nint f(Item item) { return item.co‸st; }");
    assert_eq!(client.diagnostics("b.as"), [""; 0]);
    assert_eq!(references(&mut client), ["b.as:1:31", "shared.as:0:24"]);
}

/// In each script, `X` is what is renamed and `Y` is spelt the same but stays.
#[test]
fn renaming_changes_every_use_and_nothing_else() {
    let mut client = Client::start(&[]);
    for script in [
        "class ‸X { X() {} ~X() {} X@ next; } class B : X {} array<X@> all; void f() { X a = X(); cast<X>(a); } // Y",
        "interface I { void X(); } class A { void X() {} void Y(int n) {} } class B : A, I {} \
         class C : B { void ‸X() override { A::X(); Y(1); } } void f(I@ i) { i.X(); } class D { void Y() {} }",
        "class A { int get_X() property { return 1; } void set_X(int v) property {} void f() { ‸X = this.X + get_X(); } }",
        "class A { int X { get { return 1; } set {} } } void f(A a) { a.‸X = 1; }",
        "const int ‸X = 1; class A { int n = X; } void f(int n = X) { int Y = ::X; } enum E { V = X }",
        "void f(int ‸X) { X++; } void g() { int Y = 1; f(X: Y); }",
        "namespace X { namespace In { int n; } } namespace X {} using namespace X; int m = ‸X::In::n;",
        "enum E { X } enum F { Y } void f(E e) { switch (e) { case E::‸X: break; } }",
        "funcdef void F(); void X() {} void f() { F@ a = ‸X; F@ b = function() { X(); }; }",
        "mixin class M { int X; void f() { X++; } } class A : M {} class B : M {} int n = A().‸X + B().X;",
        "typedef float X; ‸X f(X a) { return X(a); }",
    ] {
        let mut text = script.replace(['X', 'Y'], "old");
        let edit = client.set("main.as", &text).ask("rename", json!({ "newName": "new" }));
        text = text.replace('‸', "");
        for edit in edit["changes"][client.uri("main.as")].as_array().unwrap_or_else(|| panic!("{script}")) {
            let [start, end] = ["start", "end"].map(|it| edit["range"][it]["character"].as_u64().unwrap() as usize);
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        assert_eq!(text, script.replace('X', "new").replace('Y', "old").replace('‸', ""));
    }
}

#[test]
fn renaming_refuses_the_hosts_names_and_what_is_not_a_name() {
    let mut client = Client::start(&[]);
    for (text, name, reason) in [
        ("void f() { pri‸nt(1); }", "show", "`print` is not the scripts' own name"),
        ("int ‸n;", "while", "`while` cannot be a name"),
        ("int ‸n;", "a; int b", "cannot be a name"),
    ] {
        let params = client.set("main.as", text).at_cursor(json!({ "newName": name }));
        let response = client.try_request("textDocument/rename", params);
        assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(reason)), "{response}");
    }
}

#[test]
fn symbols_are_listed_by_document_and_found_in_files_that_are_not_open() {
    fn outline(symbols: &Value) -> String {
        let children = |it: &Value| it.get("children").map(|it| format!("({})", outline(it))).unwrap_or_default();
        let names =
            symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned() + &children(it));
        names.collect::<Vec<_>>().join(" ")
    }
    let mut client = Client::start(&[("deep/door.as", DOOR)]);
    let found = client.request("workspace/symbol", json!({ "query": "quak" }));
    assert_eq!((outline(&found), &found[0]["containerName"]), ("quake".into(), &json!("World")));
    assert_eq!(place(&found[0]["location"]["uri"], &found[0]["location"]["range"]), "door.as:14:71");

    let symbols =
        client.set("main.as", &format!("void unclosed() {{\n    if (\n{DOOR}")).ask("documentSymbol", json!({}));
    assert_eq!(
        outline(&symbols),
        "unclosed Door(speed secret width Door Door open open) World(Side(Left Right) FLOORS quake)"
    );
}

#[test]
fn semantic_tokens_say_what_each_name_is() {
    let mut client = Client::start(&[]);
    let tokens = client
        .set("main.as", "class A { int n; }\r\nvoid f(A a) { print('😀' + a.n); }")
        .ask("semanticTokens/full", json!({}));
    let (legend, data) = (&client.capabilities["semanticTokensProvider"]["legend"], tokens["data"].as_array().unwrap());
    let token = |it: &[Value]| {
        let kind = legend["tokenTypes"][it[3].as_u64().unwrap() as usize].as_str().unwrap();
        format!("+{} +{} {} {kind} {}", it[0], it[1], it[2], it[4])
    };
    let expected = [
        "+0 +6 1 class 1",
        "+0 +8 1 property 1",
        "+1 +5 1 function 1",
        "+0 +2 1 class 0",
        "+0 +2 1 parameter 1",
        "+0 +5 5 function 4",
        "+0 +13 1 parameter 0",
        "+0 +2 1 property 0",
    ];
    assert_eq!(data.chunks(5).map(token).collect::<Vec<_>>(), expected);
}
