//! Scripts that are saved while a game runs.

use std::time::Duration;

use crate::harness::{Played, Project};

/// Saves the files, reloads, plays a frame, and gives the console without the notices of success.
fn save(project: &Project, played: &mut Played, files: &[(&str, &str)]) -> Vec<String> {
    files.iter().for_each(|(path, text)| project.write(path, text));
    played.game.reload();
    played.step(1).into_iter().filter(|line| !line.starts_with("[notice] reloaded")).collect()
}

fn entity(name: &str, file: &str, rest: &str) -> String {
    format!("[[entity]]\nname = '{name}'\n[[entity.script]]\nfile = '{file}'\n{rest}\n")
}

/// A class that counts its frames, and says `says` in each.
fn counter(says: &str) -> String {
    format!("class Counter {{ int n; void Start() {{ print('start'); }} void Update() {{ n++; print({says}); }} }}")
}

#[test]
fn the_watcher_reloads_a_saved_script_between_frames() {
    let project = Project::with_script(&("#include 'words.inc'\n".to_owned() + &counter("WORD, n")), "")
        .file("words.inc", "const string WORD = 'a';");
    let mut played = project.try_load(|builder| builder.watch(true)).unwrap();
    played.game.watcher_mut().set_debounce(Duration::ZERO);
    assert_eq!(played.step(2), ["start", "a 1", "a 2"]);
    project.write("words.inc", "\u{feff}const string WORD = 'b';\r\n");
    assert_eq!(played.step(1)[1..], ["b 3"]);
    project.write("words.inc", "\n\nconst string WORD = ;");
    let console = played.step(1);
    assert!(console[0].starts_with("[error] words.inc:3:21: ") && console[2] == "b 4", "{console:?}");
    assert_eq!(played.game.watcher().recent_errors().map(|it| it.error_line()).collect::<Vec<_>>(), [Some(3)]);
    played.game.run_command("script_reload_status");
    assert_eq!(played.step(0), ["Hot reload: running, 2 files watched, 2 recompiles, 1 errors"]);
    project.write("words.inc", "const string WORD = 'c';");
    played.game.run_command("script_reload_all");
    assert_eq!(played.step(0)[1..], ["Reloaded 1 scripts, 0 failed"]);
    assert_eq!(played.game.finish().failures(), 0);
}

#[test]
fn an_edited_initialiser_tunes_all_but_what_the_attachment_sets() {
    let script = |fields: &str, says: &str| {
        format!("class Mover {{ {fields} void Update() {{ print(GetName(GetEntity()), {says}); }} }}")
    };
    let scene = entity("Plain", "mover.as", "") + &entity("Set", "mover.as", "properties = { speed = 7, gear = 3 }");
    let project = Project::new().file("mover.as", script("float speed = 5;", "speed")).scene(&scene);
    let mut played = project.load();
    assert_eq!(played.step(1), ["Plain 5", "Set 7"]);
    let new = script("string me = GetName(GetEntity()); int gear = 1; float speed = 8;", "speed, gear, me");
    assert_eq!(save(&project, &mut played, &[("mover.as", &new)]), ["Plain 8 1 Plain", "Set 7 3 Set"]);
}

#[test]
fn callbacks_come_and_go_and_on_reload_is_called() {
    let project = Project::with_script(
        "class Main { int n = 1; int gone; void Start() { n = 2; } void FixedUpdate() { print('fixed'); } }",
        "",
    );
    let mut played = project.load();
    assert_eq!(played.step(1), ["fixed"]);
    let new = "class Main { int n = 1; void OnEnable() { print('no'); } void OnReload() { print('reload', n++); } void Update() { print(n); } }";
    let expected = ["[notice] `Main::gone` was not kept: it was removed", "reload 2", "3"];
    assert_eq!(save(&project, &mut played, &[("main.as", new)]), expected);
    assert_eq!(save(&project, &mut played, &[]), ["3"]);
}

#[test]
fn a_broken_script_holds_no_other_back_and_is_reported_once() {
    let project = Project::new().file("a.as", counter("'a', n")).file("b.as", counter("'b', n"));
    let project = project.scene(&(entity("A", "a.as", "class = 'Counter'") + &entity("B", "b.as", "")));
    let mut played = project.load();
    played.step(1);
    let (stays, zero) = ("[notice] a.as was not reloaded; its last version runs on", "int zero; int bad = 1 / zero;");
    let console = save(&project, &mut played, &[("a.as", &(counter("'A'") + zero)), ("b.as", &counter("'B', n"))]);
    assert!(console[0].starts_with("[error] a.as:1:") && console[0].ends_with("Divide by zero"), "{console:?}");
    assert_eq!(console[1..], [stays, "a 2", "B 2"]);
    assert_eq!(save(&project, &mut played, &[("b.as", &counter("'BB', n"))]), ["a 3", "BB 3"]);
    assert_eq!(
        save(&project, &mut played, &[("a.as", "")]),
        ["[error] `a.as` has no class `Counter`", stays, "a 4", "BB 4"]
    );
    std::fs::remove_file(project.path().join("a.as")).unwrap();
    assert_eq!(save(&project, &mut played, &[]), ["[notice] a.as has gone; its last version runs on", "a 5", "BB 5"]);
    assert_eq!(save(&project, &mut played, &[("a.as", &counter("'A', n"))]), ["A 6", "BB 6"]);
}

