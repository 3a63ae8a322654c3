//! Calls the Script API for one interpreter, at once or when its callback has ended.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan::Exception;
use ophan::reflect::{self, Shape, Value};

use super::api::Body;
use super::arguments::Arguments;
use super::handlers::Handlers;
use super::{Api, Budget, Data, Function, Halt, Program, Signature};
use crate::maths::Random;
use crate::scheduler::{Host, Owner};
use crate::state::State;
use crate::world::Id;
use crate::{Entry, Level};

/// What crossing the bridge costs, beside the function's own work.
const CALL_FUEL: usize = 10;
const CHANGE_FUEL: usize = 8;
/// A script that spawns itself as it loads nests interpreters on the native stack.
const MAX_NESTED_CALLS: u32 = 16;

/// What one interpreter has of the game. Each owner has an interpreter of its own in each language.
pub struct Bridge {
    pub(super) host: Host,
    pub(super) owner: Rc<Owner>,
    pub(super) api: Rc<Api>,
    budget: Rc<Budget>,
    pub(super) handlers: Handlers,
    /// That of the running instance.
    pub(super) program: RefCell<Option<Rc<Program>>>,
    nested_calls: Cell<u32>,
    /// For a scheduler without a game.
    own_random: RefCell<Random>,
}

/// A call that changes the game, and that has been checked but not made.
pub struct Change {
    function: Rc<reflect::Function>,
    arguments: Arguments,
    /// The id that the script was given for what this will make.
    promised: Option<Id>,
    can_fail: bool,
}

impl Change {
    /// Whether it is worth finding out which line asked for it.
    pub fn can_fail(&self) -> bool {
        self.can_fail
    }
}

/// One call from a script, which a special form may turn into others.
pub(super) struct Caller<'a> {
    pub bridge: &'a Bridge,
    function: &'a Function,
    given: &'a [Data],
    defer: Option<&'a dyn Fn(Change)>,
}

impl Bridge {
    pub(super) fn new(host: &Host, owner: &Rc<Owner>, api: Rc<Api>) -> Self {
        Self {
            host: host.clone(),
            owner: owner.clone(),
            api,
            budget: Rc::new(Budget::new(host.meter().clone(), owner.memory_limit())),
            handlers: Handlers::default(),
            program: RefCell::default(),
            nested_calls: Cell::new(0),
            own_random: RefCell::new(Random::new(0)),
        }
    }

    /// The functions and types to give to scripts.
    pub fn api(&self) -> &Api {
        &self.api
    }

    /// The limits that the interpreter must keep to.
    pub fn budget(&self) -> &Rc<Budget> {
        &self.budget
    }

    /// The files of the running instance.
    pub fn program(&self) -> Result<Rc<Program>, Exception> {
        self.program.borrow().clone().ok_or_else(|| Exception::new("No instance is running"))
    }

    /// Calls a function for the running instance.
    pub fn call(&self, function: &Function, arguments: &[Data]) -> Result<Data, Exception> {
        Caller { bridge: self, function, given: arguments, defer: None }.run()
    }

    /// The same, except that a function which changes the game is only checked, and given to `defer`. Those are the
    /// ones without a result, other than logging and emitting, and those that spawn, whose result is a reserved id.
    pub fn call_or_defer(
        &self,
        function: &Function,
        arguments: &[Data],
        defer: &dyn Fn(Change),
    ) -> Result<Data, Exception> {
        Caller { bridge: self, function, given: arguments, defer: Some(defer) }.run()
    }

    /// Makes a change, for the instance that asked for it.
    pub fn apply(&self, mut change: Change) -> Result<(), Exception> {
        let promise = |id| self.state().inspect(|state| state.world.borrow_mut().promise(id));
        let state = change.promised.and_then(|id| promise(Some(id)));
        let outcome = self.invoke(&change.function, &mut change.arguments);
        state.and_then(|_| promise(None));
        outcome.map(drop)
    }

    /// Writes to the console.
    pub fn say(&self, level: Level, text: &str) -> Result<(), Exception> {
        self.spend(crate::api::HEAVY_CALL_FUEL + text.len() / 8)?;
        self.host.say(&Entry::new(level, text));
        Ok(())
    }

    /// The next of the random numbers that the project's seed gives.
    pub fn random_bits(&self) -> u64 {
        // A halt stays, and the next tick raises it.
        _ = self.budget.spend(CALL_FUEL / 2);
        self.state().map_or_else(|| self.own_random.borrow_mut().bits(), |state| state.random().bits())
    }

