//! Makes a [`Language`] of an [`Interpreter`].

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::{Api, Bridge, Data, Fault, Halt, HandlerId, Program};
use crate::scheduler::{
    Behaviour, Birth, Callback, Failure, Host, Instance, InstanceId, Language, Owner, Request, Signal,
};
use crate::{Entry, Level, LoadError};

/// What a stack calls the code of a file that is outside its functions.
const TOP_LEVEL: &str = "the top level";

/// The engine of a dynamically typed language, which runs all of one owner's scripts within its [`Bridge`]'s budget.
pub trait Interpreter: Sized + 'static {
    /// The extensions of its files, in lower case and without the dot.
    const EXTENSIONS: &[&str];

    /// One attachment's variables.
    type Object;

    /// Finds the mistakes in a program that show without running it.
    fn check(program: &Program) -> Result<(), LoadError>;

    /// Starts an engine that has the bridge's API.
    fn new(bridge: &Rc<Bridge>) -> Result<Self, Fault>;

    /// Runs the program's top level with variables of its own.
    fn instantiate(&self, program: &Program) -> Result<Made<Self::Object>, Fault>;

    /// Runs a callback that the object defines.
    fn call(&self, object: &Self::Object, callback: Callback, arguments: &[Data]) -> Result<(), Fault>;

    /// Runs what it has kept for an event, or for the end of a wait.
    fn handle(&self, object: &Self::Object, handler: HandlerId, arguments: &[Data]) -> Result<(), Fault>;

    /// Lets go of handlers.
    fn forget(&self, handlers: &[HandlerId]);

    /// Gives an object the `state` of the one that it replaces.
    fn inherit(&self, object: &Self::Object, old: &Self::Object) -> Result<(), Fault>;

    /// Frees the memory that nothing uses.
    fn collect_garbage(&self);
}

/// What [`Interpreter::instantiate`] gives.
pub struct Made<T> {
    /// The new variables.
    pub object: T,
    /// The callbacks that it defines.
    pub callbacks: Vec<Callback>,
    /// The names of all the functions beside those, of which some may be slips.
    pub function_names: Vec<String>,
}

/// The [`Language`] of an [`Interpreter`].
pub struct Bridged<I>(Rc<Machines<I>>);

struct Machines<I> {
    api: OnceCell<Rc<Api>>,
    by_owner: RefCell<Vec<Rc<Machine<I>>>>,
}

struct Machine<I> {
    interpreter: I,
    bridge: Rc<Bridge>,
    loads: Cell<u32>,
    profiler: Option<ophan::Profiler>,
}

struct BridgedBehaviour<I> {
    machines: Rc<Machines<I>>,
    host: Host,
    program: Rc<Program>,
    has_warned: Cell<bool>,
}

struct BridgedInstance<I: Interpreter> {
    /// None once it has failed with too much memory. It must be dropped before its interpreter.
    object: RefCell<Option<Rc<I::Object>>>,
    id: InstanceId,
    /// Which run of a top level made it.
    load: u32,
    /// A bit for each callback.
    defined: u32,
    program: Rc<Program>,
    machine: Rc<Machine<I>>,
}

impl<I> Default for Bridged<I> {
    fn default() -> Self {
        Self(Rc::new(Machines { api: OnceCell::new(), by_owner: RefCell::default() }))
    }
}

impl<I: Interpreter> Language for Bridged<I> {
    fn extensions(&self) -> &[&str] {
        I::EXTENSIONS
    }

    fn load(&self, request: &Request) -> Result<Rc<dyn Behaviour>, LoadError> {
        let program = Rc::new(Program::new(request.path, request.files.clone()));
        I::check(&program)?;
        let (machines, host) = (self.0.clone(), request.host.clone());
        Ok(Rc::new(BridgedBehaviour { machines, host, program, has_warned: Cell::new(false) }))
    }

    fn unload(&self, owner: &Rc<Owner>) {
        self.0.by_owner.borrow_mut().retain(|machine| !Rc::ptr_eq(&machine.bridge.owner, owner));
    }
}

impl<I: Interpreter> Machines<I> {
    fn of_running_owner(&self, host: &Host) -> Result<Rc<Machine<I>>, Fault> {
        let owner = host.running_owner();
        if let Some(known) = self.by_owner.borrow().iter().find(|machine| Rc::ptr_eq(&machine.bridge.owner, &owner)) {
            return Ok(known.clone());
        }
        let engine = host.engine()?;
        let bridge = Rc::new(Bridge::new(host, &owner, self.api.get_or_init(|| Api::new(&engine).into()).clone()));
        let host = host.clone();
        bridge.handlers.dispatch.replace(Some(Rc::new(move |id, handler, arguments: &[Data]| {
            let instance = host.instance(id).and_then(|it| (it as Rc<dyn Any>).downcast::<BridgedInstance<I>>().ok());
            instance.map_or(Ok(()), |it| {
                it.run("a handler", true, |engine, object| engine.handle(object, handler, arguments))
            })
        })));
        let machine = Rc::new(Machine {
            interpreter: I::new(&bridge)?,
            bridge,
            loads: Cell::new(0),
            profiler: engine.profiler(),
        });
        machine.bridge.budget().count_all_as_overhead();
        self.by_owner.borrow_mut().push(machine.clone());
        Ok(machine)
    }
}

