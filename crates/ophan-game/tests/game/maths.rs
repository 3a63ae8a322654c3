//! The maths types, the helpers for numbers, and random numbers.

use crate::harness::Project;

/// Plays a script that logs each of `claims` that is not true.
#[track_caller]
fn assert_all(setup: &str, claims: &[&str]) {
    let checks: String = claims.iter().map(|claim| format!("if (!({claim})) Log(\"\"\"{claim} \"\"\");\n")).collect();
    assert_eq!(Project::starting(&format!("{setup}\n{checks} Log('done');"), "").play(1), ["done"]);
}

#[test]
fn vectors_have_arithmetic() {
    let setup = "Vector2 a(3, 4); a += Vector2(1, 1); a -= Vector2(2, 1); a *= 3; a /= 2;
                 Vector3 b(2, 4, 6); b /= 2; Vector4 c(1, 2, 3, 4); c *= 2;";
    let claims = [
        "a == Vector2(3, 6) && b == Vector3(1, 2, 3) && c == Vector4(2, 4, 6, 8) && a != Vector2::Zero",
        "a + a == 2 * a && a - a == Vector2() && -a == a * -1 && a / 3 == Vector2(1, 2)",
        "a * a == Vector2(9, 36) && b * b == Vector3(1, 4, 9) && b * 2 == b + b",
        "c.dot(Vector4::One) == 20 && Vector2(3, 4).length() == 5 && b.lengthSquared() == 14",
        "'at ' + b + '!' == 'at (1, 2, 3)!' && a + '' == a.toString()",
    ];
    assert_all(setup, &claims);
}

#[test]
fn vectors_have_geometry() {
    let claims = [
        "v.normalized().closeTo(Vector3(0.6f, 0, 0.8f)) && Vector3::Zero.normalized() == Vector3::Zero",
        "v.distance(Vector3::Zero) == 5 && v.lerp(Vector3::Zero, 0.5f) == v / 2",
        "v.clampLength(2.5f).closeTo(v / 2) && v.clampLength(9) == v && v.clampLength(-1) == Vector3::Zero",
        "v.moveTowards(Vector3::Zero, 2.5f).closeTo(v / 2) && v.moveTowards(Vector3::Up, 99) == Vector3::Up",
        "v.reflect(Vector3(0, 0, 2)) == Vector3(3, 0, -4) && v.project(Vector3::Left) == Vector3(3, 0, 0)",
        "v.min(Vector3::One) == Vector3(1, 0, 1) && v.max(Vector3::One) == Vector3(3, 1, 4) && !v.closeTo(v * 1.01f)",
        "closeTo(v.angleTo(Vector3::Up), 90) && v.angleTo(Vector3::Zero) == 0",
        "closeTo(Vector2(0, 2).angle(), 90) && Vector2(1, 0).rotated(90).closeTo(Vector2(0, 1))",
    ];
    assert_all("Vector3 v(3, 0, 4);", &claims);
}

#[test]
fn quaternions_turn_things() {
    let setup = "Quaternion none, left = Quaternion::FromEuler(0, 90, 0), back = left; back *= left;
                 Quaternion tilted = Quaternion::FromEuler(10, 20, 30);";
    let claims = [
        "none == Quaternion::Identity && Quaternion(0, 0, 0, 0) * Vector3::Up == Vector3::Up",
        "left.forward().closeTo(Vector3::Left) && left.right().closeTo(Vector3::Forward) && left.up().closeTo(Vector3::Up)",
        "(back * Vector3::Forward).closeTo(Vector3::Back) && (left * left.inverse()).angleTo(none) < 0.001f",
        "tilted.toEuler().closeTo(Vector3(10, 20, 30), 0.001f)",
        "tilted.angleTo(Quaternion::FromEuler(0, 20, 0) * Quaternion::FromEuler(10, 0, 0) * Quaternion::FromEuler(0, 0, 30)) < 0.001f",
        "closeTo(none.slerp(left, 0.5f).angleTo(none), 45, 0.001f) && closeTo(none.rotateTowards(left, 10).angleTo(left), 80, 0.001f)",
        "none.rotateTowards(left, 100) == left && Quaternion(0, 0, 0, 2).normalized() == none && none.dot(left) == left.w",
        "Quaternion::FromAxisAngle(Vector3(0, 5, 0), 90).angleTo(left) < 0.001f",
        "Quaternion::FromTo(Vector3::Forward, Vector3(-2, 0, 0)).angleTo(left) < 0.001f",
        "Quaternion::LookRotation(Vector3::Left).angleTo(left) < 0.001f",
        "Quaternion::LookRotation(Vector3::Up).forward().closeTo(Vector3::Up) && Quaternion::LookRotation(Vector3::Zero) == none",
    ];
    assert_all(setup, &claims);
}

#[test]
fn colours_mix() {
    let claims = [
        "Color(1, 0, 0) == Color::Red && Color::Red.a == 1 && Color::Red.withAlpha(0.5f) == Color(1, 0, 0, 0.5f)",
        "Color::Black.lerp(Color::White, 0.5f) == Color::Grey && Color::Yellow * Color::Cyan == Color::Green",
        "Color::FromHsv(240, 1, 1) == Color::Blue && Color::FromHsv(-300, 1, 1) == Color::Yellow",
        "hit.entityId == 0 && hit.position == hit.normal && hit.distance == 0",
    ];
    assert_all("RayHit hit;", &claims);
}

#[test]
fn numbers_have_helpers() {
    let claims = [
        "Math::Min(1, 2) == 1 && Math::Max(1, 2) == 2 && Math::Clamp(5, 0, 3) == 3 && Math::Clamp(-5, 0, 3) == 0",
        "Math::Round(-2.5f) == -3 && Math::Sign(-4) == -1 && Math::Sign(0) == 0",
        "Math::Lerp(2, 6, 0.25f) == 3 && Math::InverseLerp(2, 6, 3) == 0.25f && Math::InverseLerp(2, 2, 3) == 0",
        "Math::SmoothStep(0, 4, 1) == 0.15625f && Math::SmoothStep(0, 4, 9) == 1",
        "Math::MoveTowards(5, 0, 2) == 3 && Math::MoveTowards(5, 0, 9) == 0",
        "Math::Wrap(-1, 0, 12) == 11 && Math::Wrap(12, 0, 12) == 0 && Math::DeltaAngle(350, 10) == 20",
        "Math::Radians(180) == Math::Pi && closeTo(Math::Degrees(Math::Tau), 360)",
    ];
    assert_all("", &claims);
}

#[test]
fn random_numbers_fill_their_ranges() {
    let setup = "array<int> faces(7); int heads = 0; float sum = 0; bool inside = true;
        for (int i = 0; i < 600; i++) {
            faces[Random::Int(1, 6)]++;
            if (Random::Chance(0.25f)) heads++;
            float value = Random::Value(), ranged = Random::Range(-3, -1);
            sum += ranged;
            inside = inside && value >= 0 && value < 1 && ranged >= -3 && ranged <= -1
                && Random::InsideSphere().length() < 1 && closeTo(Random::Direction().length(), 1);
        }
        Random::Int(-2147483648, 2147483647);";
    let claims =
        ["inside", "faces[0] == 0 && faces[1] > 70 && faces[6] > 70", "abs(heads - 150) < 40", "abs(sum + 1200) < 60"];
    assert_all(setup, &claims);
    let console = Project::starting("Random::Int(2, 1);", "").play(1);
    assert!(console[0].ends_with("There is no whole number from 2 up to 1"), "{console:?}");
}
