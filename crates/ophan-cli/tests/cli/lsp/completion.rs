//! Completion and signature help, in code that is half typed.

use serde_json::json;

use super::DOOR;
use super::client::Client;

fn client() -> Client {
    Client::start(&[("door.as", DOOR)])
}

fn script(text: &str) -> String {
    format!("#include \"door.as\"\n{text}")
}

#[test]
fn members_are_offered_wherever_a_dot_is_typed() {
    let mut client = client();
    for rest in [
        "door.‸\n}",
        "door.‸",
        "door.sp‸eed = 1; }",
        "if (door.‸\n}\nvoid after() {}",
        "for (int i = 0; i < door.‸",
        "do { switch (1) { case 1: print(1 > 2 ? door.‸",
        "array<Door> doors; doors[0].‸ }",
        "array<float> speeds = {1, door.‸",
        "cast<Door>(door).‸ }",
        "Door().‸ }",
        "auto other = door; other.‸ }",
        "int x = ; )) nonsense;\n door.‸ }",
        "door.\n door.‸ }",
        "print(1,\n door.‸ }",
        "array<Door@> all; all.sort(function(a, b) { return a.‸",
        "try { door.‸",
        "\n#if NEVER\nint door;\n#endif\ndoor.‸ }",
    ] {
        let labels = client.set("main.as", &script(&format!("void main() {{ Door door; {rest}"))).labels();
        assert_eq!(labels, ["open", "speed", "width"], "{rest}");
    }
    assert_eq!(
        client.set("main.as", &script("Door front;\nfloat speed = front.‸")).labels(),
        ["open", "speed", "width"]
    );
    assert!(client.set("main.as", "void f() { \"text\".‸ }").labels().contains(&"substr".into()));
}

#[test]
fn a_scope_offers_what_is_in_it() {
    let mut client = client();
    assert_eq!(
        client.set("main.as", &script("void f() { World::‸ }")).labels(),
        ["FLOORS", "Left", "Right", "Side", "quake"]
    );
    assert_eq!(
        client.set("main.as", &script("void f(int s) { switch (s) { case World::Side::‸")).labels(),
        ["Left", "Right"]
    );
    assert_eq!(client.set("main.as", &script("World::‸")).labels(), ["Side"]);
    assert!(client.set("main.as", &script("void f() { const World::‸ }")).labels().contains(&"Side".into()));
}

#[test]
fn a_lone_name_offers_what_is_visible_with_locals_first() {
    let text = "class Gate : Door { int own; void f(int given) { { int gone; } int kept; ‸\n int later; } }";
    let labels = client().set("main.as", &script(text)).labels();
    assert_eq!(labels[..2], ["given", "kept"]);
    let has = |name: &str| labels.contains(&name.into());
    assert!(["own", "speed", "this", "Door", "World", "println", "while", "float"].into_iter().all(has));
    assert!(!["gone", "later", "secret", "quake", "get_width", "opAssign"].into_iter().any(has));
}

#[test]
fn an_item_has_its_declaration_and_its_comment() {
    let items = client().set("main.as", &script("void f(Door d) { d.‸ }")).items();
    assert_eq!(items[1]["detail"], "float Door::speed");
    assert_eq!(items[1]["documentation"]["value"], "How fast it swings.");
}

#[test]
fn nothing_is_offered_in_comments_strings_numbers_and_new_names() {
    let mut client = client();
    for text in ["// a.‸", "/* ‸", "print(\"a ‸\");", "float x = 1.‸", "int ‸", "unknown.‸", "int n; n.‸"]
    {
        assert_eq!(client.set("main.as", &format!("void f() {{ {text}\n}}")).labels(), [""; 0], "{text}");
    }
}

#[test]
fn a_class_is_offered_the_methods_that_it_lacks() {
    let mut client = client();
    let head =
        "interface Lock { bool fits(int key) const; void reset(); }\nclass Gate : Door, Lock {\n void reset() {}\n";
    let items = client.set("main.as", &script(&format!("{head} ‸\n}}"))).items();
    assert_eq!(items[0]["insertText"], "bool fits(int key) const override {\n\t$0\n}");
    assert!(items.iter().all(|item| item["label"] != "reset") && items.iter().any(|item| item["label"] == "Door"));
    let items = client.set("main.as", &script(&format!("{head} bool fi‸\n}}"))).items();
    assert_eq!(items[0]["insertText"], "fits(int key) const override {\n\t$0\n}");
}

#[test]
fn signature_help_follows_the_argument() {
    let mut client = client();
    for (call, label, parameter) in [
        ("door.open(‸", "bool Door::open(float angle, int times = 1)", "float angle"),
        ("door.open(abs(1.5f), ‸); }", "bool Door::open(float angle, int times = 1)", "int times = 1"),
        ("door.open(times: ‸", "bool Door::open(float angle, int times = 1)", "int times = 1"),
        ("if (door.open((1 + ‸", "bool Door::open(float angle, int times = 1)", "float angle"),
        ("Door other(1, ‸", "Door(float start, bool locked = false)", "bool locked = false"),
        ("door.open(Door(‸", "Door(float start, bool locked = false)", "float start"),
        ("Check@ check; check(\",\", ‸", "void Check(string text, int count)", "int count"),
    ] {
        let text = script(&format!("funcdef void Check(string text, int count);\nvoid f(Door door) {{ {call}"));
        let help = client.set("main.as", &text).ask("signatureHelp", json!({}));
        let number = |value: &serde_json::Value| value.as_u64().unwrap_or_else(|| panic!("{call}: {help}")) as usize;
        let signature = &help["signatures"][number(&help["activeSignature"])];
        let offsets = &signature["parameters"][number(&help["activeParameter"])]["label"];
        assert_eq!(signature["label"], label, "{call}");
        assert_eq!(&label[number(&offsets[0])..number(&offsets[1])], parameter, "{call}");
    }
    let help = client.set("main.as", &script("void f(Door door) { door.open(‸")).ask("signatureHelp", json!({}));
    assert_eq!(help["signatures"].as_array().unwrap().len(), 2);
    assert!(client.set("main.as", "void f() { print(1); ‸ }").ask("signatureHelp", json!({})).is_null());
}
