//! The nodes for numbers, vectors and logic.

use super::Settings;
use super::settings::bad;
use crate::PinType::{Any, Bool, Color, Float, Quaternion, Vector2, Vector3, Vector4};
use crate::node_type::Reading;
use crate::pin_type::Family::{self, Comparable, Continuous, Numbers, NumbersAndVectors, Ordered, Vectors};
use crate::{NodeType, PinType, Problem, Value};

pub(super) fn nodes() -> Vec<NodeType> {
    [arithmetic(), functions(), vectors(), logic()].concat()
}

/// A node that cannot fail, whose inputs are zero by default and whose one output is `result`.
pub(super) fn formula(path: &str, inputs: &[(&str, PinType)], result: PinType, expression: &str) -> NodeType {
    let node = NodeType::pure(path).inline().output("result", result, expression);
    inputs.iter().fold(node, |node, (name, ty)| node.optional(name, ty.clone(), Value::Null))
}

/// The same for one that can, which must have a line of its own for an exception to name it.
pub(super) fn fallible(path: &str, inputs: &[(&str, PinType)], result: PinType, expression: &str) -> NodeType {
    let mut node = formula(path, inputs, result, expression);
    node.is_inline = false;
    node
}

const A_B: &[(&str, PinType)] = &[("a", Any), ("b", Any)];

fn arithmetic() -> Vec<NodeType> {
    let binary = |path, family: Family, expression| formula(path, A_B, Any, expression).of(family);
    let dividing = |path, expression| {
        fallible(path, &[("a", Any)], Any, expression).optional("b", Any, 1).read(Reading::Divisor).of(Numbers)
    };
    let unary = |path, family, expression| formula(path, &[("value", Any)], Any, expression).of(family);
    vec![
        binary("Math/Add", NumbersAndVectors, "$a + $b").doc("The sum of two numbers or two vectors."),
        binary("Math/Subtract", NumbersAndVectors, "$a - $b").doc("a less b."),
        binary("Math/Multiply", NumbersAndVectors, "$a * $b").doc("The product; of two vectors, part by part."),
        dividing("Math/Divide", "$a / $b").doc("a divided by b, without the fraction if both are whole types."),
        dividing("Math/Modulo", "$a % $b").doc("What is left of a after dividing by b, with the sign of a."),
        binary("Math/Min", Numbers, "$b < $a ? $b : $a").doc("The lesser number."),
        binary("Math/Max", Numbers, "$b > $a ? $b : $a").doc("The greater number."),
        unary("Math/Negate", NumbersAndVectors, "-$value").doc("The opposite number or vector."),
        unary("Math/Abs", Numbers, "$value < 0 ? $T(-$value) : $value").doc("The number without its sign."),
        formula(
            "Math/Clamp",
            &[("value", Any), ("min", Any)],
            Any,
            "$value < $min ? $min : $value > $max ? $max : $value",
        )
        .optional("max", Any, 1)
        .of(Numbers)
        .doc("The nearest number from min to max."),
        formula("Math/Lerp", &[("a", Any), ("b", Any), ("t", Float)], Any, "$a * (1 - $t) + $b * $t")
            .of(Continuous)
            .doc("a where t is 0, b where it is 1, and along the line through them elsewhere."),
        formula("Math/ToInt", &[("value", PinType::Int)], PinType::Int, "$value")
            .doc("The number without its fraction."),
        formula("Math/ToFloat", &[("value", Float)], Float, "$value")
            .doc("The number as one that can have a fraction."),
        formula("Math/Pi", &[], Float, "3.1415927f").doc("Half a turn, in radians."),
    ]
}

fn functions() -> Vec<NodeType> {
    let of_one = [
        ("Sqrt", "The square root."),
        ("Floor", "The nearest whole number that is not greater."),
        ("Ceil", "The nearest whole number that is not less."),
        ("Sin", "The sine of an angle in radians."),
        ("Cos", "The cosine of an angle in radians."),
        ("Tan", "The tangent of an angle in radians."),
    ];
    let of_one = of_one.map(|(name, doc)| {
        formula(&format!("Math/{name}"), &[("value", Float)], Float, &format!("{}($value)", name.to_lowercase()))
            .doc(doc)
    });
    let of_two = [
        formula("Math/Atan2", &[("y", Float), ("x", Float)], Float, "atan2($y, $x)")
            .doc("The angle of the point (x, y), in radians."),
        formula("Math/Power", &[("base", Float), ("exponent", Float)], Float, "pow($base, $exponent)")
            .doc("The base raised to the exponent."),
    ];
    of_one.into_iter().chain(of_two).collect()
}

