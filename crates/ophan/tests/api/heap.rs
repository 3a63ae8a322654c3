//! The collector, and the modes that check the heap.

use std::cell::Cell;
use std::rc::Rc;

use ophan::erased::{AnyIn, Trace, Tracer, Value};
use ophan::{Backend, Call, Engine, EngineBuilder, HostType, Module, Result, ScriptString};

use crate::{Output, on_each_backend, run};

/// A bound container that counts the items it is asked for.
struct Bag(Vec<Item>);

struct Item(Value, Rc<Cell<usize>>);

impl HostType for Bag {}

impl Trace for Bag {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit_all(&mut self.0);
    }
}

impl Trace for Item {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.1.update(|traced| traced + 1);
        self.0.trace(tracer);
    }
}

fn bind_bag(engine: &Engine, is_traced: bool) -> Result<Rc<Cell<usize>>> {
    let traced = Rc::<Cell<usize>>::default();
    let counter = traced.clone();
    engine.bind(|b| {
        let mut t = b.reference_type::<Bag>("Bag");
        t.constructor(|| Bag(Vec::new()));
        t.method("add", move |bag: &mut Bag, item: AnyIn| bag.0.push(Item(item.0.to_value(), counter.clone())));
        if is_traced {
            t.traced();
        }
    })?;
    Ok(traced)
}

#[test]
fn under_stress_garbage_ends_at_the_next_object() {
    on_each_backend(|builder| {
        let engine = builder.stress_heap(true).build()?;
        let module = engine.load("bool ended; class Loop { Loop@ self; ~Loop() { ended = true; } } class Next {}")?;
        module.eval::<()>("Loop loop; @loop.self = loop;")?;
        assert!(!module.get::<bool>("ended")?);
        module.class("Next")?.create()?;
        assert!(module.get::<bool>("ended")?);
        Ok(())
    });
}

#[test]
fn shutting_down_tells_of_a_leak() -> Result<()> {
    for is_traced in [true, false] {
        let engine = Engine::builder().pool_objects(false).build()?;
        bind_bag(&engine, is_traced)?;
        run(&engine, "Bag bag; bag.add(@bag)")?;
        assert_eq!(engine.shut_down() == 0, is_traced);
    }
    Ok(())
}

/// Structures that are held only by handles which move, so that the sieve takes them for garbage, among real garbage.
const RESTLESS: &str = "
    class Node { Node@ next; Node@ back; array<Node@>@ many; dictionary@ named; int id = made++; bool isDropped;
        ~Node() { if (!isDropped) lost++; if (id % 64 == 0) print(id + ':' + made + ' '); } }
    int made, lost;
    uint seed = 1;
    uint random(uint bound) { seed = seed * 1664525 + 1013904223; return (seed >> 8) % bound; }
    Node@ ring(int size, bool isDropped) {
        Node first; first.isDropped = isDropped; @first.many = array<Node@>(); @first.named = dictionary();
        Node@ last = first;
        for (int i = 1; i < size; i++) {
            Node n; n.isDropped = isDropped; @n.back = last; @last.next = n; @last = n;
            if (i % 3 == 0) first.many.insertLast(n);
            if (i % 7 == 0) first.named.set('' + i, @n);
        }
        @last.next = first; @first.back = last;
        return first;
    }
    int main() {
        Node@ cursor = ring(2500, false), head = Node(), tail = head;
        weakref<Node> watched(ring(400, true));
        for (int turn = 0; turn < 3000 || watched.get() !is null; turn++) {
            for (uint i = random(200); i > 0; i--) @cursor = turn % 512 < 400 ? cursor.back : cursor.next;
            if (cursor.many !is null) cursor.many.reverse();
            @tail.next = Node(); @tail = tail.next;
            if (turn > 1000) { head.isDropped = true; @head = head.next; }
            if (turn % 4 == 0) ring(turn % 400 == 0 ? 300 : 1 + random(4), true);
            watched.get();
        }
        if (lost > 0) return -1;
        int length = 1;
        for (; head !is tail; length++) @head = head.next;
        for (int i = 0; i < 2500; i++) { @cursor = cursor.next; if (cursor.back.next !is cursor) return -1; }
        return length;
    }";

