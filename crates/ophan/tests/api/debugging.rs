//! What a debugger is told, and what it can read and change.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::debug::{Debugger, Frame, Variable};
use ophan::{Engine, Exception, HostType, Result};

use crate::{Output, assert_fails};

type Log = Rc<RefCell<Vec<String>>>;

/// Logs each exception, and whatever its function makes of each line.
struct Watcher<F>(F, Log);

impl<F: Fn(&Frame) -> Option<String>> Debugger for Watcher<F> {
    fn reached(&self, frame: &Frame) {
        let entry = self.0(frame);
        self.1.borrow_mut().extend(entry);
    }

    fn raised(&self, frame: &Frame, exception: &Exception, is_caught: bool) {
        self.1.borrow_mut().push(format!("{exception} at {} {is_caught} {:?}", frame.position().line, frame.locals()));
    }
}

struct Lamp {
    watts: i32,
}
impl HostType for Lamp {}

/// Runs `main`, and gives the log followed by the output.
fn watch(script: &str, at_line: impl Fn(&Frame) -> Option<String> + 'static) -> Result<Vec<String>> {
    let (log, output) = (Log::default(), Output::default());
    let engine = Engine::builder().debugger(Watcher(at_line, log.clone())).output(output.clone()).build()?;
    engine.bind(|b| {
        let mut lamp = b.reference_type::<Lamp>("Lamp");
        lamp.constructor(|| Lamp { watts: 40 });
        lamp.field("watts", |lamp| &mut lamp.watts);
    })?;
    let _ = engine.load(script)?.run("main", |_| {});
    Ok(log.take().into_iter().chain(output.take().lines().map(String::from)).collect())
}

fn on_line(line: u32, look: impl Fn(&Frame) -> String) -> impl Fn(&Frame) -> Option<String> {
    move |frame| (frame.position().line == line).then(|| look(frame))
}

fn named(variables: Vec<Variable>, name: &str) -> Variable {
    variables.into_iter().find(|variable| variable.name() == name).expect(name)
}

#[test]
fn a_line_is_reached_once_for_each_time_that_it_runs() -> Result<()> {
    let script = "void main() {
        int a = 1, b = 2;
        for (int i = 0; i < 2; i++)
            a += b;
        do {
            a--;
        } while (a > 3);
        while (a < 5) a++;
    }";
    assert_eq!(watch(script, |frame| Some(frame.position().line.to_string()))?.join(" "), "2 3 4 3 4 3 6 7 6 7 8 8 8");
    Ok(())
}