fn vectors() -> Vec<NodeType> {
    let of_one = |path, result, expression| formula(path, &[("vector", Any)], result, expression).of(Vectors);
    let of_two = |path, result, expression| formula(path, A_B, result, expression).of(Vectors);
    let mut nodes = vec![
        of_one("Vector/Scale", Any, "$vector * $factor").optional("factor", Float, 1).doc("The vector times a number."),
        of_one("Vector/Length", Float, "$vector.length()").doc("The distance from the origin."),
        of_one("Vector/Normalize", Any, "$vector.normalized()").doc("The same direction with a length of 1, or zero."),
        of_two("Vector/Dot", Float, "$a.dot($b)").doc("The dot product."),
        of_two("Vector/Distance", Float, "($a - $b).length()").doc("The distance between two points."),
        of_one("Vector/MoveTowards", Any, "$vector.moveTowards($target, $step)")
            .input("target", Any)
            .input("step", Float)
            .doc("The point that is `step` nearer to the target, and never past it."),
        formula("Vector/Cross", &[("a", Vector3), ("b", Vector3)], Vector3, "$a.cross($b)").doc("The cross product."),
        formula("Quaternion/Multiply", &[("a", Quaternion), ("b", Quaternion)], Quaternion, "$a * $b")
            .doc("The rotation b, and then a."),
        formula("Quaternion/Rotate", &[("rotation", Quaternion), ("vector", Vector3)], Vector3, "$rotation * $vector")
            .doc("The vector, turned."),
    ];
    let wholes = [
        ("Vector/Make2", "Vector/Break2", Vector2, &["x", "y"][..]),
        ("Vector/Make3", "Vector/Break3", Vector3, &["x", "y", "z"]),
        ("Vector/Make4", "Vector/Break4", Vector4, &["x", "y", "z", "w"]),
        ("Color/Make", "Color/Break", Color, &["r", "g", "b", "a"]),
    ];
    for (make, split, ty, parts) in wholes {
        let node = NodeType::pure(make).inline().doc(&format!("A {ty} from its parts."));
        let node = parts.iter().fold(node, |node, &part| node.optional(part, Float, i32::from(part == "a")));
        nodes.push(node.output("result", ty.clone(), &format!("{ty}(${})", parts.join(", $"))));
        nodes.push(parts_of(split, ty, parts.iter().map(|&part| (part, Float))));
    }
    nodes
}

/// A node that gives each field of a value.
pub(super) fn parts_of<'a>(path: &str, ty: PinType, parts: impl Iterator<Item = (&'a str, PinType)>) -> NodeType {
    let node = NodeType::pure(path).inline().doc(&format!("The parts of a {ty}.")).input("value", ty);
    parts.fold(node, |node, (name, ty)| node.output(name, ty, &format!("$value.{name}")))
}

fn logic() -> Vec<NodeType> {
    let connective = |path, expression| formula(path, &[("a", Bool), ("b", Bool)], Bool, expression);
    let comparison = |path, family, expression| formula(path, A_B, Bool, expression).of(family);
    vec![
        connective("Logic/AND", "$a && $b").doc("Whether both hold."),
        connective("Logic/OR", "$a || $b").doc("Whether either holds."),
        connective("Logic/XOR", "$a != $b").doc("Whether just one holds."),
        formula("Logic/NOT", &[("value", Bool)], Bool, "!$value").doc("Whether it does not hold."),
        comparison("Logic/Equal", Comparable, "$a == $b").doc("Whether they are the same."),
        comparison("Logic/Less", Ordered, "$a < $b").doc("Whether a is less than b."),
        comparison("Logic/Greater", Ordered, "$a > $b").doc("Whether a is greater than b."),
        comparison("Logic/Compare", Comparable, "$a == $b")
            .doc("Compares a with b by its `operator`: == (the default), !=, <, <=, > or >=.")
            .configured(&["operator"], compare),
        formula("Logic/Select", &[("ifTrue", Any), ("ifFalse", Any)], Any, "$condition ? $ifTrue : $ifFalse")
            .input("condition", Bool)
            .doc("One of two values. Both are computed."),
    ]
}

fn compare(mut node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let operator = settings.optional_text("operator")?.unwrap_or("==");
    node.outputs[0].expression = Some(format!("$a {operator} $b"));
    match operator {
        "==" | "!=" => Ok(node),
        "<" | "<=" | ">" | ">=" => Ok(node.of(Ordered)),
        _ => Err(bad(format!("the operator `{operator}` is none of ==, !=, <, <=, > and >="))),
    }
}
