//! Mods, and the console that lists and switches them.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::Backend;
use ophan_game::{Entry, Game, ModStatus};

use crate::harness::{Played, Project};

impl Project {
    /// Adds a mod whose one class has `members`, and by default logs the mod's id in each frame.
    fn with_mod(self, id: &str, manifest: &str, members: &str) -> Self {
        let members = if members.is_empty() { &format!("void Update() {{ Log('{id}'); }}") } else { members };
        self.file(
            &format!("mods/{id}/mod.toml"),
            format!("id = '{id}'\nversion = '1.2.0'\n{manifest}\n[[script]]\nfile = 'main.as'"),
        )
        .file(&format!("mods/{id}/main.as"), format!("class Main {{ {members} }}"))
    }
}

const MAIN_OF_BAD: &str = "id = 'bad'\nversion = '1.2.0'\n[[script]]\nfile = 'main.as'\nclass = 'Main'";

fn game() -> Project {
    Project::new()
        .manifest("[[script]]\nfile = 'game.as'\norder = 9\n[mods.limits]\nfuel = 50_000\nmemory = '1 MiB'")
        .file("game.as", "int score = 4; void Leave() { LoadScene('main'); } int Score() { return score; } class Game { void Update() { Log('game'); } }")
}

/// Plays a project that has the mod `bad`, with one that needs it and one that does not.
#[track_caller]
fn assert_taken_out(project: Project, start: &str, cause: &str) {
    let project = project.with_mod("child", "dependencies = { bad = '^1' }", "").with_mod("other", "", "");
    for backend in [Backend::Vm, Backend::Jit] {
        let mut played = project.try_load(|builder| builder.backend(backend)).unwrap();
        let console = played.step(60);
        let complaints: Vec<_> =
            console.iter().filter(|line| line.starts_with('[') && !line.contains("mod child")).collect();
        assert!(matches!(complaints[..], [only] if only.starts_with(start) && only.contains(cause)), "{complaints:#?}");
        assert_eq!(played.step(1), ["game", "other"]);
    }
}

#[test]
fn mods_load_by_dependency_then_priority_then_id() {
    let project = game()
        .with_mod("a", "dependencies = { z = '>=1.1' }", "")
        .with_mod("b", "priority = 5", "")
        .with_mod("c", "", "")
        .with_mod("z", "priority = 1", "");
    assert_eq!(project.play(1), ["game", "c", "z", "a", "b"]);
}

#[test]
fn a_mod_that_cannot_load_is_skipped_alone() {
    let cases = [
        ("dependencies = { gone = '*' }", "", "it needs the mod `gone` *, which is missing"),
        ("dependencies = { other = '^2' }", "", "it needs the mod `other` ^2, but that is version 1.2.0"),
        ("dependencies = { bad = '*' }", "", "its dependencies form a cycle: bad -> bad"),
        ("conflicts = ['other']", "", "it conflicts with the mod `other`"),
        ("", "Main() { throw('not today'); }", "not today"),
        ("format = 2", "", "format version 2 needs a newer Ophan"),
        ("permissions = ['entty']", "", "unknown permission `entty`; did you mean `entity`?"),
        ("permissions = ['entity']", "void Start() { LoadScene('main'); }", "`scene`"),
    ];
    for (manifest, members, cause) in cases {
        assert_taken_out(game().with_mod("bad", manifest, members), "[warn] mod bad: ", cause);
    }
    let including = game().with_mod("bad", "", "").file("mods/bad/main.as", "#include '../other/main.as'");
    assert_taken_out(including, "[warn] mod bad: ", "it is outside this mod and the game");
    let importing = game().with_mod("bad", "", "");
    importing.write("mods/bad/main.as", "import void f() from 'mods/other/main.as'; class A {}");
    assert_taken_out(importing, "[warn] mod bad: ", "`other` is not among this mod's `dependencies`");
    let dividing = game().with_mod("bad", "", "").file("mods/bad/main.as", "int zero; int boom = 1 / zero; class A {}");
    assert_taken_out(dividing, "[warn] mod bad: ", "Divide by zero");
    let overlaying =
        game().with_mod("bad", "", "").file("mods/bad/scenes/main.toml", "version = 1\n[[entity]]\nid = 0");
    assert_taken_out(overlaying, "[warn] mod bad: ", "mods/bad/scenes/main.toml:3");
}

