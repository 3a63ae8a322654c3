//! Rust calls scripts.

use std::task::Poll;

use ophan::{Call, Dialect, Engine, Error, LibraryPart, Result, ScriptObject, ScriptString, Source, Vector3};

use crate::{Output, assert_fails, exception, on_each_backend, run};

const SHAPES: &str = "
    interface Shape { float area() const; }
    [tag=1] class Square : Shape {
        [Range(0, 9)] float side = 2;
        private string name = 'square';
        Square@ next;
        array<int> marks;
        Square() {}
        Square(float side) { this.side = side; }
        float area() const { return side * side; }
    }
    class Cube : Square { float area() const { return 6 * side * side; } }
    class Other {}
    float measure(const Shape@ shape) { return shape is null ? -1 : shape.area(); }
    Shape@ make() { return Cube(); }";

#[test]
fn a_function_is_chosen_by_its_rust_types() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let module = engine.load(
            "int twice(int x) { return 2 * x; }
             string twice(const string &in x) { return x + x; }
             namespace Geo { Vector3 lift(Vector3 v, int8 by) { v.y += by; return v; } }
             array<string>@ words(const array<int> &in all) { array<string> s; foreach (int n : all) s.insertLast('' + n); return s; }
             void output(int &out x) {}",
        )?;
        assert_eq!(module.function::<(i32,), i32>("twice")?.call((4,))?, 8);
        assert_eq!(module.function::<(&str,), String>("twice")?.call(("é",))?, "éé");
        let lift = module.function::<(Vector3, i8), Vector3>("Geo::lift")?;
        assert_eq!(lift.call((Vector3::new(1.0, 2.0, 3.0), -5))?, Vector3::new(1.0, -3.0, 3.0));
        assert_eq!(module.function::<(Vec<i32>,), Vec<String>>("words")?.call((vec![1, 2],))?, ["1", "2"]);
        assert_fails(module.function::<(f32,), i32>("twice"), "there is `int twice(int x)` and `string twice(");
        assert_fails(module.function::<(i32,), ()>("output"), "no `output` fits");
        assert_fails(module.function::<(), ()>("lift"), "there is no function `lift`");
        Ok(())
    });
}

#[test]
fn methods_dispatch_and_objects_are_checked() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let module = engine.load(SHAPES)?;
        let square = module.class("Square")?.create_with::<(f32,)>((3.0,))?;
        let cube = module.function::<(), ScriptObject>("make")?.call(())?;
        let other = module.class("Other")?.create()?;
        for class in ["Square", "Shape"] {
            let area = module.class(class)?.method::<(), f32>("area")?;
            assert_eq!((area.call(&square, ())?, area.call(&cube, ())?), (9.0, 24.0));
            assert_fails(area.call(&other, ()), &format!("not a `{class}`"));
        }
        let measure = module.function::<(Option<ScriptObject>,), f32>("measure")?;
        assert_eq!((measure.call((Some(square),))?, measure.call((None,))?), (9.0, -1.0));
        assert_fails(measure.call((Some(other),)), "not of type 'const Shape@'");
        assert_fails(module.class("Shape")?.create(), "abstract");
        Ok(())
    });
}

#[test]
fn fields_and_globals_are_read_and_written() -> Result<()> {
    let engine = Engine::new();
    let module =
        engine.load(Source::text("shapes", SHAPES).and("more", "namespace A { int n = 3; } const int K = 1;"))?;
    let square = module.class("Square")?.create()?;
    square.set("name", String::from("box"))?;
    square.set("next", square.clone())?;
    square.set("marks", vec![4i32, 5])?;
    square.set_number("side", 7)?;
    assert_eq!((square.get::<String>("name")?, square.get::<f32>("side")?), ("box".into(), 7.0));
    assert_eq!((square.get::<ScriptObject>("next")?, square.get::<Vec<i32>>("marks")?), (square.clone(), vec![4, 5]));
    assert_fails(square.set("side", 1.0f64), "`float` does not fit");
    assert_fails(square.set("marks", None::<ScriptObject>), "Null pointer");
    assert_fails(square.get::<i32>("size"), "`Square` has no field `size`");

    module.set("A::n", 8i32)?;
    assert_eq!(module.get::<i32>("A::n")?, 8);
    assert_fails(module.set("K", 2i32), "cannot be changed");
    module.reset()?;
    assert_eq!(module.get::<i32>("A::n")?, 3);
    Ok(())
}

#[test]
fn classes_describe_themselves() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load(Source::text("shapes.as", SHAPES))?;
    let (square, cube) = (module.class("Square")?, module.class("Cube")?.create()?.class()?);
    assert_eq!((square.metadata(), cube.supertypes()), (&["tag=1".into()][..], &["Square".into(), "Shape".into()][..]));
    assert_eq!(square.position().unwrap().to_string(), "shapes.as:3:19");
    let fields: Vec<_> = cube.fields().iter().map(|it| (&*it.type_name, it.is_public, it.metadata.len())).collect();
    assert_eq!(fields, [("float", true, 1), ("string", false, 0), ("Square@", true, 0), ("array<int>", true, 0)]);
    assert_eq!(cube.methods().iter().map(|it| &it.declaration).collect::<Vec<_>>(), ["float Cube::area() const"]);
    Ok(())
}

