//! Time, switching, events, coroutines and calls between scripts.

use std::time::Duration;

use ophan::Backend;
use ophan_game::scheduler::Scheduler;
use ophan_game::{AngelScript, Context, Script, Value};

use crate::harness::Project;

/// An entity with the one class of `file`.
pub fn scripted(name: &str, file: &str, rest: &str) -> String {
    format!("[[entity]]\nname = '{name}'\n{rest}\n[[entity.script]]\nfile = '{file}'\n")
}

#[test]
fn the_time_scale_slows_fixed_steps_and_game_time_but_not_frames() {
    let script = "class A {
        int steps;
        void FixedUpdate(float dt) { steps++; }
        void Update(float dt) {
            print(GetFrame(), steps, dt, GetRealDeltaTime(), GetGameTime(), GetTimeScale());
            array<float> scales = {0.5f, 0.5f, 0, 2, 1};
            SetTimeScale(scales[GetFrame() - 1]);
        }
    }";
    let expected = [
        "1 1 0.25 0.25 0.25 1",
        "2 1 0.125 0.25 0.375 0.5",
        "3 2 0.125 0.25 0.5 0.5",
        "4 2 0 0.25 0.5 0",
        "5 4 0.5 0.25 1 2",
    ];
    assert_eq!(Project::with_script(script, "").manifest("fixed_rate = 4").play(5), expected);
    assert!(Project::starting("SetTimeScale(-1);", "").play(1)[0].ends_with("must be from 0 to 100, not -1"));
}

#[test]
fn a_long_frame_makes_up_for_at_most_eight_steps() {
    let script =
        "class A { int steps; void FixedUpdate() { steps++; } void Update() { print(steps, GetFixedDeltaTime()); } }";
    let mut played = Project::with_script(script, "").manifest("fixed_rate = 10").load();
    [50, 50, 300, 60_000].into_iter().for_each(|ms| played.game.advance(Duration::from_millis(ms)));
    assert_eq!(played.step(0), ["0 0.1", "1 0.1", "4 0.1", "12 0.1"]);
}

#[test]
fn physics_and_contacts_come_between_the_fixed_update_and_the_update() {
    let script = "class A {
        void Say(string what) { print(what, GetPosition(GetEntity()).y < 0); }
        void FixedUpdate() { Say('fixed'); } void OnCollision(uint other) { Say('touch ' + other); }
        void Update() { Say('update'); }
    }";
    let zone = "[[entity]]\nshape = 'Cube'\nanchored = true\ncan_collide = false\n";
    let project = Project::new().file("a.as", script).scene(&(scripted("", "a.as", "shape = 'Sphere'") + zone));
    assert_eq!(project.play(1), ["fixed false", "touch 2 true", "update true"]);
}

#[test]
fn a_host_may_keep_the_id_of_an_instance_that_is_gone() {
    let mut played = Project::new().file("a.as", "class A { int n; }").load();
    let id = played.game.attach(0, Script::new("a.as")).unwrap().unwrap();
    played.game.host().detach(id);
    played.step(2);
    let host = played.game.host();
    host.set_enabled(id, true);
    host.stop_coroutines(id);
    host.detach(id);
    assert!(host.property(id, "n").is_err() && host.set_property(id, "n", &Value::Integer(1)).is_err());
    assert!(host.property_names(id).is_empty() && host.file_of(id).is_none() && host.instance(id).is_none());
    assert!(!host.is_enabled(id) && played.step(1).is_empty());
}

#[test]
fn a_context_tag_is_inherited_until_another_replaces_it() {
    let script = "[server] class Loot { void Start() { Log('loot'); } }
        class Rare : Loot {} class Rarest : Rare {} [shared] class Prop : Rare { void Start() { Log('prop'); } }
        class Foe { [server] void Start() {} [server] void Update() {} }
        class Boss : Foe { void Start() { Log('boss'); } [client] void Update() { Log('roar'); } }";
    let scene = ["Rarest", "Prop", "Boss"].map(|class| format!("[[script]]\nfile = 'a.as'\nclass = '{class}'\n"));
    let project = Project::new().file("a.as", script).scene(&scene.concat());
    let play_as = |context| project.try_load(|builder| builder.context(context)).unwrap().step(1);
    assert_eq!(play_as(Context::Server), ["loot", "prop", "boss"]);
    assert_eq!(play_as(Context::Client), ["prop", "roar"]);
}

const LIFE: &str = "class Life {
    void Say(string what) { print(GetFrame(), GetName(GetEntity()), what); }
    void OnEnable() { Say('enable'); } void Start() { Say('start'); } void Update() { Say('update'); }
    void OnDisable() { Say('disable'); } void OnDestroy() { Say('destroy'); }
}";

