//! What a reload keeps, and what it reports.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::erased::{AnyIn, Trace, Tracer, Value};
use ophan::{Callback, Engine, Error, ReloadHost, Result, ScriptObject, Source};

use super::{after_reload, assert_frees_all};
use crate::{Output, assert_fails, on_each_backend};

#[test]
fn fields_and_globals_are_kept_by_name_and_type() {
    after_reload(
        "class Hero { int gold; string name; int8 level; Vector3 at; float gone; int mood; } Hero hero; int turn; int old;",
        "hero.gold = 42; hero.name = 'Ann'; hero.level = -3; hero.at.y = 2; hero.mood = 1; turn = 7;",
        "class Hero { string mood = 'calm'; Vector3 at; int64 level; array<int> bag = {1}; string name; double gold; }
         string greeting = 'turn ' + turn; float turn; Hero hero;",
        &[
            "hero.gold == 42 && hero.name == 'Ann' && hero.level == -3 && hero.at.y == 2",
            "hero.mood == 'calm' && hero.bag[0] == 1",
            "greeting == 'turn 7'",
        ],
        &["Hero::gone", "Hero::mood", "old"],
    );
}

#[test]
fn an_edited_initialiser_wins_and_a_reformatted_one_does_not() {
    after_reload(
        "const int BASE = 1; const string TAG = 'v' + BASE; int a = 1; int b = 1 + 1; int score = 0; string s = 'x';
         class C { float speed = 5; int gold = max(0, 1); } C c; int max(int x, int y) { return y; }",
        "b = 9; score = 7; c.speed = 0; c.gold = 42;",
        "const int BASE = 2; const string TAG = 'v' + BASE; int a = 2; int b = 1+1; int score = 1; string s = 'y';
         class C { float speed = 8; int gold = max(0, /* at least */ 1); } C c; int max(int x, int y) { return y; }",
        &["TAG == 'v2' && a == 2 && b == 9 && score == 7 && s == 'y'", "c.speed == 8 && c.gold == 42"],
        &[],
    );
}

#[test]
fn a_new_field_takes_its_constructors_value_and_nothing_else_runs_again() {
    after_reload(
        "int made; int id = ++made; class C { int hp; C(int n) { hp = n; made++; } } C c(3);",
        "",
        "int made; int id = ++made; class D { int n = 4; }
         class C { int hp; int mana; int copy; D d; D@ e; C(int n) { hp = n; mana = hp * 2; copy = n; @e = d; made++; } } C c(3);",
        &["made == 2 && id == 1", "c.hp == 3 && c.mana == 6 && c.copy == 0 && c.d.n == 4 && c.e is c.d"],
        &[],
    );
}

