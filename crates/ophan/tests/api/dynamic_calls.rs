//! Listing what is bound, and calling it with dynamic values.

use ophan::erased::{AnyIn, Variadic};
use ophan::reflect::{Function, Shape, Value};
use ophan::{Engine, HostType, Vector3, enum_type};

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}
enum_type!(Side { Left, Right });

#[derive(Clone, Default)]
struct Sign {
    text: String,
    height: f32,
}
impl HostType for Sign {}

fn engine() -> Engine {
    let engine = Engine::new();
    let bound = engine.bind(|b| {
        b.enumeration::<Side>("Side");
        let mut sign = b.value_type::<Sign>("Sign");
        sign.copyable().field("text", |sign| &mut sign.text).field("height", |sign| &mut sign.height);
        sign.constructor(Sign::default);
        b.namespace("Town", |b| {
            b.constant("FLOORS", 3);
            let build = b.function("build", |name: &str, floors: i8| format!("{name}:{floors}"));
            build.params(["name", "floors = FLOORS + 1"]).doc("Builds.").group("town");
        });
        b.function("flip", |side: Side| if let Side::Left = side { Side::Right } else { Side::Left });
        b.function("shout", |sign: &Sign| Sign { text: sign.text.to_uppercase(), height: sign.height * 2.0 });
        b.function("reverse", |points: Vec<Vector3>, reversed: &mut Vec<Vector3>, count: &mut u32| {
            (*count, *reversed) = (points.len() as u32, points.into_iter().rev().collect());
            true
        });
        b.function("types", |all: Variadic<AnyIn>| all.0.iter().map(|it| it.0.type_info().name()).collect::<Vec<_>>());
    });
    bound.unwrap();
    engine
}

fn function(engine: &Engine, name: &str) -> Function {
    engine.bindings().functions().iter().find(|it| it.name() == name && !it.is_standard()).unwrap().clone()
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}

#[test]
fn bindings_describe_themselves() {
    let engine = engine();
    let build = function(&engine, "build");
    assert_eq!((build.namespace(), build.doc(), build.group()), ("Town", "Builds.", "town"));
    let floors = &build.parameters()[1];
    assert_eq!(
        (floors.name(), floors.default_argument(), floors.usage().name()),
        ("floors", Some("FLOORS + 1"), "int8")
    );
    assert_eq!(build.result_shape(), &Shape::String);

    let bindings = engine.bindings();
    assert_eq!(bindings.functions().iter().filter(|it| !it.is_standard()).count(), 5);
    assert_eq!(bindings.enumerations().last().unwrap().values(), [("Left".into(), 0), ("Right".into(), 1)]);
    let sign = bindings.structures().last().unwrap();
    assert_eq!(sign.fields().iter().map(|field| field.name()).collect::<Vec<_>>(), ["text", "height"]);
}

#[test]
fn values_cross_both_ways_and_leave_nothing_behind() {
    let engine = engine();
    let call = |name, arguments: &mut [Value]| function(&engine, name).call(arguments).unwrap();
    assert_eq!(call("build", &mut [text("inn")]), text("inn:4"));
    let memory = engine.memory_used();
    assert_eq!(call("build", &mut [text("inn"), Value::Float(2.0)]), text("inn:2"));
    assert_eq!(call("flip", &mut [text("Left")]), Value::Integer(1));
    let sign = call("shout", &mut [Value::List(vec![text("stop"), Value::Integer(1)])]);
    assert!(matches!(&sign, Value::Record(_, fields) if fields == &[text("STOP"), Value::Float(2.0)]));

    let point = |x| vec![Value::Float(x), Value::Float(0.5), Value::Float(0.0)];
    let mut arguments = [Value::List(vec![Value::List(point(1.0)), Value::List(point(2.0))]), Value::Void, Value::Void];
    assert_eq!(call("reverse", &mut arguments), Value::Bool(true));
    let [_, Value::List(reversed), Value::Uint(2)] = &arguments else { panic!("{arguments:?}") };
    assert!(matches!(&reversed[0], Value::Record(_, fields) if *fields == point(2.0)));

    let types = call("types", &mut [Value::Uint(1), text(""), sign, reversed[0].clone()]);
    assert_eq!(types, Value::List(["uint", "string", "Sign", "Vector3"].map(text).into()));
    assert_eq!(engine.memory_used(), memory);
}

#[test]
fn wrong_arguments_are_refused() {
    let engine = engine();
    let refusal = |name, arguments: &mut [Value]| function(&engine, name).call(arguments).unwrap_err().to_string();
    assert!(refusal("build", &mut []).starts_with("Expected 'string', not nothing for argument 1"));
    assert!(refusal("build", &mut [text(""), Value::Integer(128)]).starts_with("Expected 'int8', not 128"));
    assert!(refusal("build", &mut [text(""), Value::Float(1.5)]).starts_with("Expected 'int8', not 1.5"));
    assert!(refusal("flip", &mut [Value::Integer(0), Value::Integer(0)]).starts_with("Too many arguments"));
    assert!(refusal("shout", &mut [Value::List(vec![])]).starts_with("Expected 'Sign', not a list of 0"));

    let other = self::engine();
    let foreign = function(&other, "shout").call(&mut [Value::List(vec![text(""), Value::Uint(1)])]).unwrap();
    assert!(refusal("types", &mut [foreign]).starts_with("Cannot tell the type"));
}

#[test]
fn calls_and_the_meter_share_the_budget() {
    let engine = engine();
    let (flip, meter) = (function(&engine, "flip"), engine.meter());
    engine.set_budget(10);
    meter.spend(9).unwrap();
    flip.call(&mut [Value::Integer(0)]).unwrap();
    assert_eq!(meter.fuel_left(), 0);
    assert!(!flip.call(&mut [Value::Integer(0)]).unwrap_err().is_catchable());
    drop(engine);
    assert!(meter.spend(0).is_err());
}
