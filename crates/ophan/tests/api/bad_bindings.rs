//! A wrong binding is an error that names it, and changes nothing.

use ophan::erased::{Given, Parameter, This, Variadic};
use ophan::{Binder, Engine, Error, Handle, HostType, Itself, ListForm, ScriptObject, Vector3};

use crate::{assert_fails, run};

struct Door;

impl HostType for Door {}

#[test]
fn the_error_has_the_name_and_the_rust_line() {
    let line = line!() + 1;
    let outcome = Engine::new().bind(|b| _ = b.function("open", |_: &Door| {}));
    let Err(Error::Bind(error)) = outcome else { panic!("it was accepted") };
    assert_eq!((error.name(), error.location().file(), error.location().line()), ("open", file!(), line));
    assert!(error.to_string().ends_with("Door` is not bound"), "{error}");
}

#[test]
fn each_mistake_is_refused() {
    let engine = Engine::new();
    let refuses = |part, bind: fn(&mut Binder)| assert_fails(engine.bind(bind), part);
    refuses("`float sqrt(float x)` is already bound", |b| _ = b.function("sqrt", |x: f32| x));
    refuses("a first `This`", |b| _ = b.function("lone", |_: This| {}));
    refuses("a first `This`", |b| {
        b.function("late", |_: i32| {});
        b.function("late", |_: i32, _: This| {});
    });
    refuses("not a valid name", |b| _ = b.function("two words", || {}));
    refuses("1 parameters and 2 names", |b| _ = b.function("f", |_: i32| {}).params(["a", "b"]));
    refuses("`b` needs a default", |b| _ = b.function("f", |_: i32, _: i32| {}).params(["a = 1", "b"]));
    refuses("already a type of this name", |b| _ = b.reference_type::<Door>("array"));
    refuses("already bound as `Vector3`", |b| _ = b.plain::<Vector3>("Point"));
    refuses("`Door::f`: the first parameter", |b| _ = b.reference_type::<Door>("Door").method("f", |_: i32| {}));
    refuses("must return its type", |b| _ = b.reference_type::<Door>("Door").constructor(|| 1i32));
    refuses("has no handles", |b| _ = b.value_type::<Door>("Door").method("f", |_: &Door, _: Handle<Door>| {}));
    refuses("ListForm::Sequence", |b| _ = b.reference_type::<Door>("Door").list(ListForm::Sequence));
    refuses("must take it as `&mut`", |b| _ = b.extend::<Vector3>().method("f", |_: Vector3| {}).mutating());
    refuses("only as `Itself`, from `&mut self`", |b| _ = b.extend::<Vector3>().method("f", |_: &Vector3| Itself));
    refuses("cannot have members", |b| _ = b.extend::<i32>().method("f", |_: i32| {}));
    refuses("only a method", |b| _ = b.function("f", || Itself));
    refuses("no type parameter 0", |b| _ = b.function("f", |_: Given<Parameter<0>>| {}));
    refuses("only the last", |b| _ = b.function("f", |_: Variadic<i32>, _: i32| {}));
    refuses("no one script type", |b| _ = b.function("f", |_: ScriptObject| {}));
    refuses("starts with `get_`", |b| _ = b.function("size", || 1i32).property());
}

#[test]
fn a_failed_batch_leaves_nothing_behind() -> ophan::Result<()> {
    let engine = Engine::new();
    let good = |b: &mut Binder| {
        b.reference_type::<Door>("Door").constructor(|| Door);
        b.extend::<Vector3>().method("sum", |v: Vector3| v.x + v.y + v.z);
        b.function("doors", || vec![vec![1u8]]);
    };
    let before = engine.predefined();
    let outcome = engine.bind(|b| {
        good(b);
        b.function("", || {});
    });
    assert_fails(outcome, "not a valid name");
    assert_eq!(engine.predefined(), before);
    engine.bind(good)?;
    assert_eq!(run(&engine, "Door door; s = Vector3(1, 2, 3).sum() + doors()[0][0]")?, "7");
    Ok(())
}