#[test]
fn identity_survives_in_every_container() {
    let rest = "funcdef int Get(); Node@ a; array<array<Node@>> rows; dictionary table; any box; ref handle;
                weakref<Node> weak; grid<Node@> cells(1, 1); Get@ method; Get@ lambda; array<Node> owned(1);";
    after_reload(
        &format!("class Node {{ Node@ next; int n; int get() {{ return n; }} }} {rest}
                  void bind() {{ @lambda = function() {{ return 1; }}; }}"),
        "@a = Node(); @a.next = Node(); @a.next.next = a; a.n = 5; rows.insertLast({a}); @table['a'] = a; table['list'] = rows[0];
         box.store(@a); @handle = a; @weak = a; @cells[0, 0] = a; @method = Get(a.get); owned[0].n = 6; bind();",
        &format!("class Node {{ int extra = 2; int n; Node@ next; int get() {{ return n * extra; }} }} {rest}
                  void bind() {{ @lambda = function() {{ return 3; }}; }} Node@ boxed() {{ Node@ n; box.retrieve(@n); return n; }}"),
        &[
            "a.next.next is a && a.next !is a && rows[0][0] is a && owned[0].get() == 12",
            "cast<Node>(table['a']) is a && cast<array<Node@>>(table['list'])[0] is a",
            "boxed() is a && cast<Node>(handle) is a && weak.get() is a && cells[0, 0] is a",
            "method() == 10 && lambda() == 3",
        ],
        &[],
    );
}

#[test]
fn a_base_class_can_change() {
    after_reload(
        "interface I {} class A { int x; } class B : A, I { int y; } B b; A@ base; I@ face; array<A@> all;",
        "b.x = 1; b.y = 2; @base = b; @face = b; all.insertLast(b); all.insertLast(A());",
        "interface I {} class A { int x; } class Z { int y; int z = 3; } class B : Z, I { int x; } B b; A@ base; I@ face; array<A@> all;",
        &["b.x == 1 && b.y == 2 && b.z == 3 && face is b", "base is null && all[0] is null && all[1] !is null"],
        &["array<A@>", "base"],
    );
}

#[test]
fn enum_values_are_kept_by_name() {
    let rest = "Mood kept = Calm; Mood gone = Calm; array<Mood> list; dictionary table; Can flags;";
    after_reload(
        &format!("enum Mood {{ Calm, Angry, Sad }} enum Can {{ Fly = 1, Swim = 2 }} {rest}"),
        "kept = Angry; gone = Sad; list = {Angry, Calm}; table = {{'m', kept}}; flags = Can(Fly | Swim);",
        &format!("enum Mood {{ Glad, Angry = 7, Calm }} enum Can {{ Dig = 1, Fly = 2, Swim = 4 }} {rest}"),
        &["kept == Angry && gone == Calm && list[0] == Angry && list[1] == Calm", "int(table['m']) == 7 && flags == 6"],
        &["gone"],
    );
}

#[test]
fn an_array_of_numbers_is_widened_once() {
    after_reload(
        "array<int> a; array<int>@ b; array<float> narrowed;",
        "a = {1, -2}; @b = a; narrowed = {1.5f};",
        "array<double> a; array<double>@ b; array<int> narrowed;",
        &["a[1] == -2 && b is a && narrowed.isEmpty()"],
        &["narrowed"],
    );
}

#[test]
fn what_has_no_successor_is_reported_by_name() {
    after_reload(
        "funcdef void F(); class Gone {} void f() {} F@ call; dictionary table;",
        "@call = f; @table['x'] = Gone();",
        "funcdef void F(); void f(int n) {} F@ call; dictionary table;",
        &["call is null && !bool(table['x'])"],
        &["Gone", "call", "dictionary", "f"],
    );
}

#[test]
fn a_destructor_runs_once_when_its_object_really_ends() -> Result<()> {
    let output = Output::default();
    let engine = Engine::builder().output(output.clone()).build()?;
    let class = |name: &str, says: &str| format!("class {name} {{ ~{name}() {{ print('{says} '); }} }}");
    let mut module = engine.load(class("A", "old") + &class("B", "removed") + "A kept; A dropped; B b;")?;
    module.reload(class("A", "new") + "A kept;")?;
    engine.flush_output().unwrap();
    assert_eq!(output.take(), "removed new ");
    assert_frees_all(&engine, &module)?;
    engine.flush_output().unwrap();
    assert_eq!(output.take(), "new ");
    Ok(())
}

#[test]
fn on_reload_finishes_the_job() -> Result<()> {
    let engine = Engine::new();
    let mut module = engine.load("class C { int hp = 5; } C a; C b; string trail;")?;
    let reloaded = module.reload(
        "class C { int hp = 5; int most; void OnReload() { most = hp * 2; trail += 'c'; if (this is b) throw('no'); } }
         C a; C b; string trail; void OnReload() { trail += 'm'; }",
    )?;
    assert!(module.eval::<bool>("a.most == 10 && b.most == 10 && trail == 'mcc'")?);
    assert_eq!(reloaded.exceptions().iter().map(|it| it.message()).collect::<Vec<_>>(), ["no"]);
    Ok(())
}

#[test]
fn the_hosts_objects_follow_and_its_lookups_give_errors() {
    struct Kept(Rc<RefCell<Vec<Value>>>);
    impl ReloadHost for Kept {
        fn trace(&mut self, tracer: &mut Tracer<'_>) {
            self.0.borrow_mut().iter_mut().for_each(|value| value.trace(tracer));
        }
    }
    on_each_backend(|builder| {
        let (engine, kept) = (builder.build()?, Rc::new(RefCell::new(Vec::new())));
        let values = kept.clone();
        engine.bind(|b| {
            b.funcdef::<(), i32>("Get");
            b.function("keep", move |value: AnyIn| values.borrow_mut().push(value.0.to_value()));
        })?;
        let script = |fields: &str| {
            format!(
                "class C {{ {fields} int get() {{ return n + speed; }} }} Get@ bind(C@ c) {{ keep(@c); return Get(c.get); }}"
            )
        };
        let old = engine.load(script("int n; int speed = 1; int other = 1;") + "class Gone {}")?;
        let (class, bind) = (old.class("C")?, old.function::<(&ScriptObject,), Callback<(), i32>>("bind")?);
        let (object, gone, get) = (class.create()?, old.class("Gone")?.create()?, class.method::<(), i32>("get")?);
        object.set("n", 40)?;
        let callback = bind.call((&object,))?;

        let new = script("string name; int other = 2; int speed = 2; int n;");
        let mut reload = engine.reload(std::slice::from_ref(&old), |_| Ok(Source::from(&new)))?;
        reload.adopt(&object, ["speed".to_owned()]);
        reload.apply_with(&mut Kept(kept.clone()))?;
        assert_eq!((callback.call(())?, object.get::<i32>("other")?), (41, 2));
        assert_eq!(ophan::erased::read::<ScriptObject>(kept.borrow()[0].view())?, object);
        assert_eq!(object.class()?.method::<(), i32>("get")?.call(&object, ())?, 41);
        let stale = [
            get.call(&object, ()).err(),
            bind.call((&object,)).err(),
            class.create().err(),
            gone.class().err(),
            old.classes().err(),
        ];
        assert!(stale.iter().all(|error| matches!(error, Some(Error::ModuleGone))), "{stale:?}");
        Ok(())
    });
}

#[test]
fn a_reload_can_start_afresh() -> Result<()> {
    let engine = Engine::new();
    let old = engine.load("int n = 1; class C {}")?;
    let object = old.class("C")?.create()?;
    old.set("n", 5)?;
    let mut reload = engine.reload(&[old], |_| Ok("int n = 1; class C {}".into()))?;
    reload.forget_state();
    assert_eq!(reload.apply()?.modules()[0].get::<i32>("n")?, 1);
    assert_fails(object.class(), "discarded");
    Ok(())
}

#[test]
fn a_constant_follows_the_functions_that_compute_it() {
    let script = |base: u32| {
        format!(
            "const int BASE = {base}; int calls; int base() {{ return BASE; }} int twice() {{ return 2 * base(); }}
             int count(int n) {{ return n == 0 ? ++calls : count(n - 1); }}
             const int DOUBLE = twice(); const string LABEL = label(); const int FIRST = count(2);
             string label() {{ return 'x' + DOUBLE; }}
             interface I {{ int v(); }} class C : I {{ int v() {{ return {base}; }} }}
             int ask(I@ i) {{ return i.v(); }} const int ASKED = ask(C());"
        )
    };
    after_reload(
        &script(1),
        "",
        &script(2),
        &["DOUBLE == 4 && LABEL == 'x4' && ASKED == 2", "FIRST == 1 && calls == 1"],
        &[],
    );
}
