//! What a host can do wrong in safe Rust, none of which may do harm.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::erased::{Given, HandleTo, Host, Made, Parameter, Value, Variadic};
use ophan::{Call, Engine, Error, Handle, HostType, Itself, Module, Result};

use crate::{assert_fails, exception, on_each_backend, run};

struct Token;
impl HostType for Token {}

#[test]
fn an_error_can_leave_the_thread() {
    let error: Error = Engine::new().load("int").unwrap_err();
    let text = error.to_string();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!(std::thread::spawn(move || boxed.to_string()).join().unwrap(), text);
}

#[test]
fn copying_and_comparing_cannot_be_variadic() {
    let engine = Engine::new();
    let copy = engine.bind(|b| _ = b.reference_type::<Token>("Token").constructor(|_: Variadic<&Token>| Token));
    assert_fails(copy, "cannot be variadic");
    let assign = |_: &mut Token, _: Variadic<&Token>| Itself;
    assert_fails(
        engine.bind(|b| _ = b.reference_type::<Token>("Token").method("opAssign", assign)),
        "cannot be variadic",
    );
}

#[test]
fn a_constructor_that_gives_null_raises() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            let mut t = b.reference_type::<Token>("Token");
            t.constructor(|| None::<Handle<Token>>);
            t.constructor(|call: &Call, _: i32| Made::<HandleTo<Host<Token>>>::new(Value::zero(call.result_type())));
        })?;
        for script in
            ["Token t; array<Token@> kept = {t}", "Token t(1); array<Token@> kept = {t}", "array<Token> all(2)"]
        {
            assert_eq!(exception(run(&engine, script)), "Null pointer access", "{script}");
        }
        Ok(())
    });
}

#[test]
fn a_handle_to_a_template_argument_that_is_a_number_is_that_number() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let same = |value: Given<Parameter<0>>| Made::<HandleTo<Parameter<0>>>::new(value.0.to_value());
        engine.bind(|b| _ = b.function("same", same).template(["T"]))?;
        assert_eq!(run(&engine, "same<int>(8); s += same<int>(16)")?, "16");
        Ok(())
    });
}

#[test]
fn a_panic_in_a_templates_check_is_a_compile_error() -> Result<()> {
    let engine = Engine::new();
    engine.bind(|b| _ = b.reference_type::<Token>("Box").template(["T"], |_| panic!("no")))?;
    assert_fails(engine.load("shared int one() { return 1; } Box<int>@ box;"), "panicked");
    assert_eq!(engine.load("shared int one() { return 2; }")?.eval::<i32>("one()")?, 2);
    Ok(())
}

#[test]
fn a_running_script_survives_the_end_of_its_module_or_engine() {
    type Slot = Rc<RefCell<Option<(Engine, Module)>>>;
    let endings: [fn(&Slot) -> Result<()>; 3] = [
        |slot| slot.borrow().as_ref().unwrap().1.reset(),
        |slot| slot.borrow().as_ref().unwrap().1.discard(),
        |slot| slot.take().ok_or(Error::EngineGone).map(drop),
    ];
    for end in endings {
        on_each_backend(|builder| {
            let (engine, slot) = (builder.build()?, Slot::default());
            let inner = slot.clone();
            engine.bind(|b| _ = b.function("end", move || end(&inner)))?;
            let module = engine.load(
                "class Holder {
                     array<int> numbers = {7};
                     int first(const string &in text) { end(); array<string> churn(99, 'x' + 1); return numbers[0] + text.length(); }
                 }
                 Holder holder; string text = 'abc' + 1;
                 int main() { return holder.first(text); }",
            )?;
            let main = module.function::<(), i32>("main")?;
            slot.replace(Some((engine, module)));
            assert_eq!(main.call(())?, 11);
            slot.take();
            Ok(())
        });
    }
}
