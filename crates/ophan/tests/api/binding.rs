//! Scripts call Rust.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan::erased::{self, AnyIn, AnyOut, HandleTo, Host, Made, Parameter, Variadic};
use ophan::{Call, Callback, Handle, HostType, Order, Result, ScriptString, State, Vector3, enum_type, plain_type};

use crate::{exception, on_each_backend, run};

#[derive(Clone, Default)]
struct Bag {
    coins: i32,
    label: String,
}

impl HostType for Bag {}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Left = -1,
    Right = 4,
}

enum_type!(Side { Left, Right });

#[derive(Clone, Copy)]
struct Hit {
    is_solid: bool,
    point: Vector3,
    layer: i8,
    side: Side,
}

plain_type!(Hit { is_solid: bool, point: Vector3, layer: i8, side: Side });

#[test]
fn every_number_crosses_both_ways() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.function(
                "all",
                |a: i8, b: i16, c: i32, d: i64, e: u8, f: u16, g: u32, h: u64, i: f32, j: f64, k: bool| {
                    format!("{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k}")
                },
            );
            b.function("negate", |x: i8| -x);
        })?;
        let text = run(&engine, "s = all(-1, -2, -3, -4, 255, 65535, uint(-1), 8, 0.5f, 0.25, true) + negate(5)")?;
        assert_eq!(text, "-1 -2 -3 -4 255 65535 4294967295 8 0.5 0.25 true-5");
        Ok(())
    });
}

#[test]
fn names_defaults_overloads_and_namespaces() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.namespace("Game", |b| {
                b.function("greet", |name: &str, times: u32| name.repeat(times as usize))
                    .params(["name", "times = LIVES"]);
                b.function("greet", |_: f64| "number");
                b.constant("LIVES", 3u32);
                b.namespace("Save", |b| _ = b.variable("slot", String::from("a")));
            });
        })?;
        let calls = "s = Game::greet(times: 2, name: 'x') + Game::greet('y', Game::LIVES) + Game::greet(1.0)";
        assert_eq!(run(&engine, calls)?, "xxyyynumber");
        assert_eq!(run(&engine, "switch (3) { case Game::LIVES: Game::Save::slot += 'b'; }")?, "");
        assert_eq!(run(&engine, "s = Game::Save::slot")?, "ab");
        Ok(())
    });
}

#[test]
fn outputs_are_written_only_on_success() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.function("find", |fails: bool, name: &mut String, at: &mut Vector3| {
                (*name, at.y) = ("door".into(), 2.0);
                if fails { Err("not found") } else { Ok(true) }
            });
        })?;
        assert_eq!(run(&engine, "Vector3 v; find(false, s, v); s += v.y")?, "door2");
        let before = engine.memory_used();
        assert_eq!(
            run(&engine, "Vector3 v; try { find(true, s, v); } catch { s += getExceptionInfo(); }")?,
            "not found"
        );
        assert_eq!(engine.memory_used(), before);
        Ok(())
    });
}

#[test]
fn a_panic_is_an_exception_and_the_engine_goes_on() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.function("half", |x: i32| if x % 2 == 0 { x / 2 } else { panic!("{x} is odd") });
            b.extend::<ScriptString>().method("spoil", |_: &mut ScriptString| -> bool { panic!("spoilt") });
        })?;
        assert_eq!(exception(run(&engine, "half(3)")), "A host function panicked: 3 is odd");
        assert_eq!(run(&engine, "s = half(4); try { s.spoil(); } catch { s += '!'; }")?, "2!");
        Ok(())
    });
}

