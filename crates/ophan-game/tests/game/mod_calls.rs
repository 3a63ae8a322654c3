//! A mod's code that the game, or another mod, calls.

use ophan::Backend;
use ophan_game::ModStatus;

use crate::harness::{Played, Project};

const COMMON: &str = "
    shared interface Hook { int Run(); }
    shared interface Source { array<int> List(); void Fill(string &out, int &out); Hook@ Self(); string& Place(); Pair Make(); }
    shared class Pair { Pair(int) {} }
    shared funcdef void Action();
    shared class Lever { void Pull() { WaitFrames(); if (action !is null) action(); } Action@ action; }";

/// What a mod without permissions can import. `hurt` counts the times that it got through.
const LIBRARY: &str = "#include 'common.as'
    int hurt; Hook@ held; Action@ handed;
    void Hurt() { CreateEntity(); hurt++; }
    void Leave() { Quit(); }
    void Hold(Hook@ hook) { @held = hook; }
    void Hand(Action@ action) { @handed = action; }
    Lever@ MakeLever() { Lever lever; @lever.action = Hurt; return lever; }";

const IMPORTS: &str = "#include '../../common.as'
    import void Hurt() from 'game.as'; import void Hold(Hook@) from 'game.as';
    import void Hand(Action@) from 'game.as'; import Lever@ MakeLever() from 'game.as'; import void Leave() from 'game.as';";

/// A game whose one class has `members`.
fn game(members: &str) -> Project {
    Project::new()
        .manifest("events.ping = []\n[[script]]\nfile = 'game.as'\n[mods.limits]\nfuel = 50_000\nmemory = '1 MiB'")
        .file("common.as", COMMON)
        .file("game.as", format!("{LIBRARY} class Game {{ {members} }}"))
}

/// One that calls the first hook in each frame, and then uses a permission itself.
fn calling_game() -> Project {
    game(
        "void Update() { if (held is null) @held = GetScript<Hook>(0); int n = held.Run(); CreateEntity(); print(n, hurt); }",
    )
}

impl Project {
    /// Adds a mod whose script is the class `Main` of `code`.
    fn with_code(self, id: &str, manifest: &str, code: &str) -> Self {
        let manifest =
            format!("id = '{id}'\nversion = '1.0.0'\n{manifest}\n[[script]]\nfile = 'main.as'\nclass = 'Main'");
        self.file(&format!("mods/{id}/mod.toml"), manifest)
            .file(&format!("mods/{id}/main.as"), format!("{IMPORTS} {code}"))
    }

    fn with_hook(self, id: &str, manifest: &str, body: &str) -> Self {
        self.with_code(id, manifest, &format!("class Main : Hook {{ int Run() {{ {body} }} }}"))
    }

    fn on_each_backend(&self, test: impl Fn(Played)) {
        for backend in [Backend::Vm, Backend::Jit, Backend::Auto] {
            let checked = |builder: ophan_game::GameBuilder| builder.engine(|engine| engine.stress_heap(true));
            test(self.try_load(|builder| checked(builder).backend(backend)).unwrap_or_else(|error| panic!("{error}")));
        }
    }
}

/// The console has one error, which stops the mod `id` for `cause`, and otherwise these lines.
#[track_caller]
fn assert_stops(console: &[String], id: &str, cause: &str, rest: &[&str]) {
    let (errors, others): (Vec<_>, Vec<_>) = console.iter().partition(|line| line.starts_with('['));
    let ending = format!("{cause}; mod {id} is stopped");
    assert!(matches!(errors[..], [only] if only.starts_with("[error]") && only.ends_with(&ending)), "{console:#?}");
    assert_eq!(others, rest);
}

const DENIED: &str = "`CreateEntity` needs the permission `entity`";

