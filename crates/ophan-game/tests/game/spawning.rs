//! Attributes, properties, clones, prefabs, attaching at run time, and changes of scene.

use ophan_game::{EntityBuilder, Script, Value};

use crate::harness::Project;
use crate::scheduling::scripted;

#[test]
fn attributes_and_properties_keep_their_types() {
    let script = "class Chest {
        int gold = 1; Vector2 at; private int secret;
        void Start() {
            EditAttribute('Name', 'Box');
            EditAttribute('Size', Vector3(1, 2, 3), GetEntity());
            Vector3 size = GetAttribute('Size');
            int sum = GetProperty('gold');
            SetProperty('gold', sum + 2.0);
            SetProperty('label', 'open', GetEntity());
            string name = GetAttribute('Name', 1);
            print(name, size.y, gold, at, 'is ' + GetProperty('label', 1), GetProperty('label').type);
            try { SetProperty('gold', 'much'); } catch { Log(getExceptionInfo()); }
            try { SetProperty('gold', 1e12); } catch { Log(getExceptionInfo()); }
            try { GetProperty('secret'); } catch { Log(getExceptionInfo()); }
            try { bool wrong = GetProperty('gold'); } catch { Log(getExceptionInfo()); }
            try { string wrong = GetProperty('gold'); } catch { Log(getExceptionInfo()); }
        }
    }";
    let scene = scripted("", "a.as", "") + "properties = { gold = 5, label = 'shut', at = [1, 2] }";
    let expected = [
        "Box 2 7 (1, 2) is open String",
        "The property `gold` is an Integer, not a String",
        "the property `gold` must be a whole number from -2147483648 to 2147483647",
        "There is no property `secret`",
        "The Integer 7 does not fit this type",
        "The Integer 7 does not fit this type",
    ];
    assert_eq!(Project::new().file("a.as", script).scene(&scene).play(1), expected);
}

const TURRET: &str = "class Turret {
    int ammo = 1; [Entity] uint barrel; [Entity] uint target; private int shots = 5;
    void Start() { print(GetFrame(), GetEntity(), ammo, barrel, target, shots); }
    void Reset() { shots = 0; }
}";

#[test]
fn a_clone_has_the_current_properties_and_starts_afresh() {
    let main = "#include 'turret.as'
        class A { void Start() {
            SetProperty('ammo', 9, 1);
            uint copy = Instance::Clone('Turret');
            print(copy, GetProperty('ammo', copy), GetName(GetChildren(Instance::Add(copy, 3))[0]));
        } }";
    let entities = scripted("Turret", "turret.as", "enabled = false")
        + "properties = { barrel = { entity = 'Turret/Barrel' }, target = { entity = 'Foe' } }
        [[entity]]\nname = 'Barrel'\nparent = 'Turret'\n[[entity]]\nname = 'Foe'";
    let console = Project::with_script(main, &entities).file("turret.as", TURRET).play(1);
    assert_eq!(console, ["4 9 Barrel", "1 4 9 5 3 5", "1 6 9 7 3 5"]);
}

#[test]
fn a_prefab_refers_to_its_own_entities() {
    let prefab = format!(
        "version = 1\n[[entity]]\nname = 'Barrel'\nparent = 'Turret'\n{}properties.barrel.entity = 'Turret.Barrel'",
        scripted("Turret", "turret.as", "")
    );
    let statements = "print(GetPath(Instance::Add('parts/turret.toml', Instance::Add('cube')))); Instance::Add('Parts\\\\Turret.toml'); Instance::Add('Sofa');";
    let console = Project::starting(statements, "").file("parts/turret.toml", prefab).file("turret.as", TURRET).play(1);
    assert_eq!([&console[0], &console[2], &console[3]], ["Cube/Turret", "1 3 1 2 0 5", "1 5 1 4 0 5"]);
    assert!(console[1].ends_with("`Sofa` is not the path of an entity, the name of a shape, a model or a prefab"));
}

#[test]
fn scripts_are_attached_and_detached_in_their_order() {
    let main = "class A { void Update() {
        if (GetFrame() == 1) { AttachScript(3, 'b.as'); AttachScript(1, 'b.as', 'B'); }
        if (GetFrame() == 2) DetachScript(2, 'B.as');
        if (GetFrame() == 3) AttachScript(1, 'gone.as');
    } }";
    let part =
        "class B { void Update() { print(GetFrame(), GetEntity()); } void OnDestroy() { print('end', GetEntity()); } }";
    let entities = format!("[[entity]]\n{}[[entity]]", scripted("", "b.as", ""));
    let console = Project::with_script(main, &entities).file("b.as", part).load().step(3);
    assert_eq!(console[..5], ["1 2", "2 1", "2 2", "2 3", "end 2"]);
    assert!(console[5].ends_with("cannot read the script `gone.as`: there is no such file"));
    assert_eq!(console[6..], ["3 1", "3 3"]);
}