#[test]
fn an_exception_keeps_its_stack_across_a_host_function() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let script = "int divide(int by) {\n    return 1 / by;\n}\nvoid main() {\n    array<int> a = {0, 0};\n    \
            a.sort(function(x, y) { return divide(x) > 0; });\n}";
        let Err(Error::Exception(uncaught)) = engine.load(Source::text("a.as", script))?.run("main", |_| {}) else {
            panic!("no exception")
        };
        assert_eq!(uncaught.stack().iter().map(|frame| frame.position.line).collect::<Vec<_>>(), [2, 6, 6]);
        assert!(
            uncaught.to_string().starts_with("a.as:2:") && uncaught.to_string().ends_with("exception: Divide by zero")
        );
        assert!(uncaught.report().unwrap().marked(false).contains("return 1 / by;"));
        Ok(())
    });
}

#[test]
fn imports_are_bound_by_signature() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let user =
            engine.compile("import int next(int) from 'counter'; int first = next(1); int f() { return next(2); }")?;
        let import = &user.imports()?[0];
        assert_eq!(import.module_name(), "counter");
        assert_eq!(exception(user.function::<(), i32>("f")?.call(())), "Unbound function called");
        assert_fails(import.bind(&engine.load("float next(int) { return 0; }")?), "has no function `int next(int)`");
        import.bind(&engine.load("int total = 10; int next(int by) { return total += by; }")?)?;
        user.initialize()?;
        assert_eq!((user.get::<i32>("first")?, user.function::<(), i32>("f")?.call(())?), (11, 13));
        Ok(())
    });
}

#[test]
fn handles_refuse_another_engine_and_outlive_their_own() -> Result<()> {
    let (engine, other) = (Engine::new(), Engine::new());
    let (module, foreign) = (engine.load(SHAPES)?, other.load(SHAPES)?);
    let (area, square) = (module.class("Square")?.method::<(), f32>("area")?, module.class("Square")?.create()?);
    let stranger = foreign.class("Square")?.create()?;
    assert!(matches!(area.call(&stranger, ()), Err(Error::WrongEngine)));
    assert_fails(square.set("next", stranger.clone()), "another engine");
    stranger.set("name", square.get::<ScriptString>("name")?)?;
    drop(engine);
    assert_eq!(stranger.get::<String>("name")?, "square");
    assert!(matches!(area.call(&square.clone(), ()), Err(Error::EngineGone)));
    assert!(matches!(module.class("Square"), Err(Error::EngineGone)));
    Ok(())
}

#[test]
fn a_task_is_resumed_or_unwound() {
    on_each_backend(|builder| {
        let output = Output::default();
        let engine = builder.output(output.clone()).build()?;
        engine.bind(|b| _ = b.function("wait", Call::suspend).suspends())?;
        let module = engine.load(
            "class Noisy { ~Noisy() { print('end'); } }
             string count(const string &in to) { Noisy noisy; print('a'); wait(); print('b'); return to + '!'; }",
        )?;
        let count = module.function::<(&str,), String>("count")?;
        let mut task = count.start(("x",))?;
        assert_eq!((task.resume()?, output.take()), (Poll::Pending, "a".into()));
        assert_eq!((task.resume()?, output.take()), (Poll::Ready("x!".into()), "bend".into()));
        assert_fails(task.resume(), "has ended");
        assert!(exception(count.call(("y",))).starts_with("Cannot suspend here"));
        output.take();

        let mut task = count.start(("z",))?;
        assert!(task.resume()?.is_pending());
        drop(engine);
        assert!(matches!(task.resume(), Err(Error::EngineGone)));
        assert_eq!(output.take(), "aend");
        Ok(())
    });
}

#[test]
fn an_exception_ends_only_its_own_coroutine() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load(
        "void fail(dictionary@) { throw('lost'); }
         int main() { createCoRoutine(fail, null); yield(); return 4; }",
    )?;
    let mut reported = Vec::new();
    assert_eq!(module.run("main", |uncaught| reported.push(uncaught.message().to_owned()))?, 4);
    assert_eq!(reported, ["lost"]);
    Ok(())
}