#[test]
fn a_mod_does_not_give_way_to_one_that_cannot_load() {
    let project = game().with_mod("a", "conflicts = ['b']", "").with_mod("b", "", "mistake");
    assert_eq!(project.play(1)[1..], ["game", "a"]);
}

#[test]
fn both_mods_of_a_cycle_are_skipped() {
    let project = game().with_mod("a", "dependencies.b = '*'", "").with_mod("b", "dependencies.a = '*'", "");
    let cycle = |id, path| format!("[warn] mod {id}: its dependencies form a cycle: {path}");
    assert_eq!(project.play(1), [cycle("a", "a -> b -> a"), cycle("b", "b -> a -> b"), "game".into()]);
}

#[test]
fn a_mod_that_goes_past_its_limits_stops_whole() {
    let cases = [
        ("void Update() { while (true) {} }", "budget exhausted; mod bad is stopped"),
        ("void Update() { try { array<int> huge(1000000); } catch {} }", "Out of memory"),
        ("Main() { while (true) {} }", "budget exhausted; mod bad is stopped"),
        ("array<array<int>> hoard; void Update() { hoard.insertLast(array<int>(9000)); }", "Out of memory"),
        ("void Update() { for (int i = 0; i < 200; i++) CreateEntity(); }", "Out of memory"),
        (
            "void Spin() { while (true) { for (int i = 0; i < 2000; i++) {} WaitFrames(); } } void Update() { for (int i = 0; i < 9; i++) StartCoroutine(this.Spin); }",
            "a frame's budget",
        ),
    ];
    for (members, cause) in cases {
        assert_taken_out(game().with_mod("bad", "permissions = ['entity']", members), "[error] ", cause);
    }
}

#[test]
fn a_denied_function_cannot_be_reached_through_another_module() {
    let import = "import void Leave() from 'game.as'; import int Score() from 'game.as';";
    let project = game().with_mod("bad", "", "");
    project.write("mods/bad/main.as", format!("{import} class A {{ void Start() {{ if (Score() == 4) Leave(); }} }}"));
    assert_taken_out(project, "[error] game.as:1:", "`LoadScene` needs the permission `scene`; mod bad is stopped");

    let project = game().with_mod("bad", "permissions = ['entity']", "void Start() { AttachScript(0, 'quit.as'); }");
    assert_taken_out(project.file("quit.as", "class Q { void Start() { Quit(); } }"), "[error] quit.as", "`scene`");

    // Machine code reads a position without a call.
    let peek = "float Peek() { return GetPosition(1).x; } class Game { void Update() { Peek(); Log('game'); } }";
    let project = game().file("game.as", peek).scene("[[entity]]\nname = 'Vault'").with_mod("bad", "", "");
    project.write("mods/bad/main.as", "import float Peek() from 'game.as'; class A { void Update() { Peek(); } }");
    assert_taken_out(project, "[error] game.as:1:", "`GetPosition` needs the permission `entity`");
}

#[test]
fn a_mod_gets_only_the_permissions_that_the_game_allows() {
    let project = Project::new()
        .manifest("mods.allow = ['entity']")
        .with_mod("a", "permissions = ['entity', 'scene']", "void Start() { print(CreateEntity()); }")
        .with_mod("b", "permissions = ['scene']", "void Start() { Quit(); }");
    let mut played = project.load();
    assert_eq!(played.game.mods()[0].permissions(), ["entity"]);
    let [warning, one] = &played.step(1)[..] else { panic!() };
    assert!(
        warning.starts_with("[warn] mod b:") && warning.contains("does not list `scene`") && one == "1",
        "{warning}"
    );
}