impl<I: Interpreter> Machine<I> {
    /// `load` is set for a top level.
    fn enter<R>(&self, program: &Rc<Program>, load: Option<u32>, may_wait: bool, run: impl FnOnce() -> R) -> R {
        let (bridge, handlers) = (&self.bridge, &self.bridge.handlers);
        self.tidy();
        let outer_program = bridge.program.replace(Some(program.clone()));
        let (outer_load, outer_may_wait) = (handlers.loading.replace(load), handlers.may_wait.replace(may_wait));
        let outcome = run();
        bridge.program.replace(outer_program);
        handlers.loading.set(outer_load);
        handlers.may_wait.set(outer_may_wait);
        outcome
    }

    fn tidy(&self) {
        if !self.bridge.handlers.forgotten.borrow().is_empty() {
            self.interpreter.forget(&self.bridge.handlers.forgotten.take());
        }
    }

    /// A failed instance waits for a reload with all that it has, unless the others may need that memory.
    fn recover(&self, id: InstanceId, fault: &Fault, drop_object: impl FnOnce()) {
        if fault.halt == Some(Halt::Memory) || self.bridge.budget().is_short_of_memory() {
            drop_object();
            self.bridge.handlers.forget_where(id, |_| true);
            self.tidy();
            self.interpreter.collect_garbage();
        }
    }
}

impl<I: Interpreter> Behaviour for BridgedBehaviour<I> {
    fn create(&self, birth: &Birth) -> Result<Rc<dyn Instance>, Failure> {
        let (program, id) = (self.program.clone(), birth.id);
        let failure = |fault: Fault| fault.into_failure(TOP_LEVEL, self.program.path());
        let machine = self.machines.of_running_owner(&self.host).map_err(failure)?;
        let load = machine.loads.replace(machine.loads.get().wrapping_add(1));
        let made = machine.enter(&program, Some(load), false, || machine.interpreter.instantiate(&program));
        let made = made.map_err(|fault| {
            machine.bridge.handlers.forget_where(id, |made_by| made_by == Some(load));
            machine.recover(id, &fault, || ());
            failure(fault)
        })?;
        if !self.has_warned.replace(true) {
            self.warn_of_slips(&made);
        }
        let defined = made.callbacks.iter().fold(0, |bits, &callback| bits | 1 << callback as u32);
        Ok(Rc::new(BridgedInstance {
            object: RefCell::new(Some(made.object.into())),
            id,
            load,
            defined,
            program,
            machine,
        }))
    }

    fn sources(&self) -> Vec<Rc<str>> {
        self.program.paths()
    }
}

impl<I: Interpreter> BridgedBehaviour<I> {
    fn warn_of_slips(&self, made: &Made<I::Object>) {
        let (path, mut names) = (self.program.path(), made.function_names.clone());
        let source = self.program.source(path).unwrap_or_default();
        names.retain(|name| !Callback::ALL.iter().any(|callback| callback.names().contains(&&**name)));
        names.sort();
        for name in names {
            if let Some(meant) = Callback::ALL.iter().find(|it| it.resembles(&name) && !made.callbacks.contains(it)) {
                let line = 1 + source.lines().position(|line| line.contains(&name)).unwrap_or(0);
                let text = format!("{path}:{line}: `{name}` is never called; did you mean `{}`?", meant.names()[0]);
                self.host.say_once(&Entry::new(Level::Warning, text));
            }
        }
    }
}

impl<I: Interpreter> BridgedInstance<I> {
    fn run(
        &self,
        entry: &str,
        may_wait: bool,
        run: impl FnOnce(&I, &I::Object) -> Result<(), Fault>,
    ) -> Result<(), Failure> {
        let (machine, Some(object)) = (&self.machine, self.object.borrow().clone()) else { return Ok(()) };
        let run = move || machine.enter(&self.program, None, may_wait, || run(&machine.interpreter, &object));
        let outcome = match &machine.profiler {
            Some(profiler) => profiler.measure(entry, self.program.path(), run),
            None => run(),
        };
        outcome.map_err(|fault| {
            machine.recover(self.id, &fault, || drop(self.object.take()));
            fault.into_failure(entry, self.program.path())
        })
    }
}

impl<I: Interpreter> Instance for BridgedInstance<I> {
    fn defines(&self, callback: Callback) -> bool {
        self.defined & 1 << callback as u32 != 0
    }

    fn call(&self, &Signal { callback, delta_time, other, .. }: &Signal) -> Result<(), Failure> {
        let time = callback.takes_time().then_some(Data::Number(delta_time));
        let argument = time.or_else(|| callback.takes_entity().then(|| Data::entity(other)));
        self.run(callback.names()[0], callback.may_wait(), |engine, object| {
            engine.call(object, callback, argument.as_slice())
        })
    }

    fn inherit(&self, old: &dyn Instance) -> Result<(), Failure> {
        let old = (old as &dyn Any).downcast_ref::<Self>().filter(|old| Rc::ptr_eq(&old.machine, &self.machine));
        let Some((load, old)) = old.and_then(|old| Some((old.load, old.object.borrow().clone()?))) else {
            return Ok(());
        };
        // The new top level has made its own.
        self.machine.bridge.handlers.forget_where(self.id, |made_by| made_by == Some(load));
        self.run(TOP_LEVEL, false, |engine, object| engine.inherit(object, &old))
    }
}