#[test]
fn plain_types_and_enums_may_be_bound_after_their_use() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.function("cast_ray", |side: Side| Hit { is_solid: true, point: [1.0, 2.0, 3.0].into(), layer: -7, side });
            b.plain::<Hit>("Hit").method("flip", |hit: &mut Hit| hit.side = Side::Right);
            b.enumeration::<Side>("Side");
            b.function("pick", |side: &mut Side, all: &mut Vec<Side>| all.push(std::mem::replace(side, Side::Right)));
        })?;
        let script = "array<Hit> hits = {cast_ray(Left)}; s = '' + hits[0].side; hits[0].flip();
            dictionary d = {{'k', hits[0]}}; Hit hit = Hit(d['k']);
            s += ' ' + hit.side + hit.layer + hit.is_solid + hit.point.z";
        assert_eq!(run(&engine, script)?, "-1 4-7true3");
        assert_eq!(run(&engine, "Side side; array<Side>@ all; pick(side, all); s = side + ' ' + all[0]")?, "4 -1");
        assert_eq!(exception(run(&engine, "cast_ray(Side(9))")), "Invalid value of type 'Side'");
        Ok(())
    });
}

#[test]
fn steps_run_in_their_order_and_then_as_they_were_added() -> Result<()> {
    let log = Rc::new(RefCell::new(String::new()));
    ophan::Engine::new().bind(|b| {
        for (order, name) in [(Order::LATE, 'd'), (Order::NORMAL, 'b'), (Order::EARLY, 'a'), (Order(0), 'c')] {
            let log = log.clone();
            b.at(order, move |_| log.borrow_mut().push(name));
        }
    })?;
    assert_eq!(log.take(), "abcd");
    Ok(())
}

#[test]
fn a_host_changes_a_value_through_its_handle_unless_that_is_borrowed() -> Result<()> {
    let engine = ophan::Engine::new();
    engine.bind(|b| _ = b.reference_type::<Bag>("Bag"))?;
    let bag = engine.create(Bag::default())?;
    bag.with_mut(|bag| bag.coins = 3)?;
    assert!(bag.with(|_| bag.with_mut(|bag| bag.coins = 4))?.is_err());
    assert_eq!(bag.with(|bag| bag.coins)?, 3);
    Ok(())
}

#[test]
fn a_reference_type_is_shared_and_borrowed_safely() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.funcdef::<(), ()>("Action");
            b.function("coins", |bag: Option<&Bag>| bag.map_or(-1, |bag| bag.coins));
            let mut bag = b.reference_type::<Bag>("Bag");
            bag.constructor(Bag::default);
            bag.field("coins", |bag| &mut bag.coins).field("label", |bag| &mut bag.label);
            bag.method("merge", |bag: &mut Bag, other: &mut Bag| bag.coins += std::mem::take(&mut other.coins));
            bag.method("during", |_: &mut Bag, action: Callback<()>| action.call(()));
        })?;
        let script = "Bag a, b; Bag@ same = a; same.coins = 2; b.coins += 3; a.merge(b); a.label = 'x';
            s = coins(a) + same.label + b.coins + coins(null)";
        assert_eq!(run(&engine, script)?, "5x0-1");
        assert_eq!(exception(run(&engine, "Bag a; a.merge(a)")), "The 'Bag' is already in use");
        let module = engine.load("Bag a; void main() { a.during(function() { a.coins = 1; }); }")?;
        assert_eq!(exception(module.run("main", |_| {})), "The 'Bag' is already in use");
        assert!(!engine.check("void f(const Bag@ a, Bag@ b) { a.merge(b); }").is_empty());
        Ok(())
    });
}

#[test]
fn a_value_type_is_copied_and_can_be_extended_later() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            let mut bag = b.value_type::<Bag>("Bag");
            bag.copyable().field("coins", |bag| &mut bag.coins).constructor(Bag::default);
            b.function("fill", |bag: &mut Bag| bag.coins = 9);
        })?;
        engine.bind(|b| {
            _ = b.extend::<Host<Bag>>().method("opAdd", |a: &Bag, more: i32| Bag { coins: a.coins + more, ..a.clone() })
        })?;
        let script = "Bag a; fill(a); Bag b = a; b = b; a.coins = 1; array<Bag> all = {a, b + 1};
            s = '' + all[0].coins + all[1].coins";
        assert_eq!(run(&engine, script)?, "110");
        assert!(!engine.check("Bag@ handle;").is_empty());
        Ok(())
    });
}

