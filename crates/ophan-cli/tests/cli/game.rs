//! Small games, played headless.

use crate::{MODES, Outcome, folder_with, ophan, repository};

const MANIFEST: &str = "version = 1\nname = \"test\"\nstart_scene = \"main\"\n";

/// Plays a project in every mode. Its scene is `scene`, and a manifest among `files` replaces the usual one.
fn play(scene: &str, files: &[(&str, &str)], args: &[&str]) -> Outcome {
    let scene = format!("version = 1\n{scene}");
    let folder = folder_with(&[&[("ophan.toml", MANIFEST), ("scenes/main.toml", &scene)], files].concat());
    let [first, others @ ..] =
        MODES.map(|mode| ophan(folder.path(), &[&["play", ".", "--headless"], mode, args].concat()));
    for other in others {
        assert_eq!((other.code, &other.stdout), (first.code, &first.stdout));
    }
    first
}

/// Plays `script` as the only script of a scene that also has `entities`.
fn play_script(script: &str, entities: &str, args: &[&str]) -> Outcome {
    play(&format!("[[script]]\nfile = 'a.as'\n{entities}"), &[("a.as", script)], args)
}

/// Compares the console with `expected`, whose lines may leave out `[info] `.
#[track_caller]
fn assert_console(outcome: &Outcome, code: i32, expected: &[&str]) {
    let lines: Vec<_> = outcome.stdout.lines().map(|line| line.strip_prefix("[info] ").unwrap_or(line)).collect();
    assert_eq!((outcome.code, lines.as_slice()), (Some(code), expected), "{}", outcome.stderr);
}

const ONE_FRAME: &[&str] = &["--frames", "1"];

#[test]
fn the_recording_wins_the_sample_game_and_saves_its_score() {
    let folder = folder_with(&[]);
    let save = folder.path().join("save.toml");
    let input = ["--input", "examples/henhouse/win.txt", "--frames", "8000", "--save", save.to_str().unwrap()];
    let outcome = ophan(repository(), &[&["play", "examples/henhouse", "--headless"][..], &input].concat());
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""), "{}", outcome.stdout);
    assert_eq!(outcome.stdout, std::fs::read_to_string(repository().join("examples/henhouse/win.log")).unwrap());

    let (_, ending) = outcome.stdout.split_once("Every chick is home! Score: ").unwrap();
    let (score, _) = ending.split_once(',').unwrap();
    assert!(std::fs::read_to_string(save).unwrap().contains(&format!("best = {score}\n")));
}

#[test]
fn the_sample_game_passes_its_own_tests() {
    let outcome = ophan(repository(), &["test", "examples/henhouse"]);
    assert_eq!(outcome.code, Some(0), "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn instances_run_by_scope_order_entity_script_and_attachment() {
    let attach =
        |table: &str, file: &str, tag: &str| format!("[[{table}]]\nfile = '{file}'\nproperties.tag = '{tag}'\n");
    let manifest = [MANIFEST, &attach("script", "b.as", "global"), "order = 9\n"].concat();
    let scene = [
        "[[entity]]\nid = 7\n",
        &attach("entity.script", "b.as", "7b"),
        &attach("entity.script", "a.as", "7a"),
        &attach("entity.script", "a.as", "7a again"),
        &attach("entity.script", "b.as", "early"),
        "order = -1\n[[entity]]\n",
        &attach("entity.script", "b.as", "1"),
        &attach("script", "a.as", "scene"),
    ];
    let script = "class Say { string tag; void Update() { print(tag, GetEntity()); } }";
    let outcome = play(&scene.concat(), &[("ophan.toml", &manifest), ("a.as", script), ("b.as", script)], ONE_FRAME);
    assert_console(&outcome, 0, &["global 0", "scene 0", "early 7", "1 1", "7a 7", "7a again 7", "7b 7"]);
}

#[test]
fn callbacks_come_in_frame_order_under_either_name() {
    let script = r#"
        abstract class Base { void on_enable() { Log("enable"); } void Start() { Log("base"); } }
        class A : Base {
            void Start() override { Log("start"); }
            void on_start() { Log("the canonical name wins"); }
            void fixed_update(float dt) { print("fixed", dt); }
            void Update() { print("update", GetDeltaTime(), GetGameTime()); }
            void OnDisable() { Log("disable"); }
            void on_destroy() { Log("destroy"); }
        }"#;
    let manifest = format!("{MANIFEST}fixed_rate = 4");
    let outcome = play("[[script]]\nfile = 'a.as'", &[("a.as", script), ("ophan.toml", &manifest)], &["--frames", "2"]);
    let expected =
        ["enable", "start", "fixed 0.25", "update 0.25 0.25", "fixed 0.25", "update 0.25 0.5", "disable", "destroy"];
    assert_console(&outcome, 0, &expected);
}

#[test]
fn a_near_miss_is_a_warning() {
    let outcome = play_script("class A {\nvoid OnStart() {}\nvoid update(int n) {}\nvoid Stand() {} }", "", ONE_FRAME);
    let expected = [
        "[warn] a.as:2:6: `OnStart` is not a callback; did you mean `void Start()`?",
        "[warn] a.as:3:6: `update` is not a callback; did you mean `void Update(float dt)`?",
    ];
    assert_console(&outcome, 0, &expected);
}

#[test]
fn a_failing_instance_stops_alone() {
    let script = r#"class A {
        int plan;
        void Update() {
            if (plan == 1) GetPosition(99);
            if (plan == 2) try { while (true) {} } catch {}
            if (plan == 3) try { SetPosition(1, Vector3(1e30f, 0, 0) * 1e30f); } catch { Log(getExceptionInfo()); }
        }
        void OnDestroy() { print("destroyed", plan); }
    }"#;
    let scene =
        [1, 2, 3].map(|plan| format!("[[entity]]\n[[entity.script]]\nfile = 'a.as'\nproperties.plan = {plan}\n"));
    let manifest = format!("{MANIFEST}limits.fuel = 10_000");
    let outcome = play(&scene.concat(), &[("a.as", script), ("ophan.toml", &manifest)], &["--frames", "2"]);
    let entries: Vec<_> = outcome.stdout.lines().filter(|line| line.starts_with('[')).collect();
    assert!(entries[0].starts_with("[error] a.as:4:") && entries[0].ends_with("There is no entity 99"), "{entries:#?}");
    assert!(entries[1].starts_with("[error] a.as:5:") && entries[1].ends_with("budget exhausted"), "{entries:#?}");
    let refusal = "[info] The position is not finite";
    assert_eq!((outcome.code, &entries[2..]), (Some(70), &[refusal, refusal, "[info] destroyed 3"][..]));
}