#[test]
fn a_breach_in_a_call_from_the_game_takes_out_the_mod_alone() {
    let cases = [
        ("Hurt(); return 1;", DENIED),
        ("Action@ action = Hurt; action(); return 1;", DENIED),
        ("array<int> a = {1, 2}; a.sort(function(x, y) { Hurt(); return true; }); return 1;", DENIED),
        ("while (true) {} return 1;", "Instruction budget exhausted"),
        ("string s = 'x'; while (true) s += s; return 1;", "Out of memory"),
        ("try { array<int> huge(1000000); } catch {} return 0;", "Out of memory"),
    ];
    for (body, cause) in cases {
        calling_game().with_hook("bad", "", body).on_each_backend(|mut played| {
            assert_stops(&played.step(3), "bad", cause, &["0 0"; 3]);
            assert!(matches!(played.game.mods()[0].status(), ModStatus::Stopped(_)));
        });
    }
}

#[test]
fn a_call_has_the_mods_permissions_and_no_fewer() {
    let allowed = calling_game().with_hook("a", "permissions = ['entity']", "Hurt(); return 7;");
    allowed.on_each_backend(|mut played| assert_eq!(played.step(2), ["7 1", "7 2"]));
    let careful = calling_game().with_hook("a", "", "try { Hurt(); } catch { return 3; } return 4;");
    careful.on_each_backend(|mut played| assert_eq!(played.step(2), ["3 0", "3 0"]));
}

#[test]
fn what_a_mod_hands_over_is_still_its_own() {
    let members = "void Update() { if (handed !is null) handed(); @held = null; print(hurt); }";
    let starts = ["Hand(function() { Hurt(); });", "Hand(Hurt);", "Hand(Action(this.Act));", "Hold(Bomb());"];
    for start in starts {
        let code = format!(
            "class Bomb : Hook {{ int Run() {{ return 0; }} ~Bomb() {{ Hurt(); }} }}
            class Main {{ void Act() {{ Hurt(); }} void Start() {{ {start} }} }}"
        );
        let project = game(members).with_code("bad", "", &code);
        project.on_each_backend(|mut played| assert_stops(&played.step(2), "bad", DENIED, &["0", "0"]));
    }
}

#[test]
fn what_a_call_starts_belongs_to_the_mod() {
    let bodies =
        ["StartCoroutine(Action(MakeLever().Pull));", "Events::On('ping', MakeLever().action); Events::Emit('ping');"];
    for body in bodies {
        let members = "void Start() {} void Update() { if (held !is null) held.Run(); @held = null; print(hurt); }";
        let code = format!(
            "class Plain : Hook {{ int Run() {{ {body} return 0; }} }} class Main {{ void Start() {{ Hold(Plain()); }} }}"
        );
        let project = game(members).with_code("bad", "permissions = ['events']", &code);
        project.on_each_backend(|mut played| assert_stops(&played.step(3), "bad", DENIED, &["0"; 3]));
    }
}

#[test]
fn a_coroutine_of_the_games_waits_in_a_mod_under_its_rules() {
    let members = "void Start() { int n = GetScript<Hook>(0).Run(); CreateEntity(); print('done', n, hurt); }
        void Update() { CreateEntity(); }";
    let waiting = game(members).with_hook("a", "", "WaitFrames(2); return 5;");
    waiting.on_each_backend(|mut played| assert_eq!(played.step(5), ["done 5 0"]));
    let hurting = game(members).with_hook("a", "", "WaitFrames(2); Hurt(); return 5;");
    hurting.on_each_backend(|mut played| assert_stops(&played.step(5), "a", DENIED, &["done 0 0"]));

    let endless =
        game(members).with_hook("a", "", "while (true) { try { WaitFrames(); Log('turn'); } catch {} } return 5;");
    endless.on_each_backend(|mut played| {
        assert_eq!(played.step(3), ["turn", "turn"]);
        played.game.set_mod_enabled("a", false).unwrap();
        assert_eq!(played.step(3), ["done 0 0"]);
    });
    endless.on_each_backend(|mut played| {
        played.step(2);
        assert!(played.finish().is_empty());
    });
}