/// A mod whose objects run `destructor` as they end.
fn with_destructor(destructor: &str, rest: &str) -> String {
    format!("import void Hurt() from 'game.as'; class Litter {{ Litter@ next; ~Litter() {{ {destructor} }} }} {rest}")
}

#[test]
fn a_destructor_is_the_mods_own_wherever_its_object_ends() {
    let game_script = "int ended; void Hurt() { ended++; CreateEntity(); ended = -1000; }
        class Game { Game@ next; void Update() { for (int i = 0; i < 500; i++) { Game ring; @ring.next = ring; } Log('game'); } }";
    let project = || game().file("game.as", game_script).with_mod("bad", "", "");
    let littering = "class Main { void Start() { Litter litter; @litter.next = litter; } }";
    let looping = project().file("mods/bad/main.as", with_destructor("while (true) {}", littering));
    let looping = looping.file("mods/bad/mod.toml", MAIN_OF_BAD);
    assert_taken_out(looping, "[error] mods/bad/", "a destructor has exhausted its budget; mod bad is stopped");

    // One is found by the collector in the game's callback, and a reload drops the other.
    let project = project().file("mods/bad/mod.toml", MAIN_OF_BAD);
    project.write("mods/bad/main.as", with_destructor("Hurt();", &format!("{littering} Litter kept;")));
    let mut played = project.load();
    played.step(60);
    project.write("mods/bad/main.as", with_destructor("Hurt();", littering));
    played.game.reload();
    played.step(0);
    played.game.run_command("ended");
    assert_eq!(played.step(1), ["2", "game"]);
}

#[test]
fn a_breach_in_a_global_on_reload_stops_the_mod() {
    for (body, cause) in [("while (true) {}", "budget exhausted"), ("Leave();", "the permission `scene`")] {
        let project = game().with_mod("bad", "", "");
        let mut played = project.load();
        let script = format!("import void Leave() from 'game.as'; class Main {{}} void OnReload() {{ {body} }}");
        project.write("mods/bad/main.as", script);
        played.game.reload();
        let console = played.step(1);
        assert!(console[0].contains(&format!("{cause}; mod bad is stopped")), "{console:?}");
        assert!(matches!(played.game.mods()[0].status(), ModStatus::Stopped(_)));
    }
}

#[test]
fn a_later_mods_assets_lie_over_the_earlier_ones() {
    let prefab = |name: &str| format!("version = 1\n[[entity]]\nname = '{name}'");
    let project = Project::with_script("class A { void Update() { Log(GetName(Instance::Add('foe.toml'))); } }", "")
        .file("foe.toml", prefab("rat"))
        .file("mods/a/mod.toml", "id = 'a'\nversion = 1.0")
        .file("mods/a/foe.toml", prefab("wolf"))
        .file("mods/a/main.as", "scripts are never overlaid")
        .file("mods/b/mod.toml", "\u{feff}id = 'b'\r\nversion = 'v2'\r\n")
        .file("mods/b/Foe.toml", prefab("bear"));
    let mut played = project.load();
    for (id, name) in [("b", "bear"), ("a", "wolf"), ("a", "rat")] {
        assert_eq!(played.step(1), [name]);
        played.game.set_mod_enabled(id, false).unwrap();
    }
}

#[test]
fn a_mod_has_random_numbers_of_its_own() {
    let drawing = "void Update() { print(Random::Int(0, 1000000)); }";
    let project = || game().file("game.as", format!("class Game {{ {drawing} }}")).with_mod("a", "", drawing);
    let alone = project().play(3);
    assert_ne!(alone[0], alone[1]);
    assert_eq!(project().with_mod("b", "", "void Update() { Random::Seed(5); Random::Value(); }").play(3), alone);

    let mut played = project().load();
    played.step(1);
    played.game.set_mod_enabled("a", false).unwrap();
    played.game.set_mod_enabled("a", true).unwrap();
    assert_eq!(played.step(1)[1], alone[1]);
}

