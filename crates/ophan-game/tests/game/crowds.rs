//! The quick ways that a frame takes through many entities give what the plain ones do.

use ophan::Backend;

use crate::harness::Project;
use crate::scheduling::scripted;
use crate::staging::entities;

fn on_each_back_end(project: &Project, frames: u32) -> Vec<String> {
    let play = |backend| project.try_load(|builder| builder.backend(backend)).unwrap().step(frames);
    let console = play(Backend::Vm);
    assert_eq!(play(Backend::Jit), console);
    console
}

#[test]
fn positions_are_read_and_set_alike_wherever_an_entity_is() {
    let script = "void Nudge(uint entity, float x) {
        try { SetPosition(entity, GetPosition(entity) + Vector3(x, 0, 0)); } catch { Log('refused ' + entity); }
    }
    float X(uint entity) { return GetPosition(entity).x; }
    class Main { void Update() {
        for (uint entity = 0; entity <= 5; entity++) Nudge(entity, 1);
        Nudge(4000000000, 1);
        Nudge(70000, 1);
        float huge = 3e38f;
        Nudge(1, huge * 2);
        RayHit hit;
        print(X(1), X(2), X(3), X(4000000000), Raycast(Vector3(X(4), 5, 0), Vector3(0, -1, 0), 9, hit));
        SetParent(1, 2);
    } }";
    let scene = entities(&[
        "Loose",
        "Parent; position = [10, 0, 0]",
        "Child; parent = 'Parent'; position = [1, 0, 0]",
        "Solid; shape = 'Cube'; anchored = true; position = [20, 0, 0]",
        "Far; id = 4000000000",
    ]);
    let refused = ["refused 0", "refused 5", "refused 70000", "refused 1"];
    let expected = [&refused[..], &["1 11 13 1 true"], &refused, &["14 12 15 2 true"]].concat();
    assert_eq!(on_each_back_end(&Project::with_script(script, &scene), 2), expected);
}

#[test]
fn an_object_knows_its_entity_in_any_callback_of_another() {
    let script = "array<Link@> all;
    class Link {
        Link() { all.insertLast(this); }
        uint Own() { return GetEntity(); }
        void Update() { print(all[0].Own(), all[1].Own(), Own()); }
    }";
    let project = Project::new().file("a.as", script).scene(&(scripted("A", "a.as", "") + &scripted("B", "a.as", "")));
    assert_eq!(on_each_back_end(&project, 1), ["1 2 1", "1 2 2"]);
}

#[test]
fn updates_stay_in_order_and_objects_die_on_time_as_instances_come_and_go() {
    let script = "array<uint> living; array<uint> updated; int objects;
    class Bee {
        Bee() { objects++; }
        ~Bee() { objects--; }
        void Start() { living.insertLast(GetEntity()); }
        void OnDestroy() { living.removeAt(living.find(GetEntity())); }
        void Update(float dt) { updated.insertLast(GetEntity()); }
    }
    class Keeper {
        array<uint> empty;
        uint Any(const array<uint> &in ids) { return ids[uint(Random::Value() * 1000) % ids.length()]; }
        void Start() { for (int i = 0; i < 150; i++) empty.insertLast(CreateEntity()); }
        void Update() {
            living.sortAsc();
            if (updated != living || objects != int(living.length())) Log('wrong in frame ' + GetFrame());
            updated.resize(0);
            if (GetFrame() == 100) print(living.length() > 100);
            if (GetFrame() % 3 == 1) AttachScript(empty[GetFrame() * 7 % 150], 'hive.as', 'Bee');
            if (GetFrame() == 1) return;
            for (int i = 0; i < 4; i++) Instance::Clone(Any(living));
            if (GetFrame() > 10) for (int i = 0; i < 3; i++) DestroyEntity(Any(living));
        }
    }";
    let scene = scripted("Keeper", "hive.as", "") + "class = 'Keeper'\norder = 1";
    assert_eq!(on_each_back_end(&Project::new().file("hive.as", script).scene(&scene), 100), ["true"]);
}