#[test]
fn a_scripts_text_cannot_pass_for_another_entry() {
    let script = r#"class A { void Start() { LogWarning("a\n[error] b\r[error] c"); LogError("d"); } }"#;
    assert_console(
        &play_script(script, "", ONE_FRAME),
        0,
        &["[warn] a", "    [error] b", "    [error] c", "[error] d"],
    );
}

#[test]
fn a_context_skips_what_is_meant_for_the_other_side() {
    let script = r#"
        [server] class Loot { void Start() { Log("loot"); } }
        class Hud { void Start() { Log("hud"); } [client] void Update() { Log("draw"); } }"#;
    let scene = "[[script]]\nfile = 'a.as'\nclass = 'Loot'\n[[script]]\nfile = 'a.as'\nclass = 'Hud'\n\
        [[script]]\nfile = 'a.as'\nclass = 'Hud'\ncontext = 'client'";
    let play_as = |context| play(scene, &[("a.as", script)], &["--frames", "1", "--context", context]);
    assert_console(&play_as("server"), 0, &["loot", "hud"]);
    assert_console(&play_as("client"), 0, &["hud", "hud", "draw", "draw"]);
    assert_console(&play_as("shared"), 0, &["loot", "hud", "hud", "draw", "draw"]);
}

#[test]
fn keys_follow_the_input_file() {
    let script = r#"class A { void Update() {
        print(getKey("f"), getKeyDown("KeyF"), IsKeyDown(Key::ArrowUp), IsKeyPressed(Key::Space), IsKeyDown(70));
    } }"#;
    let input =
        "\u{feff}# keys\r\n3 release F\r\n1 press keyf\r\n2 press ArrowUp # held\r\n2 press Space\r\n2 release Space";
    let outcome =
        play("[[script]]\nfile = 'a.as'", &[("a.as", script), ("in", input)], &["--frames", "3", "--input", "in"]);
    assert_console(
        &outcome,
        0,
        &["true true false false true", "true false true true true", "false false true false false"],
    );

    let outcome = play("", &[("in", "1 press F\n2 press Spase")], &["--frames", "1", "--input", "in"]);
    assert_console(&outcome, 65, &["[error] in:2:1: unknown key `Spase`; did you mean `Space`?"]);
}

const ROOM: &str = "
    [[entity]]
    name = 'Table'
    parent = 'Room'
    position = [1, 0, 0]
    [[entity]]
    name = 'Room'
    id = 1
    position = [0, 5, 0]
    rotation = [0, 90, 0]";