#[test]
fn mods_are_switched_while_playing() {
    let members = "void Start() { print('start', ++starts); } void OnDestroy() { Log('end'); }";
    let project = game().with_mod("base", "", "").with_mod("more", "dependencies.base = '1'", "");
    project
        .write("mods/base/main.as", format!("int starts; int Starts() {{ return starts; }} class A {{ {members} }}"));
    project.write(
        "mods/more/main.as",
        "import int Starts() from 'mods/base/main.as'; class A { void Update() { print('more', Starts()); } }",
    );
    let mut played = project.load();
    assert_eq!(played.step(1), ["start 1", "game", "more 1"]);
    assert!(played.game.run_command("mod_disable base"));
    assert_eq!(played.step(1), ["end", "mod base is disabled", "game"]);
    assert!(!played.game.run_command("mod_enable more"));
    played.step(0);
    played.game.set_mod_enabled("base", true).unwrap();
    assert_eq!(played.step(1), ["start 1", "game", "more 1"]);
    assert!(played.game.mods().iter().all(|it| *it.status() == ModStatus::Running));
}

#[test]
fn the_console_runs_commands_and_angelscript() {
    let mut played = game().with_mod("a", "", "").load();
    played.game.add_command("greet", "Says hello", |game, name| Ok(format!("hello {name}, from {}", game.name())));
    let lines = [
        "greet  you",
        "1 + 2",
        "score += 3;",
        "game.as: Score()",
        "GetScript<Game>(0) !is null",
        "mod_lst",
        "mod_list",
        "while (true) {}",
    ];
    let went_well = lines.map(|line| played.game.run_command(line));
    assert_eq!(went_well, [true, true, true, true, true, false, true, false]);
    let console = played.step(0);
    let unknown = "[error] there is no command `mod_lst`; did you mean `mod_list`?";
    assert_eq!(console[..6], ["hello you, from test", "3", "7", "true", unknown, "Mods: 1"]);
    assert_eq!(played.game.finish().failures(), 0);
}

#[test]
fn the_list_says_why_a_mod_is_not_running() {
    let project = game().with_mod("base", "", "void Update() { while (true) {} }");
    let mut played = project.with_mod("more", "dependencies.base = '1'", "").load();
    played.step(1);
    let listed = |played: &Played| Vec::from_iter(played.game.mods().iter().map(ToString::to_string));
    let [base, more] = &listed(&played)[..] else { panic!() };
    assert!(base.starts_with("base 1.2.0: stopped: mods/base/main.as:1") && base.ends_with("exhausted"), "{base}");
    assert_eq!(more, "more 1.2.0: stopped: it needs the mod `base`, which was stopped");

    played.game.set_mod_enabled("more", false).unwrap();
    played.game.set_mod_enabled("base", true).unwrap();
    assert_eq!(listed(&played), ["base 1.2.0: running", "more 1.2.0: disabled"]);
}

#[test]
fn disabling_a_mod_that_is_not_there_is_a_warning() {
    let console = Project::new().manifest("mods.disabled = ['boses']").with_mod("bosses", "", "").play(1);
    assert!(
        console[0].starts_with("[warn] ophan.toml:") && console[0].ends_with("did you mean `bosses`?"),
        "{console:?}"
    );
}

#[test]
fn the_console_lists_its_commands_and_blames_the_name_that_is_wrong() {
    let answers = Rc::new(RefCell::new(Vec::new()));
    let (project, heard) = (game(), answers.clone());
    let console = move |entry: &Entry| heard.borrow_mut().push(entry.text().to_owned());
    let mut game = Game::builder().console(console).load(project.path()).unwrap();
    assert_eq!(["help", "score.digits"].map(|line| game.run_command(line)), [true, false]);
    let [help, mistake] = &answers.borrow()[..] else { panic!("{answers:?}") };
    assert!(game.commands().all(|name| help.contains(&format!("\n{name} "))), "{help}");
    assert!(mistake.contains("`digits`"), "{mistake}");
}