#[test]
fn switching_an_entity_tells_its_children_and_start_waits() {
    let main = "class A { void Update() { SetEnabled(GetFrame() != 3, FindEntity('Top')); print(IsEnabled(2)); } }";
    let entities =
        format!("[[entity]]\nname = 'Top'\nenabled = false\n{}", scripted("Kid", "life.as", "parent = 'Top'"));
    let expected = [
        "true",
        "2 Kid enable",
        "2 Kid start",
        "true",
        "2 Kid update",
        "false",
        "3 Kid disable",
        "true",
        "4 Kid enable",
        "4 Kid update",
        "4 Kid disable",
        "4 Kid destroy",
    ];
    assert_eq!(Project::with_script(main, &entities).file("life.as", LIFE).play(4), expected);
}

#[test]
fn a_method_acts_for_its_own_instance_whoever_calls_it() {
    let door = "shared interface Opens { void Open(); }
        class Door : Opens {
            void Open() { print('opening', GetName(GetEntity())); SetEnabled(false); }
            void Update() { print('update', GetEntity()); }
            void OnDisable() { Log('off'); }
        }";
    let main = "shared interface Opens { void Open(); }
        class A { int n = 7; void Start() { Opens@ door = GetScript<Opens>(2); door.Open(); print(GetEntity(), GetScript<Opens>(9) is null, GetScript<A>(0).n); } }";
    let project =
        Project::with_script(main, &[scripted("Front", "door.as", ""), scripted("Back", "door.as", "")].concat())
            .file("door.as", door);
    for backend in [Backend::Vm, Backend::Jit] {
        assert_eq!(
            project.try_load(|it| it.backend(backend)).unwrap().step(1),
            ["opening Back", "0 true 7", "update 1"]
        );
    }
}

const EVENTS: &str = "[events]\nhit = ['Entity', 'Integer', 'String']\nping = []\nmoved = ['Vec3', 'Number']";

#[test]
fn events_come_in_emission_order_and_then_in_instance_order() {
    let script = "void Moved(Vector3 to, float speed) { print('moved', to, speed); }
        class Ear {
            void Start() {
                Events::On('hit', this.Hit);
                if (GetEntity() == 1) return;
                Events::Once('ping', function() { Log('ping'); Events::Emit('ping'); Events::Emit('moved', Vector3(1, 2, 3), 4); });
                Events::On('moved', Moved);
                Events::Emit('hit', GetEntity(), 5, 'a');
                Events::Emit('ping');
                Events::Emit('hit', 0, 6.0, 'b');
            }
            void Hit(uint by, int8 points, const string &in how) { print(GetEntity(), by, points, how); if (GetEntity() == 1) Events::Off('hit', Hit); }
            void Update() { if (GetEntity() == 1) Log('update'); }
        }";
    let project = Project::new().manifest(EVENTS).file("a.as", script).scene(&scripted("", "a.as", "").repeat(2));
    assert_eq!(project.play(2), ["1 2 5 a", "2 2 5 a", "ping", "2 0 6 b", "update", "moved (1, 2, 3) 4", "update"]);
}

#[test]
fn events_are_checked_against_their_declaration() {
    let cases = [
        ("Events::Emit('hot');", "There is no event `hot`; did you mean `hit`?"),
        ("Events::Emit('hit', 1, 2.5, 'a');", "`hit` takes (Entity, Integer, String), not (Integer, Number, String)"),
        ("Events::Emit('ping', 1);", "`ping` takes (), not (Integer)"),
        ("Events::Emit('ping', this);", "not a 'Main'"),
        (
            "Events::On('moved', function(string to, float speed) {});",
            "gives (Vec3, Number), but the callback takes (string, float)",
        ),
        ("Events::On('ping', 3);", "Expected a function"),
        (
            "Events::On('hit', function(uint a, int8 b, string c) {}); Events::Emit('hit', 0, 300, '');",
            "main.as:1:47: The event `hit` gives 300, but its callback takes a whole number from -128 to 127",
        ),
    ];
    for (statements, message) in cases {
        let console = Project::starting(statements, "").manifest(EVENTS).play(1);
        assert!(console.len() == 1 && console[0].contains(message), "{console:?}");
    }
    assert!(
        Project::new()
            .manifest("[events]\nhit = ['Intger']")
            .error()
            .ends_with("5:8: unknown type `Intger`; did you mean `Integer`?")
    );
}

