//! A small host for graphs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan::{Backend, Class, Engine, Module, ScriptObject, Source};
use ophan_graph::{Compiled, Graph, Host, Library, TraceEvent, Updater};

pub use crate::notation::graph;

const FUEL: u64 = 100_000;

#[derive(Default)]
struct World {
    frame: Cell<u32>,
    draws: Cell<i32>,
    log: RefCell<Vec<String>>,
    modules: RefCell<Vec<Module>>,
}

struct Hooks(Rc<World>);

impl Host for Hooks {
    fn node_class(&self, module: &str, class: &str) -> Option<Class> {
        self.0.modules.borrow().iter().find(|it| it.name() == module)?.class(class).ok()
    }

    fn trace(&self, event: TraceEvent) {
        let output = event.output.map(|(pin, value)| format!(".{pin}={value}")).unwrap_or_default();
        self.0.log.borrow_mut().push(format!("#{}{output}", event.node));
    }
}

pub struct Bench {
    pub engine: Engine,
    pub library: Library,
    world: Rc<World>,
}

impl Bench {
    /// A frame lasts a quarter of a second. `Draw()` gives 1, 2, 3 and so on.
    pub fn new() -> Self {
        let (engine, world) = (Engine::builder().backend(Backend::Vm).build().unwrap(), Rc::<World>::default());
        let [console, clock, deck] = std::array::from_fn(|_| world.clone());
        let log = move |text: &str| console.log.borrow_mut().push(format!("{}: {text}", console.frame.get()));
        let bound = engine.bind(|b| {
            b.function("Log", log).params(["text"]);
            b.function("GetGameTime", move || clock.frame.get() as f32 / 4.0);
            b.function("Draw", move || deck.draws.replace(deck.draws.get() + 1) + 1).doc("The next card.");
        });
        bound.unwrap();
        ophan_graph::install(&engine, Hooks(world.clone())).unwrap();
        Self { library: Library::new(&engine), engine, world }
    }

    /// Returns what is wrong with the nodes of the script.
    pub fn add_script(&mut self, name: &str, text: &str) -> Vec<String> {
        let text = format!("using namespace CometEngine; using namespace CometEngine::GraphNode; {text}");
        let module = self.engine.load(Source::text(name, text)).unwrap();
        self.world.modules.borrow_mut().push(module.clone());
        let mistakes = self.library.add_script_nodes(&[module]);
        mistakes.iter().map(|mistake| mistake.split_once(": ").unwrap().1.into()).collect()
    }

    pub fn compile(&self, graph: &Graph) -> Compiled {
        self.library.analyze(graph).compile().unwrap_or_else(|problem| panic!("{problem}\n{}", graph.to_json()))
    }

    pub fn play(&self, graph: &Graph, frames: u32) -> Vec<String> {
        self.run(&self.compile(graph), frames)
    }

    /// Each line is `FRAME: TEXT`. An exception ends the run with the line `node ID: MESSAGE`.
    pub fn run(&self, compiled: &Compiled, frames: u32) -> Vec<String> {
        let module = self.engine.load(Source::text("graph", compiled.text()));
        let module = module.unwrap_or_else(|error| panic!("{error}\n{}", compiled.text()));
        assert!(module.warnings().is_empty(), "{}\n{}", module.warnings()[0], compiled.text());
        let class = module.class(compiled.class_name()).unwrap();
        self.world.draws.set(0);
        self.engine.set_budget(FUEL);
        let outcome = class.create().and_then(|object| self.frames(&class, &object, frames));
        let mut log = self.world.log.take();
        if let Err(error) = outcome {
            let ophan::Error::Exception(uncaught) = error else { panic!("{error}") };
            let mut lines = uncaught.stack().iter().filter(|frame| &*frame.position.file == "graph");
            let node = lines.find_map(|frame| compiled.origin(frame.position.line)).map_or(0, |origin| origin.node);
            log.push(format!("node {node}: {}", uncaught.message()));
        }
        self.engine.set_budget(u64::MAX);
        log
    }

    fn frames(&self, class: &Class, object: &ScriptObject, frames: u32) -> ophan::Result<()> {
        self.world.frame.set(1);
        Updater::new(object).start()?;
        class.method::<(), ()>("Start").map_or(Ok(()), |start| start.call(object, ()))?;
        let Ok(update) = class.method::<(f32,), ()>("Update") else { return Ok(()) };
        (1..=frames).try_for_each(|frame| {
            self.world.frame.set(frame);
            update.call(object, (0.25,))
        })
    }
}
