//! Collision callbacks.

use crate::harness::Project;
use crate::staging::{FLOOR, updating};

const EAR: &str = "[[entity.script]]; file = 'ear.as'";

/// Entities with [`EAR`] print their entries and exits, and how many stays were between them.
fn listening(statements: &str, list: &[&str]) -> Project {
    let script = "class Ear {
        int stays = 0;
        void OnCollisionEnter(uint other) { print(GetName(GetEntity()), 'meets', GetName(other)); }
        void OnCollisionStay(uint other) { stays++; }
        void OnCollisionExit(uint other) { print(GetName(GetEntity()), 'leaves', GetName(other), stays); }
    }";
    updating(statements, list).file("ear.as", script)
}

#[test]
fn stay_fires_for_each_step_after_the_first_at_rest_too() {
    let scene = [&format!("{FLOOR}; {EAR}"), &*format!("A; shape = 'Cube'; position = [0, 0.5, 0]; {EAR}")];
    let console = listening("if (frame == 200) SetPosition(2, V(0, 9, 0));", &scene).play(202);
    assert_eq!(console, ["Floor meets A", "A meets Floor", "Floor leaves A 199", "A leaves Floor 199"]);
}

#[test]
fn a_trigger_is_passed_through_however_fast() {
    for (speed, stays) in [(6, "19"), (600, "0")] {
        let gate =
            format!("Gate; shape = 'Cube'; position = [5.05, 0, 0]; anchored = true; can_collide = false; {EAR}");
        let script = format!("if (frame == 1) SetVelocity(2, V({speed}, 0, 0));");
        let console = listening(&script, &[&gate, "A; shape = 'Sphere'"]).manifest("gravity = [0, 0, 0]").play(80);
        assert_eq!(console, ["Gate meets A".into(), format!("Gate leaves A {stays}")]);
    }
}

#[test]
fn anchored_bodies_touch_each_other() {
    let scene = [
        "Wall; shape = 'Cube'; anchored = true; position = [3, 0, 0]",
        &format!("A; shape = 'Cube'; anchored = true; {EAR}"),
    ];
    let console = listening("SetPosition(2, V(frame * 0.7f, 0, 0));", &scene).play(10);
    assert_eq!(console, ["A meets Wall", "A leaves Wall 2"]);
}

#[test]
fn both_need_can_touch() {
    let scene = [&format!("{FLOOR}; {EAR}"), "A; shape = 'Cube'; position = [0, 0.5, 0]; can_touch = false"];
    let script = "if (frame == 60) { print(R(GetPosition(2))); EditAttribute('CanTouch', true, 2); }
        if (frame == 63) EditAttribute('CanTouch', false, 1);";
    assert_eq!(listening(script, &scene).play(70), ["0 0.5 0", "Floor meets A", "Floor leaves A 2"]);
}

#[test]
fn each_bounce_is_heard() {
    let ball = format!("Ball; shape = 'Sphere'; bounce = 0.9; position = [0, 1.5, 0]; {EAR}");
    let console = listening("", &[FLOOR, &ball]).play(140);
    assert_eq!(console.iter().filter(|line| *line == "Ball meets Floor").count(), 3, "{console:?}");
}

#[test]
fn what_touches_a_destroyed_or_disabled_entity_gets_an_exit() {
    let scene = [&format!("{FLOOR}; {EAR}"), "A; shape = 'Cube'; position = [0, 0.5, 0]"];
    let script = |change| format!("if (frame == 3) {change}; if (frame > 2) print(frame);");
    assert_eq!(listening(&script("DestroyEntity(2)"), &scene).play(4), ["Floor meets A", "3", "Floor leaves A 2", "4"]);
    assert_eq!(
        listening(&script("SetEnabled(false, 2)"), &scene).play(4),
        ["Floor meets A", "3", "Floor leaves A 2", "4"]
    );
}

#[test]
fn a_body_hears_once_of_what_its_parts_touch() {
    let scene = [
        FLOOR,
        &format!("Cart; shape = 'Cube'; position = [0, 1.5, 0]; {EAR}"),
        &format!("Left; parent = 'Cart'; shape = 'Cube'; position = [-1, -1, 0]; {EAR}"),
        "Right; parent = 'Cart'; shape = 'Cube'; position = [1, -1, 0]",
    ];
    let console = listening("if (frame == 5) DestroyEntity(1);", &scene).play(6);
    assert_eq!(console, ["Cart meets Floor", "Left meets Floor", "Cart leaves Floor 4", "Left leaves Floor 4"]);
}

#[test]
fn a_script_that_is_attached_later_hears_of_what_touches_already() {
    let script =
        "if (frame == 100) AttachScript(1, 'ear.as', 'Ear'); if (frame == 102) EditAttribute('Size', V(9, 1, 9), 1);";
    assert_eq!(listening(script, &[FLOOR, "A; shape = 'Cube'; position = [0, 0.5, 0]"]).play(105), ["Floor meets A"]);
}