#[test]
fn the_builder_sets_the_dialect_and_the_library() -> Result<()> {
    let mut dialect = Dialect::default();
    dialect.define("EDITOR").set("disable-integer-division", "on")?;
    assert_fails(dialect.set("warnings", "loud"), "takes report or ignore or deny");
    assert_fails(dialect.set("speed", "1"), "there is no option `speed`");
    for (name, values, _) in Dialect::OPTIONS {
        values.split('|').try_for_each(|value| Dialect::default().set(name, value).map(drop))?;
    }
    let pragma = |text: &str| if text == "once" { Ok(()) } else { Err(format!("what is `{text}`?")) };
    let builder = Engine::builder().dialect(dialect).pragma(pragma).arguments(["-x", "y"]);
    let engine = builder.without(LibraryPart::Print).without(LibraryPart::Clock).build()?;
    let script = "\n#pragma once\n#if EDITOR\ns = 1 / 2 + join(getCommandLineArgs(), ',') + datetime().year\n#endif\n";
    assert_eq!(run(&engine, script)?, "0.5-x,y1970");
    assert_fails(engine.load("#pragma twice"), "script:1:1: error: what is `twice`?");
    assert_fails(run(&engine, "print('x')"), "`print`");
    Ok(())
}

#[test]
fn a_snippet_is_an_expression_or_statements() -> Result<()> {
    let output = Output::default();
    let engine = Engine::builder().output(output.clone()).build()?;
    assert_eq!(engine.eval::<f64>("1 + 2 // three")?, 3.0);
    assert_eq!(engine.eval::<Vec<String>>("'a b'.split(' ')")?, ["a", "b"]);
    engine.eval::<()>("for (int i = 0; i < 3; i++) print('' + i);")?;
    assert_eq!(output.take(), "012");
    assert_fails(engine.eval::<i32>("'text'"), "eval:1:");
    assert_fails(engine.eval::<i32>("array<int>()[0]"), "eval:1:");
    Ok(())
}

#[test]
fn a_discarded_module_lets_go_and_refuses_its_handles() {
    on_each_backend(|builder| {
        let output = Output::default();
        let engine = builder.output(output.clone()).build()?;
        let module = engine.load(
            "class Noisy { int id() { return 1; } ~Noisy() { print('end '); } } Noisy global; int one() { return 1; }",
        )?;
        let (class, one) = (module.class("Noisy")?, module.function::<(), i32>("one")?);
        let (object, id) = (class.create()?, class.method::<(), i32>("id")?);
        let user = engine.load("import int one() from 'noisy'; int f() { return one(); }")?;
        user.imports()?[0].bind(&module)?;
        let f = user.function::<(), i32>("f")?;
        assert_eq!(f.call(())?, 1);

        module.discard()?;
        assert_eq!(output.take(), "end ");
        for outcome in [one.call(()), id.call(&object, ()), class.create().map(|_| 0), module.reset().map(|()| 0)] {
            assert!(matches!(outcome, Err(Error::ModuleGone)));
        }
        assert_eq!(exception(f.call(())), "Unbound function called");
        drop(object);
        assert_eq!(output.take(), "end ");
        Ok(())
    });
}

#[test]
fn a_snippet_sees_its_module() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.declare("shared enum Side { Left, Right } shared int one() { return 1; }")?;
        engine.bind(|b| _ = b.funcdef::<(), i32>("Count"))?;
        let module = engine.load(
            "int lives = 3; const int MOST = 9; enum Mood { Calm = 4 }
             namespace World { string name = 'Ur'; }
             class Door { private int key; int width = 2; int area(int height = MOST) { return width * height; } }
             Door door;
             int eval(int n = 5) { return n + lives; }",
        )?;
        assert_eq!(module.eval::<i32>("eval() + Calm + door.area() + Door().width + Right + one()")?, 34);
        module.eval::<()>("lives = MOST; World::name += 'uk'; array<Door> doors(2); door = doors[1]")?;
        assert_eq!((module.get::<i32>("lives")?, module.get::<String>("World::name")?), (9, "Uruk".into()));
        assert_fails(module.eval::<i32>("door.key"), "private");
        assert_fails(engine.eval::<i32>("lives"), "lives");

        let later = module.eval::<ophan::Callback<(), i32>>("function() { return eval(1); }")?;
        let never_called = module.eval::<ophan::Callback<(), i32>>("function() { return eval(2); }")?;
        assert_eq!(later.call(())?, 10);
        module.discard()?;
        assert_fails(module.eval::<i32>("lives"), "discarded");
        for callback in [later, never_called] {
            let outcome = callback.call(());
            assert!(matches!(outcome, Ok(1 | 2) | Err(ophan::Error::Exception(_))), "{outcome:?}");
        }
        Ok(())
    });
}

#[test]
fn funcdefs_can_share_a_signature() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.funcdef::<(i32,), i32>("Damage");
            b.funcdef::<(i32,), i32>("Healing");
            b.function("apply", |rule: ophan::Callback<(i32,), i32>| rule.call((4,)));
        })?;
        let script = "Damage@ d = function(n) { return -n; }; Healing@ h = function(n) { return 2 * n; };
                      s += apply(d); s += apply(h); s += apply(function(n) { return n; })";
        assert_eq!(crate::run(&engine, script)?, "-484");
        Ok(())
    });
}