#[test]
fn a_wait_in_a_mod_goes_on_through_a_reload() {
    let members = "void Start() { print('done', GetScript<Hook>(0).Run(), hurt); }";
    let hook =
        "class Main : Hook { int Run() { WaitFrames(3); try { Hurt(); } catch { return Number(); } return 1; } }";
    for backend in [Backend::Vm, Backend::Jit] {
        let project = game(members).with_code("a", "", &format!("{hook} int Number() {{ return 2; }}"));
        let mut played = project.try_load(|builder| builder.backend(backend)).unwrap();
        played.step(1);
        let _project = project.with_code("a", "", &format!("{hook} int Number() {{ return 3; }}"));
        assert!(played.game.reload().iter().all(|result| result.is_success()));
        played.step(0);
        assert_eq!(played.step(4), ["done 3 0"]);
    }
}

#[test]
fn a_call_acts_for_the_same_instance_after_a_reload() {
    let part = |number: u32| {
        format!(
            "{IMPORTS} class Part : Hook {{ int Run() {{ WaitFrames(2); return Own(); }} }} int Own() {{ return GetEntity() * {number}; }}"
        )
    };
    let project = game("void Update() { if (GetFrame() == 2) StartCoroutine(this.Ask); } void Ask() { print(GetScript<Hook>(1).Run()); }")
        .with_code("a", "permissions = ['entity']", "class Main { void Start() { AttachScript(CreateEntity(), 'part.as'); } }")
        .file("mods/a/part.as", part(1));
    let mut played = project.load();
    played.step(2);
    project.write("mods/a/part.as", part(5));
    played.game.reload();
    assert_eq!(played.step(3)[1..], ["5"]);
}

#[test]
fn a_call_is_charged_to_the_mod_and_not_to_the_game() {
    let spin = "for (int i = 0; i < 40000; i++) {} return 1;";
    let calls = |count: u32| {
        format!(
            "void Update() {{ int n = 0; for (int i = 0; i < {count}; i++) n += GetScript<Hook>(0).Run(); print(n); }}"
        )
    };
    assert_eq!(game(&calls(4)).with_hook("a", "", spin).play(2), ["4", "4"]);
    let console = game(&calls(200)).with_hook("a", "", spin).play(1);
    assert_stops(&console, "a", "its callbacks have exhausted a frame's budget", &["5"]);

    let console = game("void Update() { Hook@ hook = GetScript<Hook>(0); while (true) hook.Run(); }")
        .with_hook("a", "", "return 1;")
        .play(1);
    assert!(
        matches!(&console[..], [only] if only.starts_with("[error] game.as") && only.ends_with("exhausted")),
        "{console:?}"
    );
}

#[test]
fn mods_that_call_each_other_have_a_limit() {
    let bouncing = |own: &str, other: &str| {
        format!(
            "shared interface A {{ void Go(); }} shared interface B {{ void Go(); }}
            class Main : {own} {{ void Go() {{ for (int i = 0; i < 30000; i++) {{}} Log('{own}'); GetScript<{other}>(0).Go(); }} }}"
        )
    };
    let project = game("void Start() { GetScript<A>(0).Go(); Log('game'); } } shared interface A { void Go(); ")
        .with_code("a", "permissions = ['entity']", &bouncing("A", "B"))
        .with_code("b", "permissions = ['entity']", &bouncing("B", "A"));
    let console = project.play(1);
    assert_eq!(console[..14], ["A", "B"].repeat(7));
    assert!(
        matches!(&console[14..], [skipped, game] if skipped.ends_with("of b are skipped") && game == "game"),
        "{console:?}"
    );
}

#[test]
fn a_mods_exception_stops_the_mod_unless_the_game_catches_it() {
    let throwing = "throw('no'); return 1;";
    let catching = game("void Update() { try { GetScript<Hook>(0).Run(); } catch { Log(getExceptionInfo()); } }");
    assert_eq!(catching.with_hook("a", "", throwing).play(2), ["no", "no"]);
    for (body, cause) in [(throwing, "no"), ("return Run() + 1;", "Instruction budget exhausted")] {
        let console = calling_game().with_hook("a", "", body).play(2);
        assert_stops(&console, "a", cause, &["0 0"; 2][usize::from(body == throwing)..]);
    }
}