#[test]
fn endless_cloning_stops_only_the_instance_that_does_it() {
    let project = Project::starting("while (true) Instance::Clone(1);", &scripted("", "b.as", "enabled = false"));
    let project =
        project.file("b.as", "class B { B() { for (int i = 0; i < 900; i++) {} } }").manifest("limits.fuel = 20_000");
    let console = project.play(2);
    assert!(
        console.len() == 1 && console[0].starts_with("[error] main.as:") && console[0].contains("budget"),
        "{console:?}"
    );
}

#[test]
fn global_scripts_outlive_a_scene_and_ids_are_never_reused() {
    let global = "class G { void Update() {
        print(GetCurrentScene(), FindEntity('A'), FindEntity('B'));
        array<string> next = {'main', 'broken', 'cave', 'cav'};
        LoadScene(next[GetFrame() - 1]);
    } }";
    let project = Project::new()
        .manifest("[[script]]\nfile = 'g.as'")
        .scene(&format!(
            "[[script]]\nfile = 's.as'\n[[entity]]\nname = 'A'\nid = 9\n{}",
            scripted("B", "s.as", "id = 4")
        ))
        .file("scenes/broken.toml", "version = 1\n[[entity]]\nparent = 'X'")
        .file("scenes/cave.toml", "version = 1")
        .file("g.as", global)
        .file("s.as", "class S { void OnDestroy() { print('end', GetEntity()); } }");
    let console = project.play(4);
    assert_eq!(console[..4], ["main 9 4", "end 0", "end 4", "main 2 1"]);
    assert!(console[4].starts_with("[error] scenes/broken.toml:2:1: the parent `X`"));
    assert_eq!(console[5..9], ["main 2 1", "end 0", "end 1", "cave 0 0"]);
    assert!(console[9].ends_with("there is no such file; did you mean `cave`?"));
}

#[test]
fn a_host_spawns_attaches_and_binds() {
    let project =
        Project::new().file("a.as", "class A { int n; void Update() { print(Twice(n), GetName(GetEntity())); n++; } }");
    let bind = |b: &mut ophan::Binder, _: &_| {
        b.function("Twice", |n: i32| n * 2).params(["n"]);
    };
    let mut played = project.try_load(|builder| builder.bind(bind)).unwrap();
    let entity = played.game.world_mut().spawn(EntityBuilder::new("Rock")).unwrap();
    let id = played.game.attach(entity, Script::new("a.as").property("n", Value::Number(4.0))).unwrap().unwrap();
    assert_eq!(played.step(1), ["8 Rock"]);
    assert_eq!(played.game.host().property(id, "n").unwrap(), Value::Integer(5));
    played.game.destroy(entity);
    assert_eq!(played.step(3), ["10 Rock"]);
    assert!(played.game.attach(entity, Script::new("a.as")).is_err());
}

#[test]
fn checking_finds_mistakes_in_files_that_play_would_not_read_yet() {
    let project = Project::with_script("#include 'part.as'\nint whole; class A { void Start() { Log('ran'); } }", "")
        .file("part.as", "int Part() { return whole; }")
        .file("spare.as", "void f() { Lgo(''); }")
        .file("scenes/later.toml", "version = 1\n[[entity]]\nshap = 'Cube'")
        .file("assets/bad.obj", "f 1 2 3");
    let error = ophan_game::Game::builder().console(|entry| panic!("{entry}")).check(project.path()).unwrap_err();
    let files: Vec<_> = error.entries().iter().map(|entry| entry.text().split(':').next().unwrap()).collect();
    assert_eq!(files, ["assets/bad.obj", "scenes/later.toml", "spare.as"], "{error}");
}

#[test]
fn two_assets_cannot_have_one_id() {
    let project =
        Project::new().file("a.obj.rmeta", "version = 1\nid = 'x'").file("b.as.rmeta", "version = 1\nid = 'x'");
    assert_eq!(project.error(), "b.as.rmeta: the id `x` is taken by `a.obj`");
}

#[test]
fn scripts_of_one_entity_run_in_the_order_of_their_asset_ids() {
    let project = Project::new()
        .scene("[[script]]\nfile = 'a.as'\n[[script]]\nfile = 'b.as'")
        .file("a.as", "class A { void Start() { Log('a'); } }")
        .file("b.as", "class B { void Start() { Log('b'); } }")
        .file("a.as.rmeta", "version = 1\nid = 'z'");
    assert_eq!(project.play(1), ["b", "a"]);
}
