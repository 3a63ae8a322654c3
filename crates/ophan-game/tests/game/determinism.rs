//! The same project and input give the same game, bit for bit.

use ophan::Backend;

use crate::harness::Project;
use crate::staging::{FLOOR, entities};

const FOUNTAIN: &str = "class Fountain {
    array<uint> drops;
    int bumps;
    void Start() {
        Events::On('bump', this.Bump);
        while (true) {
            uint drop = Instance::Clone(Random::Value() < 0.5f ? 'Ball' : 'Crate');
            SetPosition(drop, Vector3(Random::Range(-1.0f, 1.0f), 3, Random::Range(-1.0f, 1.0f)));
            drops.insertLast(drop);
            if (drops.length() > 12) { DestroyEntity(drops[0]); drops.removeAt(0); }
            WaitSeconds(0.15f);
        }
    }
    void Bump(uint drop, float speed) { bumps++; if (IsAlive(drop)) SetHealth(drop, GetHealth(drop) - speed); }
    void FixedUpdate(float dt) {
        SetPosition(FindEntity('Paddle'), Vector3(sin(GetGameTime()) * 2, 0.25f, 0));
        if (getKey('Space')) ApplyForce(drops[0], Vector3(3, 15, 0));
    }
    void Update() { if (GetFrame() % 100 == 0) print(bumps, GetPosition(drops[0])); }
}";

const DROP: &str = "class Drop {
    void OnCollisionEnter(uint other) { Events::Emit('bump', GetEntity(), GetVelocity(GetEntity()).length()); }
}";

fn play(backend: Backend, seed: u32) -> (u64, Vec<String>) {
    let template = |name, shape| {
        format!("{name}; shape = '{shape}'; enabled = false; bounce = 0.3; script = [{{ file = 'drop.as' }}]")
    };
    let paddle = "Paddle; shape = 'Cube'; size = [0.5, 0.5, 4]; anchored = true";
    let scene = entities(&[FLOOR, paddle, &template("Ball", "Sphere"), &template("Crate", "Cube")]);
    let presses: String =
        (1..10).map(|n| format!("{} press Space\n{} release Space\n", n * 100, n * 100 + 30)).collect();
    let project = Project::with_script(FOUNTAIN, &scene)
        .manifest("events.bump = ['Entity', 'Number']")
        .file("drop.as", DROP)
        .file("input.txt", format!("seed {seed}\n{presses}"));
    let mut played = project.try_load(|it| it.backend(backend).input_file(project.path().join("input.txt"))).unwrap();
    let console = played.step(1000);
    (played.game.state_hash(), console)
}

#[test]
fn a_busy_scene_has_one_hash_on_every_run_and_back_end() {
    let first = play(Backend::Vm, 7);
    let bumps: u32 = first.1[9].split(' ').next().unwrap().parse().unwrap();
    assert!(first.1.len() == 10 && bumps > 300, "{:#?}", first.1);
    for backend in [Backend::Vm, Backend::Jit, Backend::Jit, Backend::Auto, Backend::Auto] {
        assert_eq!(play(backend, 7), first, "{backend:?}");
    }
    assert_ne!(play(Backend::Jit, 8).0, first.0);
}