    /// The seconds of game time, which stand in for a clock.
    pub fn game_time(&self) -> f64 {
        self.host.clock().time()
    }

    pub(super) fn spend(&self, fuel: usize) -> Result<(), Exception> {
        self.budget.spend(fuel).map_err(|halt| Exception::new(halt.to_string()))
    }

    pub(super) fn permits(&self, group: &str) -> bool {
        group.is_empty() || self.owner.permissions().is_none_or(|granted| granted.iter().any(|it| it == group))
    }

    pub(super) fn state(&self) -> Option<Rc<State>> {
        self.host.0.state.get()?.upgrade()
    }

    /// The owner's sandbox refuses a function that it has no permission for.
    pub(super) fn invoke(&self, function: &reflect::Function, arguments: &mut [Value]) -> Result<Value, Exception> {
        let depth = self.nested_calls.get();
        if depth == MAX_NESTED_CALLS {
            return Err(Exception::new("Scripts spawn each other too deeply as they load; spawn in `Start` instead"));
        }
        self.nested_calls.set(depth + 1);
        let outcome = function.call(arguments);
        self.nested_calls.set(depth);
        if outcome.as_ref().is_err_and(|exception| !exception.is_catchable()) {
            self.budget.halt(Halt::Fuel);
        }
        outcome
    }
}

impl Caller<'_> {
    fn run(&self) -> Result<Data, Exception> {
        self.bridge.spend(CALL_FUEL)?;
        match &self.function.body {
            Body::Bound(overloads) => self.call_one_of(overloads, self.given, true),
            Body::Form(form) => form(self, self.given),
            Body::Adapter => Err(Exception::new(format!("`{}` is the adapter's to provide", self.function.path()))),
        }
    }

    /// Calls the function that AngelScript knows by this name.
    pub fn call(&self, name: &str, arguments: &[Data]) -> Result<Data, Exception> {
        self.call_knowing(name, arguments, true)
    }

    pub fn call_knowing(&self, name: &str, arguments: &[Data], can_fail: bool) -> Result<Data, Exception> {
        self.call_one_of(self.bridge.api.bound.get(name).map_or(&[], |it| it), arguments, can_fail)
    }

    /// Says that the script's arguments are not what the function takes.
    #[cold]
    pub fn mismatch(&self) -> Exception {
        let wanted: Vec<_> = self.function.signatures().iter().map(Signature::to_string).collect();
        let given: Vec<_> = self.given.iter().take(16).map(Data::describe).collect();
        Exception::new(format!("`{}` takes {}, not ({})", self.function.path(), wanted.join(" or "), given.join(", ")))
    }

    fn call_one_of(
        &self,
        overloads: &[Rc<reflect::Function>],
        given: &[Data],
        can_fail: bool,
    ) -> Result<Data, Exception> {
        let bridge = self.bridge;
        let (function, mut arguments) = bridge.api.choose(overloads, given).ok_or_else(|| self.mismatch())?;
        if let Some(defer) = self.defer.filter(|_| bridge.permits(function.group())) {
            let spawner = (function.namespace() == "Instance").then(|| bridge.state()).flatten();
            if spawner.is_some() || is_change(function) {
                bridge.spend(CHANGE_FUEL)?;
                let promised = spawner.map(|state| state.world.borrow_mut().reserve_fresh_id()).transpose()?;
                defer(Change { function: function.clone(), arguments, promised, can_fail });
                return Ok(promised.map_or(Data::Nil, Data::entity));
            }
        }
        let result = Data::of_result(bridge.invoke(function, &mut arguments)?, function.result_shape());
        let outputs = function.parameters().iter().zip(arguments).filter(|(parameter, _)| parameter.is_output());
        let mut outputs: Vec<_> = outputs.map(|(parameter, value)| Data::of_result(value, parameter.shape())).collect();
        match (function.result_shape(), result) {
            (_, result) if outputs.is_empty() => return Ok(result),
            (Shape::Bool, Data::Bool(false)) => return Ok(Data::Nil),
            (Shape::Bool | Shape::Void, _) => {}
            (_, result) => outputs.insert(0, result),
        }
        Ok(if outputs.len() == 1 { outputs.remove(0) } else { Data::Several(outputs) })
    }
}

/// The console is no part of the game, and an event is queued anyway.
fn is_change(function: &reflect::Function) -> bool {
    let name = function.name();
    *function.result_shape() == Shape::Void
        && !function.parameters().iter().any(reflect::Parameter::is_output)
        && !matches!(name, "print" | "Log" | "LogWarning" | "LogError")
        && function.namespace() != "Events"
}
