//! Which API a script is checked against.

use serde_json::json;

use super::client::Client;

const NONE: [&str; 0] = [];

#[test]
fn a_game_has_the_script_api_and_its_callbacks() {
    let mut client = Client::start(&[("game/ophan.toml", "not yet TOML")]);
    let text = "class Mover {\n void Start() { GetPosi‸tion(GetEntity()); }\n \n}";
    assert_eq!(client.set("game/scripts/mover.as", text).diagnostics("game/scripts/mover.as"), NONE);
    let hover = client.hover();
    assert!(hover.starts_with("Vector3 GetPosition(uint") && hover.contains("\n\n"), "{hover}");

    let items = client.set("game/scripts/mover.as", &text.replace('‸', "").replace("\n \n", "\n ‸\n")).items();
    assert!(items.iter().any(|item| item["insertText"] == "void Update(float dt) {\n\t$0\n}"));
    assert!(items.iter().all(|item| item["label"] != "Start"));
    assert_ne!(client.set("outside.as", text).diagnostics("outside.as").len(), 0);
}

#[test]
fn the_nearest_predefined_file_declares_the_host() {
    let host = "class Player {\n    // Takes health away.\n    void hurt(int by);\n}\nclass list<T> {\n    T first();\n}\nlist<Player@> players;\n";
    let mut client = Client::start(&[("mod/as.predefined", host)]);
    assert_eq!(
        client.set("mod/a/main.as", "void f() { players.first().hu‸rt(1); }").diagnostics("mod/a/main.as"),
        NONE
    );
    assert_eq!(client.hover(), "void Player::hurt(int by)\n\nTakes health away.");
    assert_eq!(client.definition(), "as.predefined:2:9");
    assert_eq!(client.set("mod/a/main.as", "void f() { players.fi‸rst().hurt(1); }").definition(), "as.predefined:5:6");
    assert_eq!(client.diagnostics("mod/a/main.as"), NONE);

    client.set("mod/as.predefined", &host.replace("int by", "Amount by").replace("hurt", "heal"));
    assert_eq!(client.diagnostics("mod/a/main.as"), ["0:27 `Player` has no member named `hurt`"]);
    assert_eq!(client.diagnostics("mod/as.predefined"), ["2:14 there is no type named `Amount`"]);
}

#[test]
fn settings_give_the_dialect_the_words_and_the_paths() {
    let settings = json!({
        "defines": ["SERVER"], "includePaths": ["base"], "options": { "character_literals": true }, "predefined": "api/host.txt",
    });
    let mut client =
        Client::with_settings(&[("base/util.as", "int n;"), ("api/host.txt", "void kick(uint key);")], settings);
    let text = "#include \"util.as\"\nvoid f() {\n#if SERVER\n kick('k');\n#else\n no code\n#endif\n}";
    assert_eq!(client.set("main.as", text).diagnostics("main.as"), NONE);

    client.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "ophan": { "options": { "typo": true } } } }),
    );
    let shown = client.wait_for("window/showMessage", |_| true);
    assert!(shown["message"].as_str().unwrap().contains("there is no option `typo`"));
}
