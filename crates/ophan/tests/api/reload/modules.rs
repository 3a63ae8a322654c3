//! Reloading among modules that import from and share with each other.

use ophan::{Engine, Module, Result, Source};

use crate::{assert_fails, on_each_backend};

fn load(engine: &Engine, name: &str, text: &str, exporter: Option<&Module>) -> Result<Module> {
    let module = engine.compile(Source::text(name, text))?;
    module.imports()?.iter().zip(exporter).try_for_each(|(import, exporter)| import.bind(exporter))?;
    module.initialize().map(|()| module)
}

#[test]
fn imports_follow_in_both_directions() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut score = load(&engine, "score", "int n; int add() { return ++n; }", None)?;
        let mut user =
            load(&engine, "user", "import int add() from 'score'; int go() { return add(); }", Some(&score))?;
        assert_eq!(user.eval::<i32>("go()")?, 1);
        assert_fails(score.reload("int n;"), "has no function `int add()`, which `user` imports");
        assert_fails(score.reload("int n; int add() { return -1; } int bad = 1 / (n - 1);"), "Divide by zero");
        assert_eq!(user.eval::<i32>("go()")?, 2);
        score.reload("int n; int add() { return n += 10; } int get() { return n; }")?;
        assert_eq!(user.eval::<i32>("go()")?, 12);
        user.reload("import int get() from 'score'; int first = get();")?;
        assert_eq!(user.get::<i32>("first")?, 12);
        Ok(())
    });
}

#[test]
fn modules_that_share_a_class_are_swapped_together() {
    let shared = |fields: &str| format!("shared class Item {{ {fields} int n; int get() {{ return n; }} }}");
    let second =
        "external shared class Item; import Item@ item() from 'first'; class Sword : Item {} Item@ mine; Sword sword;";
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let text = |fields: &str| shared(fields) + "Item one; Item@ item() { return one; }";
        let mut first = load(&engine, "first", &text(""), None)?;
        let user = load(&engine, "second", second, Some(&first))?;
        user.eval::<()>("@mine = item(); mine.n = 4; sword.n = 5;")?;
        assert_fails(first.reload(text("int weight = 2;")), "`second` shares with");
        let source = |module: &Module| {
            Source::text(module.name(), if module.name() == "second" { second.into() } else { text("int weight = 2;") })
        };
        let reloaded = engine.reload(&[first], |module| Ok(source(module)))?.apply()?;
        assert!(
            reloaded.modules()[1].eval::<bool>("mine is item() && mine.get() == 4 && sword.n * sword.weight == 10")?
        );
        Ok(())
    });
}

#[test]
fn a_module_that_stays_holds_the_new_objects() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut api =
            engine.declare("shared interface Speaker { int say(); } shared class Base { int kept; int bonus = 5; }")?;
        let holder = load(
            &engine,
            "holder",
            "funcdef int Say(); Speaker@ one; array<Speaker@> all; Say@ say;
            void hold(Speaker@ s, Say@ f) { @one = s; all.insertLast(s); @say = f; }",
            None,
        )?;
        let script =
            |class: &str| format!("funcdef int Say(); import void hold(Speaker@, Say@) from 'holder'; {class}");
        let mut cat =
            load(&engine, "cat", &script("class Cat : Speaker { int n = 1; int say() { return n; } }"), Some(&holder))?;
        cat.eval::<()>("Cat c; c.n = 2; hold(c, Say(c.say));")?;
        cat.reload(script("class Cat : Base, Speaker { int n = 1; int say() { return n + bonus; } }"))?;
        assert!(holder.eval::<bool>("one is all[0] && one.say() == 7 && say() == 7")?);
        let reloaded = cat.reload(script("class Cat { int n = 1; int say() { return n; } }"))?;
        assert!(holder.eval::<bool>("one is null && all[0] is null && say() == 2")?);
        assert_eq!(super::lost(&reloaded), ["Base::bonus", "Base::kept", "array<Speaker@>", "one"]);
        assert_fails(api.reload("shared interface Speaker {}"), "declared to all modules");
        Ok(())
    });
}

#[test]
fn a_new_build_may_use_no_more_of_the_api_than_the_old() -> Result<()> {
    let engine = Engine::new();
    engine.bind(|b| _ = b.function("launch", || ()).group("rockets"))?;
    let mut module = engine.load(Source::from("void f() {}").groups([]))?;
    assert_fails(module.reload("void f() { launch(); }"), "rockets");
    Ok(())
}

#[test]
fn unedited_text_sees_the_bindings_that_have_come_since() -> Result<()> {
    let engine = Engine::new();
    engine.bind(|bind| _ = bind.function("pick", |_: f64| 1))?;
    let text = "int chosen() { return pick(5); }";
    let mut module = engine.load(text)?;
    engine.bind(|bind| _ = bind.function("pick", |_: i32| 2))?;
    module.reload(text)?;
    assert_eq!(module.eval::<i32>("chosen()")?, 2);
    Ok(())
}