#[test]
fn variables_are_those_in_scope() -> Result<()> {
    let script = "enum Mood { Calm, Cross } class Imp { private Mood mood = Cross; Imp@ next;
        void f(const string &in name, float &out speed) { { int gone = 1; } int a = 1; { double a = 2.5; Vector3 v(1, 2, 3);
            speed = 1;
        } } }
        namespace World { array<int> cells = {1, 2}; } dictionary d = {{'k', 7}}; any box(true); grid<int> g(1, 2, 9);
        void main() { Imp imp; @imp.next = imp; float s; imp.f('x\\n', s); @imp.next = null; }";
    let seen = watch(script, on_line(3, |frame| format!("{:?}\n{:?}", frame.locals(), frame.globals())))?;
    let (locals, globals) = seen[0].split_once('\n').unwrap();
    assert!(locals.starts_with("[this = Imp {mood = Cross, next = Imp {mood = Cross, "), "{locals}");
    assert!(locals.ends_with(r#"name = "x\n", speed = 0.0, a = 2.5, v = Vector3(1.0, 2.0, 3.0)]"#), "{locals}");
    assert_eq!(globals, r#"[World::cells = {1, 2}, d = {"k": 7}, box = true, g = {[0, 0] = 9, [0, 1] = 9}]"#);
    Ok(())
}

#[test]
fn variables_and_their_parts_can_be_set_in_any_frame() -> Result<()> {
    let script = "class Base {} class Imp : Base { private Vector3 at; float y() { return at.y; } }
        void inner() {
            int unused; }
        void main() { int n = 1; const int k = 1; Base@ b = Imp(); Base@ gone = Base(); array<string> s = {'a'}; dictionary d = {{'k', 1}}; Lamp lamp;
            inner();
            println(n + ' ' + cast<Imp>(b).y() + ' ' + (gone is null) + s[0] + int(d['k']) + ' ' + lamp.watts); }";
    let set = |inner: &Frame| {
        let main = inner.at_depth(0).unwrap();
        let local = |name| named(main.locals(), name);
        let part = |whole: Variable, name| named(whole.parts(0..9), name);
        let changes = [
            (local("n"), "n + 41"),
            (part(part(local("b"), "at"), "y"), "2.5f"),
            (local("gone"), "null"),
            (part(local("s"), "[0]"), "'z'"),
            (part(local("d"), "[\"k\"]"), "8"),
            (part(local("lamp"), "watts"), "60"),
        ];
        assert_fails(local("k").assign("2"), "const");
        assert_fails(local("n").assign("'text'"), "string");
        changes.map(|(mut variable, value)| variable.assign(value).map(|()| variable.to_string()).unwrap()).join(" ")
    };
    assert_eq!(watch(script, on_line(3, set))?, ["42 2.5 null \"z\" 8 60", "42 2.5 truez8 60"]);
    Ok(())
}

#[test]
fn evaluating_sees_the_scope_and_cannot_hang() -> Result<()> {
    let script = "typedef double real; namespace A { int one = 1; } using namespace A;
        namespace B { int two = 2; class C { private int three = 3; void f(int four) {
            four++; } } }
        void main() { B::C().f(4); println('done'); }";
    let evaluate = |frame: &Frame| {
        assert_fails(frame.evaluate("while (true) {}"), "budget");
        assert_fails(frame.evaluate("five"), "`five`");
        assert_fails(frame.evaluate("1 +"), "the end of the input");
        assert_fails(frame.evaluate("} {"), "closes nothing");
        assert_eq!(frame.evaluate("if (four > 0) return; four").unwrap().type_name(), "void");
        frame.evaluate("f(0); real(one + two + three + four)").unwrap().to_string()
    };
    assert_eq!(watch(script, on_line(3, evaluate))?, ["10.0", "done"]);
    Ok(())
}

#[test]
fn an_exception_is_seen_before_anything_is_unwound() -> Result<()> {
    let script = "int divide(int by) { int top = 6;
        return top / by; }
        void main() { try { divide(0); } catch {}
        array<int> none; none[2] = 1; }";
    let expected = ["Divide by zero at 2 true [by = 0, top = 6]", "Index out of bounds at 4 false [none = {}]"];
    assert_eq!(watch(script, |_| None)?, expected);
    Ok(())
}

#[test]
fn coroutines_are_threads() -> Result<()> {
    let script = "void worker(dictionary@ args) { int step = 7; yield();
            step++; }
        void main() { createCoRoutine(worker, null); yield();
            yield(); yield();
            int last; }";
    let list = |frame: &Frame| {
        let threads = frame.threads().into_iter().map(|top| format!("{} {:?}", top.function(), top.locals()));
        (frame.position().line > 3).then(|| format!("{}: {}", frame.thread(), threads.collect::<Vec<_>>().join(", ")))
    };
    assert_eq!(watch(script, list)?, ["1: main [], worker [args = null, step = 7]", "1: main []"]);
    Ok(())
}

#[test]
fn a_destructor_sees_no_dead_variable_and_a_kept_frame_has_none() -> Result<()> {
    let script = "class Loud { ~Loud() {
            println('gone'); } }
        void main() { int outer = 1; { Loud loud; string inner = 'x'; } println('after'); }";
    let kept = Rc::new(RefCell::new(None));
    let keep = kept.clone();
    let look = move |frame: &Frame| format!("{:?}", keep.borrow_mut().insert(frame.at_depth(0).unwrap()).locals());
    assert_eq!(watch(script, on_line(2, look))?, ["[outer = 1]", "gone", "after"]);
    let frame = kept.take().unwrap();
    assert!(!frame.is_live() && frame.locals().is_empty() && frame.evaluate("outer").is_err());
    Ok(())
}

#[test]
fn a_waiting_task_goes_on_after_a_reload_with_its_variables() -> Result<()> {
    let script = |field: &str| {
        format!(
            "enum Gait {{ Walk, Run }} class Prize {{ {field} int worth = 7; }} funcdef int Count();
            class Hero {{ {field} int one() {{ return 1; }} int go() {{ Prize own; Prize@ none; array<Prize@> all = {{own}};
                Gait gait = Run; Count@ count = Count(this.one); yield();
                return all[0].worth + gait + count(); }} }}"
        )
    };
    let (log, look) = (Log::default(), |frame: &Frame| format!("{:?}", frame.evaluate("own.worth *= gait + 9; own")));
    let engine = Engine::builder().debugger(Watcher(on_line(4, look), log.clone())).build()?;
    let mut module = engine.load(script(""))?;
    let hero = module.class("Hero")?;
    let mut task = hero.method::<(), i32>("go")?.start(&hero.create()?, ())?;
    assert!(task.resume()?.is_pending());
    assert!(module.reload(script("double extra = 0.5;"))?.losses().is_empty());
    assert_eq!(task.resume()?, std::task::Poll::Ready(72));
    assert!(log.take()[0].ends_with("Prize {extra = 0.5, worth = 70})"));
    Ok(())
}