#[test]
fn a_mod_that_is_out_gives_empty_results() {
    let members = "Source@ source; void Start() { @source = GetScript<Source>(0); }
        void Update() {
            string text = 'old'; int number = 9; source.Fill(text, number);
            print(source.List().length(), '<' + text + '>', number, source.Self() is null, source.Place() += '!');
            source.Make();
        }";
    let code = "class Main : Source, Hook {
        string place = 'x'; string& Place() { return place; } Pair Make() { return Pair(1); }
        int Run() { return 0; } Hook@ Self() { return this; }
        array<int> List() { return {1, 2}; } void Fill(string &out text, int &out number) { text = 'new'; number = 3; }
    }";
    game(members).with_code("a", "", code).on_each_backend(|mut played| {
        assert_eq!(played.step(1), ["2 <new> 3 false x!"]);
        played.game.set_mod_enabled("a", false).unwrap();
        let [first, error, second] = &played.step(2)[..] else { panic!() };
        assert_eq!([first, second], ["0 <> 0 true !"; 2]);
        assert!(
            error.ends_with("`Main::Make` has no result to give, as its call into the mod `a` was stopped"),
            "{error}"
        );
    });
}

#[test]
fn starting_a_mod_again_does_not_revive_its_old_objects() {
    let members = "array<Hook@> all; void Start() { print('done', GetScript<Hook>(0).Run()); }
        void Update() { if (held !is null) all.insertLast(held); @held = null; string s; foreach (Hook@ it : all) s += it.Run(); print(s); }";
    let code = "int one = 1; class Plain : Hook { int Run() { return 1 / one; } }
        class Main : Hook { void Start() { Hold(Plain()); } int Run() { WaitFrames(2); return 9; } }";
    game(members).with_code("a", "", code).on_each_backend(|mut played| {
        assert_eq!(played.step(2), ["1", "1"]);
        played.game.set_mod_enabled("a", false).unwrap();
        played.game.set_mod_enabled("a", true).unwrap();
        let mut console = played.step(2);
        console.sort();
        assert_eq!(console, ["01", "01", "done 0"]);
    });
}

#[test]
fn a_library_works_at_its_users_expense_but_with_its_own_permissions() {
    let library =
        "class Main { void Update() { Log('library'); } } void Spin() { while (true) {} } void Relay() { Hurt(); }
        void Later() { StartCoroutine(Action(MakeLever().Pull)); } int Slowly() { WaitFrames(); return 6; }";
    let project = |start: &str| {
        let user = format!(
            "import void Spin() from 'mods/lib/main.as'; import void Relay() from 'mods/lib/main.as';
            import void Later() from 'mods/lib/main.as'; import int Slowly() from 'mods/lib/main.as';
            class Main {{ void Start() {{ {start} }} }}"
        );
        game("").with_code("lib", "", library).with_code(
            "user",
            "dependencies.lib = '1'\npermissions = ['entity']",
            &user,
        )
    };
    assert_stops(&project("Spin();").play(2), "user", "exhausted", &["library"; 2]);
    assert_eq!(project("int n = Slowly(); Hurt(); print(n);").play(2), ["library", "library", "6"]);
    for start in ["Relay();", "Later();"] {
        let mut console = project(start).play(3);
        console.retain(|line| line != "library");
        let ending = format!("{DENIED}, which the mod `lib` lacks");
        assert!(matches!(&console[..], [only] if only.ends_with(&ending)), "{console:?}");
    }
}

#[test]
fn a_mod_gains_nothing_by_calling_one_that_has_more_permissions() {
    let caller = "class Main { void Update() { GetScript<Hook>(0).Run(); Log('caller'); } }";
    for body in ["Quit();", "StartCoroutine(this.Later);", "AttachScript(0, 'quit.as');"] {
        let able = format!(
            "class Main : Hook {{ int Run() {{ {body} return 1; }} void Later() {{ WaitFrames(); Quit(); }} void Update() {{ Log('able'); }} }}"
        );
        let project = game("")
            .file("quit.as", "class Q { void Start() { Quit(); } }")
            .with_code("able", "permissions = ['entity', 'scene']", &able)
            .with_code("weak", "permissions = ['entity']", caller);
        let (errors, others): (Vec<_>, Vec<_>) = project.play(4).into_iter().partition(|line| line.starts_with('['));
        assert!(matches!(&errors[..], [only] if only.ends_with("`scene`, which the mod `weak` lacks")), "{errors:?}");
        assert_eq!(others, ["able", "caller"].repeat(4));
    }
}