#[test]
fn subscriptions_and_coroutines_end_with_their_instance() {
    let script = "class Ear {
        ~Ear() { Log('freed'); }
        void Start() { Events::On('ping', this.Ping); StartCoroutine(this.Count); DestroyEntity(GetEntity()); }
        void Ping() { Log('ping'); }
        void Count() { while (true) { Log('count'); WaitFrames(); } }
    }";
    let main = "class A { void Update() { Events::Emit('ping'); print(GetFrame()); } }";
    let project = Project::with_script(main, &scripted("", "a.as", "")).manifest(EVENTS).file("a.as", script);
    assert_eq!(project.play(2), ["count", "1", "freed", "2"]);
}

#[test]
fn coroutines_wait_for_frames_and_for_game_time() {
    let script = "class A {
        int64 ticking;
        void Tick(string name, float seconds) { while (true) { WaitSeconds(seconds); print(name, GetFrame()); } }
        void Start() {
            ticking = StartCoroutine(this.Tick, 'tick', 0.1);
            WaitFrames(14);
            StopCoroutine(ticking);
            SetTimeScale(0.5f);
            StartCoroutine(this.Tick, 'slow', 0.05f);
            WaitFrames(8);
            print('end', GetFrame());
            StopAllCoroutines();
        }
    }";
    for backend in [Backend::Vm, Backend::Jit] {
        let console = Project::with_script(script, "").try_load(|it| it.backend(backend)).unwrap().step(40);
        assert_eq!(console, ["tick 7", "tick 13", "slow 21", "end 23"]);
    }
}

#[test]
fn a_coroutine_rests_while_its_instance_is_off() {
    let script = "class B { void Start() { while (true) { print(GetFrame()); WaitFrames(); } } }";
    let main = "class A { void Update() { SetEnabled(GetFrame() < 2 || GetFrame() > 3, 1); } }";
    assert_eq!(Project::with_script(main, &scripted("", "b.as", "")).file("b.as", script).play(5), ["1", "4", "5"]);
}

#[test]
fn a_coroutine_that_goes_wrong_stops_its_instance() {
    let cases = [
        ("void Update() { WaitFrames(); }", "Cannot wait here"),
        ("void Start() { WaitFrames(); while (true) {} }", "budget exhausted"),
        ("void Start() { StartCoroutine(this.Start); }", "Stack overflow"),
        ("void Start() { StartCoroutine(this.Start, 1); }", "takes 0 arguments, not 1"),
    ];
    for (members, message) in cases {
        let script = format!("class A {{ {members} void OnDestroy() {{ Log('alive'); }} }}");
        let console = Project::with_script(&script, "").manifest("limits.fuel = 3_000_000").play(3);
        assert!(console.len() == 1 && console[0].contains(message), "{console:?}");
    }
}

#[test]
fn scripts_that_switch_themselves_for_ever_do_not_hold_up_the_frame() {
    let script = "class A { void Start() { SetEnabled(false); } void OnDisable() { SetEnabled(true); } void OnEnable() { if (GetFrame() > 1) SetEnabled(false); } }";
    let mut played = Project::with_script(script, "").load();
    played.step(3);
    assert_eq!(played.game.host().clock().frame(), 3);
}

#[test]
fn a_destroyed_instance_never_acts_for_its_caller() {
    let script = "class Foe {
            int gold = 3;
            void Rename() { string name = GetAttribute('Name'); name += GetProperty('gold'); EditAttribute('Name', name); }
            void Die() { DestroyEntity(GetEntity()); }
        }
        class Hero {
            Foe@ foe;
            void Start() { @foe = GetScript<Foe>(2); }
            void Update() {
                try { foe.Rename(); Log(GetName(2)); } catch { Log(getExceptionInfo()); }
                foe.Die();
            }
        }";
    let scene = scripted("Hero", "a.as", "") + "class = 'Hero'\n" + &scripted("Foe", "a.as", "") + "class = 'Foe'";
    let gone = "There is no entity 2";
    assert_eq!(Project::new().file("a.as", script).scene(&scene).play(3), ["Foe3", gone, gone]);
}

#[test]
fn a_scheduler_keeps_its_last_error() {
    let mut scheduler = Scheduler::builder().console(|_| {}).build().unwrap();
    AngelScript::install(&scheduler).unwrap();
    scheduler.add_file("a.as", b"class A {\n void Start() { throw('no luck'); } }");
    scheduler.host().attach(1, Script::new("a.as")).unwrap();
    scheduler.begin_frame(None);
    scheduler.start_new_instances();
    let error = scheduler.last_error().unwrap();
    assert!(error.text().starts_with("a.as:2") && error.text().contains("no luck"), "{error}");
}