#[test]
fn a_failed_instance_runs_again_once_what_it_imports_is_fixed() {
    let user = "import int share(int) from 'lib.as';\n".to_owned() + &counter("share(n)");
    let project =
        Project::with_script(&user, "").file("lib.as", "int calls; int share(int n) { calls++; return 4 / (2 - n); }");
    let mut played = project.load();
    assert_eq!(played.step(4).len(), 3);
    let lib = "import int ten() from 'new.as'; int calls; int by = ten(); int share(int n) { return n * by + calls; }";
    assert_eq!(
        save(&project, &mut played, &[("lib.as", lib), ("new.as", "int t = 10; int ten() { return t; }")]),
        ["32"]
    );
}

#[test]
fn an_instance_whose_constructor_failed_starts_once_that_is_fixed() {
    let script = |body: &str| format!("class Main {{ Main() {{ {body} }} void Start() {{ print('start'); }} }}");
    let project = Project::with_script(&script("throw('no');"), "");
    let mut played = project.load();
    assert_eq!(played.step(1).len(), 1);
    assert_eq!(save(&project, &mut played, &[("main.as", &script(""))]), ["start"]);
}

#[test]
fn a_global_follows_the_module_that_it_is_computed_from() {
    let rules = |base: u32| {
        format!("int Twice(int n) {{ return 2 * n; }} const int MOST = Twice({base}); int Most() {{ return MOST; }}")
    };
    let main =
        "import int Most() from 'rules.as'; const int HEALTH = Most(); class Main { void Update() { print(HEALTH); } }";
    let project = Project::with_script(main, "").file("rules.as", rules(5));
    let mut played = project.load();
    assert_eq!(played.step(1), ["10"]);
    assert_eq!(save(&project, &mut played, &[("rules.as", &rules(7))]), ["14"]);
    let main = main.replace("print(HEALTH)", "print(HEALTH, added)") + "int added = Most();";
    assert_eq!(save(&project, &mut played, &[("main.as", &main), ("rules.as", &rules(8))]), ["16 16"]);
}

#[test]
fn scripts_that_share_a_class_keep_finding_each_other() {
    let shared = |fields: &str| format!("shared class Purse {{ {fields} int gold; }}");
    let user =
        "#include 'purse.as'\nclass User { Purse@ kept; void Start() { @kept = GetScript<Purse>(0); kept.gold = 9; }
                void Update() { print(kept is GetScript<Purse>(0), kept.gold); } }";
    let project = Project::with_script("#include 'purse.as'\nclass Bank : Purse {}", &entity("User", "user.as", ""));
    let project = project.file("purse.as", shared("")).file("user.as", user);
    let mut played = project.load();
    assert_eq!(played.step(1), ["true 9"]);
    assert_eq!(save(&project, &mut played, &[("purse.as", &shared("string owner = 'x';"))]), ["true 9"]);
    assert_eq!(
        save(&project, &mut played, &[("main.as", "#include 'purse.as'\nclass Bank : Purse { int n; }")]),
        ["true 9"]
    );
}

#[test]
fn subscriptions_and_coroutines_go_on_where_they_can() {
    let script = |members: &str, second: &str| {
        format!(
            "class Main {{ {members} int n; void Update() {{ Events::Emit('tick'); }}
               void Start() {{ Events::On('tick', this.heard); StartCoroutine(this.first); StartCoroutine(this.second); }}
               void first() {{ while (true) {{ WaitFrames(1); say(); }} }} void second() {{ WaitFrames(2); print({second}); }} }}"
        )
    };
    let old = script("void heard() { print('old'); } void say() { print(++n); }", "'a'");
    let project = Project::with_script(&old, "").manifest("[events]\ntick = []");
    let mut played = project.load();
    assert_eq!(played.step(2), ["old", "1"]);
    let new = script("string s; void heard() { print('new'); } void say() { print(n += 10); }", "'b'");
    let stopped =
        "[notice] `Main::second` was not kept: a call of it that was waiting is stopped, as `Main::second` has changed";
    assert_eq!(save(&project, &mut played, &[("main.as", &new)]), [stopped, "new", "11"]);
    let console = save(&project, &mut played, &[("main.as", "class Main { int n; void Update() { print(n); } }")]);
    assert!(console[1].starts_with("[notice] `Main::heard` was not kept") && console[3..] == ["11"], "{console:?}");
}

#[test]
fn reset_makes_instances_anew() {
    let script = |word: &str| {
        format!("int total; class Main {{ int n; int speed; void Start() {{ print('start {word}'); Events::On('tick', this.heard); }}
                 void heard() {{ print('heard'); }} void OnDestroy() {{ print('end {word}', n); }} void OnReload() {{ print('no'); }}
                 void Update() {{ print(++n, ++total, speed); Events::Emit('tick'); }} }}")
    };
    let project = Project::with_script(&script("a"), "properties = { speed = 3 }")
        .manifest("reload = 'reset'\n[events]\ntick = []");
    let mut played = project.load();
    played.step(2);
    assert_eq!(
        save(&project, &mut played, &[("main.as", &(script("b") + "int bad = 1 / total;"))])[2..],
        ["heard", "3 3 3"]
    );
    assert_eq!(save(&project, &mut played, &[("main.as", &script("b"))]), ["end a 3", "start b", "heard", "1 1 3"]);
    assert!(Project::new().manifest("reload = 'restart'").error().ends_with("`reload` is `keep` or `reset`"));
}
