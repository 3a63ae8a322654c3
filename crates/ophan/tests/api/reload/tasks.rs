//! Tasks that wait while their module is reloaded.

use std::task::Poll;

use ophan::{Engine, Error, ScriptObject};

use super::{assert_frees_all, lost};
use crate::on_each_backend;

fn script(fields: &str, step: &str, pause: &str) -> String {
    format!(
        "string trail; funcdef void Step(Walker@); class Prize {{ {fields} int worth = 7; }}
         class Walker {{ {fields} int at; void step() {{ {step} }} void pause(const string &in why) {{ {pause} trail += why; }}
           int walk(Prize@ first) {{
             Prize own; Prize@ either = at > 9 ? first : own; array<Prize@> all = {{first}};
             Step@ go = function(w) {{ w.step(); }};
             try {{ for (int i = 0; i < 3; i++) {{ go(this); step(); pause('.'); }} }} catch {{}}
             return at + own.worth + either.worth + all[0].worth;
           }} }}"
    )
}

#[test]
fn a_task_goes_on_while_its_own_functions_are_unchanged() {
    for backend in [ophan::Backend::Auto, ophan::Backend::Vm, ophan::Backend::Jit] {
        let test = || {
            let engine = Engine::builder().backend(backend).build()?;
            let mut module = engine.load(script("", "at += 1;", "yield();"))?;
            let (walker, prize) = (module.class("Walker")?.create()?, module.class("Prize")?.create()?);
            let walk = module.class("Walker")?.method::<(&ScriptObject,), i32>("walk")?;
            let (mut task, mut unstarted) = (walk.start(&walker, (&prize,))?, walk.start(&walker, (&prize,))?);
            drop(prize);
            assert_eq!(task.resume()?, Poll::Pending);
            assert!(
                module.reload(script("string name = 'x'; double wide;", "at += 10;", "yield();"))?.losses().is_empty()
            );
            assert_eq!(task.resume()?, Poll::Pending);
            module.reload(format!("\n\n{}", script("double wide; string name = 'x';", "at += 100;", "yield( );")))?;
            assert_eq!((task.resume()?, task.resume()?), (Poll::Pending, Poll::Ready(222 + 21)));
            assert_eq!(module.get::<String>("trail")?, "...");
            assert_eq!((unstarted.resume()?, walker.get::<i32>("at")?), (Poll::Pending, 422));
            drop((task, unstarted, walker));
            assert_frees_all(&engine, &module)
        };
        test().unwrap_or_else(|error| panic!("on {backend:?}: {error}"));
    }
}

#[test]
fn a_task_is_stopped_with_a_notice_once_one_of_them_changes() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut module = engine.load(script("", "", "yield();"))?;
        let (walker, prize) = (module.class("Walker")?.create()?, module.class("Prize")?.create()?);
        let mut task = module.class("Walker")?.method::<(&ScriptObject,), i32>("walk")?.start(&walker, (&prize,))?;
        assert_eq!(task.resume()?, Poll::Pending);
        let reloaded = module.reload(script("", "", "yield(); at++;"))?;
        assert_eq!(lost(&reloaded), ["Walker::walk"]);
        assert!(reloaded.losses()[0].cause().ends_with("`Walker::pause` has changed"));
        assert!(task.is_stopped() && matches!(task.resume(), Err(Error::ModuleGone)));
        drop((walker, prize));
        assert_frees_all(&engine, &module)
    });
}

#[test]
fn a_task_whose_object_leaves_its_base_is_stopped() {
    let script = |base: &str| {
        format!(
            "class A {{ int n = 1; }} class B {base} {{}} A@ kept; int run() {{ A@ a = kept; @kept = null; yield(); return a.n; }}"
        )
    };
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut module = engine.load(script(": A"))?;
        module.eval::<()>("@kept = B()")?;
        let mut task = module.function::<(), i32>("run")?.start(())?;
        assert_eq!(task.resume()?, Poll::Pending);
        assert_eq!(lost(&module.reload(script(""))?), ["A::n", "run"]);
        assert_frees_all(&engine, &module)
    });
}

#[test]
fn a_task_that_is_cut_into_turns_survives_a_reload_after_each() {
    let script = |pad: usize| {
        let fields: String = (0..pad % 3).map(|index| format!("string pad{index};")).collect();
        format!("class Link {{ {fields} Link@ next; int n; }} int total; void add(Link@ link) {{ for (int i = 0; i < link.n; i++) total++; }}
                 int run() {{ Link@ list; for (int i = 1; i < 5; i++) {{ Link link; link.n = i; @link.next = list; @list = link; }}
                              for (; list !is null; @list = list.next) add(list); return total; }}")
    };
    on_each_backend(|builder| {
        let engine = builder.time_slicing(true).build()?;
        let mut module = engine.load(script(0))?;
        let mut task = module.function::<(), i32>("run")?.start(())?;
        for turn in 1.. {
            if let Poll::Ready(total) = task.resume_for(1)? {
                assert!(total == 10 && turn > 5, "{total} after {turn} turns");
                break;
            }
            module.reload(script(turn))?;
        }
        assert_frees_all(&engine, &module)
    });
}

#[test]
fn a_task_that_is_cut_in_a_loop_keeps_an_object_that_the_reload_lets_go_of() {
    let script = |first: i32| {
        format!(
            "class Box {{ int n; Box(int v) {{ n = v; }} }} Box@ box = Box({first});
                 int run() {{ Box@ own = box; int sum = 0; for (int i = 0; i < 10; i++) sum += own.n; return sum; }}"
        )
    };
    on_each_backend(|builder| {
        let engine = builder.time_slicing(true).build()?;
        let mut module = engine.load(script(1))?;
        let run = module.function::<(), i32>("run")?;
        // The task then runs the code that was made for this call.
        assert_eq!(run.call(())?, 10);
        let mut task = run.start(())?;
        assert_eq!(task.resume_for(3)?, Poll::Pending);
        module.reload(script(2))?;
        module.eval::<()>("Box a(50); Box b(50); Box c(50); @box = c;")?;
        assert_eq!(task.resume()?, Poll::Ready(10));
        assert_frees_all(&engine, &module)
    });
}

#[test]
fn a_reference_that_is_over_by_the_wait_does_not_stop_a_task() -> ophan::Result<()> {
    let text = "int even, odd;
        class Tally { int low, high; }
        void run() { Tally tally; for (int i = 0; i < 4; i++) {
            (i % 2 == 0 ? even : odd) += 1; (i < 2 ? tally.low : tally.high) += 1; yield();
        } }";
    let engine = Engine::new();
    let mut module = engine.load(text)?;
    let mut task = module.function::<(), ()>("run")?.start(())?;
    while task.resume()?.is_pending() {
        assert_eq!(lost(&module.reload(text)?), [""; 0]);
    }
    assert_eq!(module.eval::<i32>("even * 10 + odd")?, 22);
    Ok(())
}