#[test]
fn collecting_in_steps_takes_nothing_alive_and_is_the_same_in_every_mode() -> Result<()> {
    let play = |builder: EngineBuilder| -> Result<String> {
        let output = Output::default();
        let engine = builder.stress_heap(true).output(output.clone()).build()?;
        let module = engine.load(RESTLESS)?;
        assert_eq!(module.run("main", |_| {})?, 1002);
        let deaths = output.take();
        assert_eq!(engine.shut_down(), 0);
        Ok(deaths)
    };
    let deaths = play(Engine::builder().backend(Backend::Vm).optimize(false))?;
    assert!(deaths.split(' ').count() > 60, "{deaths}");
    assert_eq!(play(Engine::builder().pool_objects(false))?, deaths);
    Ok(())
}

/// Plays frames that make a little garbage until `is_over`, which is asked after each.
fn litter_until(module: &Module, mut is_over: impl FnMut() -> Result<bool>) -> Result<()> {
    let frame = module.function::<(), ()>("frame")?;
    for _ in 0..5000 {
        frame.call(())?;
        if is_over()? {
            return Ok(());
        }
    }
    panic!("the garbage is still there");
}

const FRAME: &str = "
    class Litter { Litter@ self; }
    void frame() { for (int i = 0; i < 256; i++) { Litter litter; @litter.self = litter; } }";

#[test]
fn no_frame_pays_for_much_of_a_large_cycle() -> Result<()> {
    let engine = Engine::new();
    let traced = bind_bag(&engine, true)?;
    let module = engine.load(format!(
        "{FRAME}
         int ended;
         class Tile {{ ~Tile() {{ ended++; }} }}
         class Unit {{ Level@ level; Unit@ next; ~Unit() {{ ended++; }} }}
         class Level {{ Bag units; array<Tile> tiles(70000); }}
         void build() {{
             Level level; Unit@ last;
             for (int i = 0; i < 70000; i++) {{
                 Unit unit; @unit.level = level; @unit.next = last; @last = unit; level.units.add(@unit);
             }}
         }}"
    ))?;
    module.eval::<()>("build()")?;
    let (full, mut ended) = (engine.memory_used(), 0);
    let mut used = full;
    traced.set(0);
    litter_until(&module, || {
        let (ended_before, used_before) = (ended, used);
        (ended, used) = (module.get::<i32>("ended")?, engine.memory_used());
        assert!(traced.take() < 20_000 && ended - ended_before < 5_000);
        assert!(used + (1 << 20) > used_before && used < 8 * full, "from {used_before} to {used}");
        Ok(ended == 140_000)
    })
}

#[test]
fn a_weak_reference_that_is_asked_in_every_frame_does_not_keep_a_large_cycle() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load(format!(
        "{FRAME}
         class Unit {{ Unit@ next; }}
         weakref<Unit> target;
         void build() {{
             Unit first; Unit@ last = first; @target = first;
             for (int i = 0; i < 30000; i++) {{ @last.next = Unit(); @last = last.next; }}
             @last.next = first;
         }}
         bool isGone() {{ return target.get() is null; }}"
    ))?;
    module.eval::<()>("build()")?;
    let is_gone = module.function::<(), bool>("isGone")?;
    assert!(!is_gone.call(())?);
    litter_until(&module, || is_gone.call(()))
}

#[test]
fn a_reference_to_a_byte_cannot_change_what_the_host_has_borrowed() {
    on_each_backend(|builder| {
        let mut dialect = ophan::Dialect::default();
        dialect.set("unsafe_references", "true")?;
        let engine = builder.dialect(dialect).build()?;
        engine.bind(|b| _ = b.function("wait", Call::suspend).suspends())?;
        let module = engine.load(
            "string text = 'abc';
             void later(uint8 &byte) { wait(); byte = 65; }
             void spoil() { later(text[0]); }",
        )?;
        let mut task = module.function::<(), ()>("spoil")?.start(())?;
        assert!(task.resume()?.is_pending());
        let text = module.get::<ScriptString>("text")?;
        let borrowed = text.as_bytes();
        assert!(task.resume()?.is_ready());
        assert_eq!((borrowed, &*module.get::<String>("text")?), (&b"abc"[..], "Abc"));
        Ok(())
    });
}

#[test]
fn only_compiling_and_collecting_count_as_pauses() -> Result<()> {
    for backend in [Backend::Vm, Backend::Jit] {
        let engine = Engine::builder().backend(backend).build()?;
        let module = engine.load(
            "class Loop { Loop@ self; } void litter(int count) { while (count-- > 0) { Loop it; @it.self = it; } }",
        )?;
        let litter = module.function::<(i32,), ()>("litter")?;
        let pauses = |count| {
            let before = engine.time_paused();
            litter.call((count,)).map(|()| engine.time_paused() > before)
        };
        assert_eq!([pauses(1)?, pauses(1)?, pauses(50_000)?], [true, false, true]);
    }
    Ok(())
}