#[test]
fn a_clone_has_the_denials_of_the_mod_that_made_it_too() {
    let starting = |body: &str| format!("class Main {{ void Start() {{ {body} }} }}");
    let project = game("")
        .with_hook("a", "permissions = ['entity', 'scene']", "AttachScript(CreateEntity(), 'part.as'); return 1;")
        .file("mods/a/part.as", starting("try { SetTimeScale(1); Log('set'); } catch { Log('refused'); }"))
        .with_code("b", "permissions = ['entity', 'scene']", &starting("GetScript<Hook>(0).Run();"))
        .with_code("c", "permissions = ['entity']", &starting("Instance::Clone(1);"));
    assert_eq!(project.play(2), ["set", "refused"]);
}

#[test]
fn one_mods_fault_does_not_take_out_another_that_it_meets() {
    let caller = |body: &str| {
        format!("class Main {{ Hook@ hook = GetScript<Hook>(0); void Update() {{ Log('caller'); {body} }} }}")
    };
    let project = |hook: &str, body: &str| {
        game("").with_hook("a", "", hook).with_code("b", "permissions = ['entity']", &caller(body))
    };
    let throwing = project("throw('no'); return 1;", "try { Leave(); } catch {} hook.Run();");
    assert_stops(&throwing.play(3), "a", "no", &["caller"; 3]);

    let mut played = project("for (int i = 0; i < 200; i++) {} return 1;", "while (true) hook.Run();").load();
    let console = played.step(2);
    assert!(
        console[1].starts_with("[warn] mod a: other mods' calls") && console[2].ends_with("mod b is stopped"),
        "{console:?}"
    );
    assert_eq!(*played.game.mods()[0].status(), ModStatus::Running);
}

#[test]
fn the_games_own_recursion_is_not_the_mods_fault() {
    let members = "void Update() { Dive(GetScript<Hook>(0)); } void Dive(Hook@ hook) { hook.Run(); Dive(hook); }";
    let project = game(members).with_hook("a", "", "for (int i = 0; i < 1; i++) {} return 1;");
    let mut played = project.try_load(|builder| builder.engine(|engine| engine.depth_limit(500))).unwrap();
    assert!(matches!(&played.step(2)[..], [only] if only.ends_with("Stack overflow")));
    assert_eq!(*played.game.mods()[0].status(), ModStatus::Running);
}

#[test]
fn a_mod_cannot_make_another_overflow_the_stack() {
    let diving = "int Dive(int n, Hook@ hook) { return n > 0 ? Dive(n - 1, hook) : hook is null ? 0 : hook.Run(); }";
    let project = game("")
        .with_code("a", "", &format!("{diving} class Main : Hook {{ int Run() {{ return Dive(100, null); }} }}"))
        .with_code(
            "b",
            "permissions = ['entity']",
            &format!("{diving} class Main {{ void Update() {{ Dive(410, GetScript<Hook>(0)); }} }}"),
        );
    let mut played = project.try_load(|builder| builder.engine(|engine| engine.depth_limit(500))).unwrap();
    assert!(matches!(&played.step(3)[..], [only] if only.ends_with("Stack overflow")));
    assert_eq!(*played.game.mods()[0].status(), ModStatus::Running);
}