#[test]
fn at_the_console_a_scripts_name_hides_the_hosts() {
    let mut played = game().file("game.as", "int Space = 2; class Game {}").load();
    let lines = ["Space + 1", "Escape", "gmae.as: Space", "mod_enable"];
    assert_eq!(lines.map(|line| played.game.run_command(line)), [true, true, false, false]);
    assert_eq!(played.step(0)[..3], ["3", "Escape", "[error] no script `gmae.as` is loaded"]);
}

#[test]
fn the_games_destructor_is_the_games_unless_a_mod_lets_go_of_its_object() {
    let script = "int ended; Game@ held = Game(); void Drop() { @held = null; }
        class Game {
            Game@ next;
            void Start() { Game ring; @ring.next = ring; }
            ~Game() { for (int i = 0; i < 60000; i++) {} CreateEntity(); ended++; }
        }";
    let litter = "import void Drop() from 'game.as'; class Main {
        Main@ next;
        void Update() { for (int i = 0; i < 500; i++) { Main ring; @ring.next = ring; } }
        void OnDestroy() { Drop(); }
    }";
    let mut played = game().file("game.as", script).with_mod("a", "", "").file("mods/a/main.as", litter).load();
    assert!(played.step(60).is_empty());
    assert_eq!(*played.game.mods()[0].status(), ModStatus::Running);
    played.game.set_mod_enabled("a", false).unwrap();
    played.step(0);
    played.game.run_command("ended");
    assert_eq!(played.step(0), ["1"]);
}

#[test]
fn what_a_mod_has_made_for_the_game_does_not_hold_the_game_to_its_limit() {
    let script = |version: u32| {
        format!(
            "dictionary@ notes; array<Game@> all; void Open() {{ @notes = dictionary(); }} void Add() {{ all.insertLast(Game()); }}
             class Game {{ void Update() {{ if (notes !is null) for (int i = 0; i < 50000; i++) notes['' + i] = i; print({version}); }} }}"
        )
    };
    let hoarding = "import void Open() from 'game.as'; import void Add() from 'game.as';
        class Main { void Start() { Open(); } void Update() { for (int i = 0; i < 9000; i++) Add(); } }";
    let project = game().file("game.as", script(1)).with_mod("a", "", "").file("mods/a/main.as", hoarding);
    let mut played = project.load();
    played.step(8);
    assert!(matches!(played.game.mods()[0].status(), ModStatus::Stopped(cause) if cause.contains("Out of memory")));
    assert_eq!(played.step(1), ["1"]);
    project.write("game.as", script(2));
    assert!(played.game.reload().iter().all(|result| result.is_success()));
    assert_eq!(played.step(1)[1..], ["2"]);
}

#[test]
fn a_mod_starts_afresh_without_its_old_garbage() {
    let project = game().file("game.as", "void Hurt() {} class Game {}").with_mod("bad", "", "");
    let project = project.file("mods/bad/mod.toml", MAIN_OF_BAD);
    let littering = "class Main { void Start() { Litter litter; @litter.next = litter; } }";
    project.write("mods/bad/main.as", with_destructor("while (true) {}", littering));
    let mut played = project.load();
    played.step(1);
    played.game.set_mod_enabled("bad", false).unwrap();
    project.write("mods/bad/main.as", "class Main {}");
    played.game.reload();
    played.game.set_mod_enabled("bad", true).unwrap();
    played.game.engine().collect_garbage();
    played.step(1);
    assert_eq!(*played.game.mods()[0].status(), ModStatus::Running);
}