#[test]
fn a_host_keeps_handles_and_callbacks() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let kept = Rc::new(RefCell::new(Vec::new()));
        let list = kept.clone();
        engine.bind(|b| {
            b.reference_type::<Bag>("Bag").field("coins", |bag| &mut bag.coins).constructor(Bag::default);
            b.funcdef::<(&Handle<Bag>, &str), i32>("Listener");
            type Listener = Callback<(&'static Handle<Bag>, &'static str), i32>;
            b.function("listen", move |listener: Listener| list.borrow_mut().push(listener));
        })?;
        let script = "class Till { int total; int add(Bag@ bag, const string &in) { total += bag.coins; bag.coins += 1; return total; } }
            void main() { listen(Listener(Till().add)); listen(function(bag, text) { return text.length(); }); }";
        engine.load(script)?.run("main", |_| {})?;
        let bag = engine.create(Bag { coins: 5, ..Bag::default() })?;
        let call = |index: usize| kept.borrow()[index].call((&bag, "four"));
        assert_eq!([call(0)?, call(0)?, call(1)?, bag.with(|bag| bag.coins)?], [5, 11, 4, 7]);
        Ok(())
    });
}

#[test]
fn erased_parameters_and_template_functions() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            let describe = |AnyIn(value): AnyIn| {
                format!(
                    "{}={}",
                    value.type_info().name(),
                    String::from_utf8_lossy(&erased::text(value).unwrap_or_default())
                )
            };
            b.function("describe", move |all: Variadic<AnyIn>| all.0.into_iter().map(describe).collect::<Vec<_>>());
            b.function("sum", |all: Variadic<i32>| all.0.iter().sum::<i32>());
            b.function("seven", |mut out: AnyOut| -> Result<(), ophan::Exception> {
                out.set(erased::make(out.type_info(), 7i32)?.view())
            });
            let make = |call: &Call| call.type_argument(0).construct().map(Made::<HandleTo<Parameter<0>>>::new);
            b.function("make", make).template(["T"]);
        })?;
        let script = "class Door { int id = 3; }
            string test() { int n; seven(n); return join(describe(n, 0.5f, 'x'), ' ') + sum(1, 2, 3) + make<Door>().id; }";
        let text = engine.load(script)?.function::<(), String>("test")?.call(())?;
        assert_eq!(text.replace("const ", ""), "int=7 float=0.5 string=x63");
        assert!(exception(run(&engine, "seven(s)")).contains("does not fit"));
        Ok(())
    });
}

#[test]
fn lent_state_is_there_only_while_it_is_lent_and_free() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.funcdef::<(), ()>("Action");
            b.function("score", |mut total: State<i32>, points: i32| *total += points);
            b.function("hold", |_: State<i32>, action: Callback<()>| action.call(()));
        })?;
        let mut total = 1;
        engine.lend(&mut total, || engine.lend(&mut "other", || run(&engine, "score(2); score(3)")))?;
        let nested = engine.lend(&mut total, || run(&engine, "hold(function() { score(1); })"));
        assert_eq!(exception(nested), "The host's 'i32' is already in use");
        assert_eq!(exception(run(&engine, "score(1)")), "The host's 'i32' is not available now");
        assert_eq!(total, 6);
        Ok(())
    });
}

#[test]
fn dropping_the_engine_drops_its_closures_and_objects() {
    struct Token(#[allow(dead_code, reason = "it is only held")] Rc<Cell<()>>);
    impl HostType for Token {}

    on_each_backend(|builder| {
        let (engine, token) = (builder.build()?, Rc::new(Cell::new(())));
        let captured = token.clone();
        engine.bind(|b| _ = b.reference_type::<Token>("Token").constructor(move || Token(captured.clone())))?;
        let script = "class Ring { Token token; Ring@ next; dictionary d; }
            Ring ring; void main() { @ring.next = ring; ring.d.set('k', @ring); Ring lost; @lost.next = lost; }";
        let module = engine.load(script)?;
        module.run("main", |_| {})?;
        let _object = module.class("Ring")?.create()?;
        drop(engine);
        assert_eq!(Rc::strong_count(&token), 1);
        Ok(())
    });
}