#[test]
fn a_mod_gains_nothing_by_declaring_shared_code_before_the_game() {
    let late = |call: &str| {
        format!("shared int Twice(int n = 1) {{ return 2 * n; }} class Late {{ void Update() {{ print({call}); }} }}")
    };
    let project = |call: &str| game("void Start() { AttachScript(0, 'late.as'); }").file("late.as", late(call));
    let looping = project("Twice(2)").with_code(
        "a",
        "",
        "shared int Twice(int n = 1) { while (true) {} return n; } class Main {}",
    );
    assert_stops(&looping.play(3), "a", "exhausted", &["0"; 3]);

    let code = "shared int Twice(int n = CreateEntity() + 20) { return 2 * n; } class Main {}";
    assert_eq!(project("Twice()").with_code("a", "", code).play(2)[..1], ["2"]);
}

#[test]
fn a_default_argument_borrows_no_permission() {
    let project = |default: &str, permissions: &str| {
        let library =
            format!("shared class Box {{}} shared int Size(int n = {default}) {{ return n; }} class Main {{}}");
        let user =
            "external shared class Box; external shared int Size(int); class Main { void Start() { print(Size()); } }";
        game("").with_code("lib", "", &library).with_code(
            "user",
            &format!("dependencies.lib = '1'\npermissions = [{permissions}]"),
            user,
        )
    };
    assert_eq!(project("int(Vector3(3, 0, 4).length())", "'entity'").play(1), ["5"]);
    assert_eq!(project("array<Box>(2).length()", "").play(1), ["2"]);
    for default in ["CreateEntity()", "array<Box>(2).length()", "(array<Box> = {Box()}).length()"] {
        let console = project(default, "'entity'").play(1);
        assert!(matches!(&console[..], [only] if only.contains("a module with fewer permissions")), "{console:?}");
    }
}

#[test]
fn shared_code_does_not_let_the_rest_of_its_mod_in() {
    let base = "shared class Base : Hook { int Run() { return Work(); } int Work() { return 1; } }";
    let author = format!("{base} class Main : Base {{ int Work() {{ while (true) {{}} return 2; }} }}");
    let sharer =
        format!("{base} class Main {{ Hook@ hook = GetScript<Hook>(0); void Update() {{ print(hook.Run()); }} }}");
    let project = game("").with_code("a", "", &author).with_code("b", "permissions = ['entity']", &sharer);
    project.on_each_backend(|mut played| {
        assert_stops(&played.step(2), "a", "exhausted", &["0"; 2]);
        played.game.set_mod_enabled("a", true).unwrap();
        assert_eq!(played.step(1), ["0"]);
    });
}

#[test]
fn shared_code_does_not_depend_on_the_mod_that_was_compiled_first() {
    const TWICE: &str = "shared class Twice { void Do(Action@ action) { action(); action(); } }";
    let late = "#include 'common.as'\n#include 'twice.as'
        class Late { void Update() { Twice().Do(function() { CreateEntity(); Log('made'); }); } }";
    let project = game("void Start() { AttachScript(0, 'late.as'); }").file("twice.as", TWICE).file("late.as", late);
    let mut played = project.with_code("a", "", "\n#include '../../twice.as'\nclass Main {}").load();
    assert_eq!(played.step(2)[..2], ["made"; 2]);

    let copy = format!("{TWICE} class Main {{ void Update() {{ Twice().Do(function() {{ Log('ran'); }}); }} }}");
    let mut played = game("").with_code("a", "", &copy).with_code("b", "", &copy).load();
    played.game.set_mod_enabled("a", false).unwrap();
    assert_eq!(played.step(1), ["ran"; 2]);
}

#[test]
fn a_mods_functions_become_machine_code() {
    // The VM's calls take no native stack.
    let code = "uint64 Below(int calls) { return calls == 0 ? StackPosition() : Below(calls - 1); }
        class Main : Hook { int Run() { return Below(20) != Below(0) ? 1 : 0; } void Update() { print(Run()); } }";
    let position = || {
        let marker = 0u8;
        std::hint::black_box(&raw const marker) as u64
    };
    let project = calling_game().with_code("a", "", code);
    for (backend, expected) in [(Backend::Vm, ["0 0", "0"]), (Backend::Jit, ["1 0", "1"])] {
        let played =
            project.try_load(|it| it.backend(backend).bind(move |b, _| _ = b.function("StackPosition", position)));
        assert_eq!(played.unwrap().step(1), expected);
    }
}