#[test]
fn children_live_in_their_parents_space() {
    let script = r#"class A { void Start() {
        uint table = FindEntity("Room/Table");
        print(table, FindEntity("Room.Table"), FindEntity("Table"), GetName(table));
        Show(GetPosition(table));
        SetPosition(table, Vector3(3, 5, 0));
        SetPosition(FindEntity("Room"), Vector3(0, 0, 0));
        Show(GetPosition(table));
    }
    void Show(Vector3 p) { print(int(floor(p.x + 0.5f)), int(floor(p.y + 0.5f)), int(floor(p.z + 0.5f))); } }"#;
    assert_console(&play_script(script, ROOM, ONE_FRAME), 0, &["2 2 0 Table", "0 5 -1", "3 0 0"]);
}

#[test]
fn ids_may_lie_far_apart() {
    let script =
        "class A { void Start() { SetPosition(4000000000, Vector3(1, 2.5f, 3)); print(GetPosition(4000000000)); } }";
    assert_console(&play_script(script, "[[entity]]\nid = 4_000_000_000", ONE_FRAME), 0, &["(1, 2.5, 3)"]);
}

#[test]
fn a_destroyed_entity_lasts_until_the_end_of_the_frame() {
    let main = r#"class A { void Update() {
        DestroyEntity(1);
        DestroyEntity(1);
        print(IsAlive(2), FindEntity("Room"), CreateEntity());
    } }"#;
    let part = r#"class Part {
        void Update() { Log("update"); }
        void OnDisable() { Log("disable"); }
        void OnDestroy() { print("destroy", GetName(GetEntity())); }
    }"#;
    let scene = format!("[[script]]\nfile = 'a.as'\n{ROOM}\n[[entity.script]]\nfile = 'part.as'");
    let outcome = play(&scene, &[("a.as", main), ("part.as", part)], &["--frames", "2"]);
    assert_console(&outcome, 0, &["true 1 3", "update", "disable", "destroy Room", "false 0 4"]);
}

#[test]
fn a_disabled_entity_and_its_children_get_no_callbacks() {
    let scene =
        "[[entity]]\nname = 'Off'\nenabled = false\n[[entity]]\nparent = 'Off'\n[[entity.script]]\nfile = 'a.as'";
    let script = r#"class A { void Start() { Log("start"); } void Update() { Log("update"); } void OnDestroy() { Log("end"); } }"#;
    assert_console(&play(scene, &[("a.as", script)], ONE_FRAME), 0, &[]);
}

#[test]
fn properties_reach_fields_before_the_first_callback() {
    let script = r#"class A {
        bool on; int8 small; uint64 big; float speed = 1; double exact; string text; Vector3 at; [Entity] uint door;
        void OnEnable() { print(on, small, big, speed, exact, text, at.z, door); }
    }"#;
    let properties = "properties = { on = true, small = -3.0, big = 5000000000, speed = 2, exact = 0.5, text = 'hi', \
        at = [1, 2, 3], door = { entity = 'Room/Table' } }";
    let outcome = play_script(script, &format!("{properties}{ROOM}"), ONE_FRAME);
    assert_console(&outcome, 0, &["true -3 5000000000 2 0.5 hi 3 2"]);
}

#[test]
fn imports_share_a_module_and_includes_copy_it() {
    let user = r#"#include "counter"
        import int Shared() from "lib\\Shared.as";
        class User { void Start() { print(Next(), Shared()); } }"#;
    let files = [
        ("a.as", user),
        ("b.as", user),
        ("counter.as", "int count; int Next() { return ++count; }"),
        ("lib/shared.as", "int count; int Shared() { return ++count; }"),
    ];
    assert_console(
        &play("[[script]]\nfile = 'a.as'\n[[script]]\nfile = 'b.as'", &files, ONE_FRAME),
        0,
        &["1 1", "1 2"],
    );
}

#[test]
fn a_mistake_in_an_included_file_is_printed_once() {
    let files =
        [("a.as", "#include 'bad.as'\nclass A {}"), ("b.as", "#include 'bad.as'\nclass B {}"), ("bad.as", "int 5;")];
    let outcome = play("[[script]]\nfile = 'a.as'\n[[script]]\nfile = 'b.as'", &files, ONE_FRAME);
    assert_console(&outcome, 65, &["[error] bad.as:1:5: expected a name, found `5`"]);
}

#[test]
fn a_broken_scene_names_the_line_and_the_cause() {
    let script = "class A { int8 small; float speed; private int secret; } class B {}";
    let with = |properties: &str| format!("[[script]]\nfile = 'a.as'\nclass = 'A'\nproperties = {{ {properties} }}");
    let cases = [
        ("[[entity]]\npostion = [0, 0, 0]".into(), "3:1: unknown key `postion`; did you mean `position`?"),
        ("[[entity]]\nposition = [0, nan, 0]".into(), "3:12: `position` must be a list of 3 finite numbers"),
        ("[[entity]]\nid = 0".into(), "3:6: `id` must be a whole number from 1 to 4294967295"),
        ("[[entity]]\nid = 2\n[[entity]]\nid = 2".into(), "4:1: the id 2 is taken by the entity on line 2"),
        ("[[entity]]\nname = 'A'\nparent = 'A'".into(), "2:1: the parents of `A` form a cycle"),
        ("[[entity]]\nname = 'Room'\n[[entity]]\nparent = 'Rom'".into(), "did you mean `Room`?"),
        ("[[entity]]\nid = '2'".into(), "without quotes"),
        ("[[entity]]\nid =\u{a0}2".into(), "no-break"),
        ("[[entity]\n".into(), "2:10: unclosed array table"),
        ("[[script]]\nfile = 'gone.as'".into(), "3:8: cannot read the script `gone.as`: there is no such file"),
        ("[[script]]\nfile = '../a.as'".into(), "it is outside the project"),
        ("[[script]]\nfile = 'empty.as'".into(), "`empty.as` has no class to attach"),
        ("[[script]]\nfile = 'a.as'".into(), "3:8: `a.as` has several classes, so `class` must name one of `A`, `B`"),
        ("[[script]]\nfile = 'a.as'\nclass = 'a'".into(), "`a.as` has no class `a`; did you mean `A`?"),
        (with("small = 200"), "5:24: the property `small` must be a whole number from -128 to 127"),
        (with("speed = 'fast'"), "5:24: the property `speed` must be a number"),
        (with("sped = 1"), "`A` has no property `sped`; did you mean `speed`?"),
        (with("secret = 1"), "the field `secret` is not public"),
    ];
    for (scene, message) in cases {
        let outcome = play(&scene, &[("a.as", script), ("empty.as", "")], ONE_FRAME);
        let is_named = outcome.stdout.starts_with("[error] scenes/main.toml:") && outcome.stdout.contains(message);
        assert!(outcome.code == Some(65) && is_named, "{scene}\n{outcome:#?}");
    }
}

#[test]
fn a_later_format_is_refused_before_its_keys() {
    let outcome = play("", &[("ophan.toml", "hologram = true\nversion = 2")], ONE_FRAME);
    let expected = "[error] ophan.toml:2:11: format version 2 needs a newer Ophan; this one reads version 1";
    assert_console(&outcome, 65, &[expected]);
}

#[test]
fn files_saved_on_windows_load() {
    let script = r#"class A { void Start() { Log("found"); } }"#;
    let scene = r#"[[script]]
        file = "Scripts\new\A.as"
        [[script]]
        file = "scripts\\new\\a.as""#;
    let manifest = format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"));
    let outcome =
        play(&scene.replace('\n', "\r\n"), &[("scripts/new/a.as", script), ("ophan.toml", &manifest)], ONE_FRAME);
    assert_console(&outcome, 0, &["found", "found"]);
}

#[test]
fn a_large_scene_is_read_whole_wherever_its_batches_end() {
    let script = r#"class A { string text; void Start() { print(FindEntity("Last"), text.length()); } }"#;
    let many = "[[entity]]\n".repeat(3000);
    let plain = format!("{many}name = 'Last'");
    assert_console(&play_script(script, &plain, ONE_FRAME), 0, &["3000 0"]);
    let quoted = format!("properties.text = '''\n{many}'''\n{plain}");
    assert_console(&play_script(script, &quoted, ONE_FRAME), 0, &["3000 33000"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_play_names_the_flag_or_replays() {
    let script = "class A { void Update() { if (getKey('Q')) { print(GetFrame()); Quit(); } } }";
    let scene = "version = 1\n[[script]]\nfile = 'a.as'";
    let folder =
        folder_with(&[("ophan.toml", MANIFEST), ("scenes/main.toml", scene), ("a.as", script), ("in", "3 press Q")]);
    let play = |args: &[&str]| {
        let mut command = crate::command(folder.path(), &[&["play", "."], args].concat());
        let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (code, _, complaint) = play(&[]);
    assert!(code == Some(69) && complaint.contains("`--headless`"), "{complaint}");
    let (code, console, _) = play(&["--or-replay", "in"]);
    assert_eq!((code, &*console), (Some(0), "[info] 3\n"));
}

#[test]
fn the_console_reads_standard_input_between_frames() {
    let script = "int score = 4; class A { void OnDestroy() { print('final', score); } }";
    let scene = "version = 1\n[[script]]\nfile = 'a.as'";
    let typed = "\u{feff}score * 2\r\nscore = 9;\r\nquit\r\n";
    let folder =
        folder_with(&[("ophan.toml", MANIFEST), ("scenes/main.toml", scene), ("a.as", script), ("typed", typed)]);
    let mut command = crate::command(folder.path(), &["play", ".", "--headless", "--console", "--stats"]);
    let output = command.stdin(std::fs::File::open(folder.path().join("typed")).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[info] 8\n[info] final 9\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("  physics"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("\npauses "));
}
