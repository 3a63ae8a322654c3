//! One owner's JavaScript runtime, and the calls into its prelude.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan_game::LoadError;
use ophan_game::bridge::{Bridge, Data, Fault, Halt, HandlerId, Interpreter, Made, Program};
use ophan_game::scheduler::Callback;
use rquickjs::context::EvalOptions;
use rquickjs::convert::List;
use rquickjs::function::{Args, IntoArgs};
use rquickjs::{Ctx, Error, FromJs, Function, Object, Persistent, Value};

use crate::convert::to_value;
use crate::guard::GuardedContext;
use crate::host::{Changes, api_objects, host_object};
use crate::{modules, stack};

type Kept = Persistent<Value<'static>>;

/// The promises that were rejected during a callback and have no handler yet, with their reasons.
type Rejections = Rc<RefCell<Vec<(Kept, Kept)>>>;

/// What it keeps of the runtime's comes first, and so is dropped first.
pub struct Machine {
    entry: Persistent<Object<'static>>,
    /// `entry.call`, which is too common to look up.
    call: Persistent<Function<'static>>,
    rejections: Rejections,
    changes: Changes,
    is_busy: Cell<bool>,
    bridge: Rc<Bridge>,
    guarded: GuardedContext,
}

impl Interpreter for Machine {
    const EXTENSIONS: &[&str] = modules::EXTENSIONS;

    type Object = Kept;

    fn check(program: &Program) -> Result<(), LoadError> {
        modules::check(program)
    }

    fn new(bridge: &Rc<Bridge>) -> Result<Self, Fault> {
        let guarded = GuardedContext::new(bridge.budget().clone()).map_err(Fault::new)?;
        let (changes, rejections) = (Changes::default(), Rejections::default());
        track(&guarded, rejections.clone());
        let (entry, call) = guarded.context.with(|ctx| {
            let failed = |error| Fault::new(rquickjs::CaughtError::from_error(&ctx, error));
            let entry = run_prelude(&ctx, bridge, &changes).map_err(failed)?;
            let call: Function = entry.get("call").map_err(failed)?;
            Ok::<_, Fault>((Persistent::save(&ctx, entry), Persistent::save(&ctx, call)))
        })?;
        Ok(Self { entry, call, rejections, changes, is_busy: Cell::new(false), bridge: bridge.clone(), guarded })
    }

    fn instantiate(&self, program: &Program) -> Result<Made<Kept>, Fault> {
        self.run(|ctx| {
            let List((object, defined, function_names)): List<(Value, Vec<bool>, _)> =
                self.enter(ctx, "instantiate", (program.path(),))?;
            let callbacks = Callback::ALL.iter().copied().filter(|&callback| defined[callback as usize]).collect();
            Ok(Made { object: Persistent::save(ctx, object), callbacks, function_names })
        })
    }

    fn call(&self, object: &Kept, callback: Callback, arguments: &[Data]) -> Result<(), Fault> {
        self.run(|ctx| {
            self.call.clone().restore(ctx)?.call_arg(all_arguments(ctx, object, callback as u32, arguments)?)
        })
    }

    fn handle(&self, object: &Kept, handler: HandlerId, arguments: &[Data]) -> Result<(), Fault> {
        self.run(|ctx| self.entry_point(ctx, "handle")?.call_arg(all_arguments(ctx, object, handler, arguments)?))
    }

    fn forget(&self, handlers: &[HandlerId]) {
        self.maintain(|ctx| self.enter(ctx, "forget", (handlers.to_vec(),)));
    }

    fn inherit(&self, object: &Kept, old: &Kept) -> Result<(), Fault> {
        self.run(|ctx| self.enter(ctx, "inherit", (object.clone(), old.clone())))
    }

    fn collect_garbage(&self) {
        self.maintain(|ctx| self.enter(ctx, "release", ()).map(|()| ctx.run_gc()));
        if !self.is_busy.get() {
            // The engine waits for half as much again as it last found in use.
            self.guarded.context.runtime().set_gc_threshold(self.bridge.budget().memory_used() / 2 * 3);
        }
    }
}

impl Machine {
    fn entry_point<'js>(&self, ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
        self.entry.clone().restore(ctx)?.get(name)
    }

    fn enter<'js, R: FromJs<'js>>(
        &self,
        ctx: &Ctx<'js>,
        name: &str,
        arguments: impl IntoArgs<'js>,
    ) -> rquickjs::Result<R> {
        self.entry_point(ctx, name)?.call(arguments)
    }

    /// Runs the prelude's own housekeeping, which can be done without.
    fn maintain(&self, work: impl FnOnce(&Ctx) -> rquickjs::Result<()>) {
        if !self.is_busy.get() {
            self.guarded.context.with(|ctx| drop(work(&ctx).map_err(|_| ctx.catch())));
        }
    }

    /// Runs a script's code and its promise jobs, and then makes the changes that they asked for.
    fn run<R>(&self, work: impl FnOnce(&Ctx) -> rquickjs::Result<R>) -> Result<R, Fault> {
        if self.is_busy.replace(true) {
            return Err(Fault::new("A JavaScript instance cannot be made by a function that JavaScript is calling"));
        }
        self.guarded.give_stack();
        let outcome = self.guarded.context.with(|ctx| match self.bridge.budget().enforce(|| self.settle(&ctx, work)) {
            (Ok(result), None) => Ok(result),
            (outcome, halt) => Err((self.fault(&ctx, outcome.err(), halt), halt)),
        });
        self.is_busy.set(false);
        let changes = self.changes.take();
        if !matches!(outcome, Err((_, Some(_)))) {
            for (change, origin) in changes {
                self.bridge
                    .apply(change)
                    .map_err(|exception| Fault::from(exception).with_stack(stack::frames(&origin)))?;
            }
        }
        outcome.map_err(|(fault, _)| fault)
    }

    /// Does `work` and every job that follows from it. Gives the first thing that was thrown and not caught.
    fn settle<'js, R>(
        &self,
        ctx: &Ctx<'js>,
        work: impl FnOnce(&Ctx<'js>) -> rquickjs::Result<R>,
    ) -> Result<R, Value<'js>> {
        let thrown = |error| match error {
            Error::Exception => ctx.catch(),
            other => to_value(ctx, &Data::String(other.to_string().into())).unwrap_or_else(|_| ctx.catch()),
        };
        let mut outcome = work(ctx).map_err(thrown);
        self.guarded.measure_stack_from_here();
        loop {
            if self.bridge.budget().halted().is_some() {
                self.guarded.take_stack_away();
            }
            let Err(job) = ctx.drain_jobs() else { break };
            outcome = outcome.and(Err(job.into_value(ctx).unwrap_or_else(thrown)));
        }
        let rejection = self.rejections.take().into_iter().next();
        let result = outcome?;
        rejection.map_or(Ok(result), |(_, reason)| Err(reason.restore(ctx).unwrap_or_else(thrown)))
    }

    /// Reading an error can run more of the script's code, such as a getter.
    #[cold]
    fn fault<'js>(&self, ctx: &Ctx<'js>, error: Option<Value<'js>>, halt: Option<Halt>) -> Fault {
        let budget = self.bridge.budget();
        let describe = |ctx: &Ctx<'js>| -> rquickjs::Result<List<(String, String)>> {
            halt.inspect(|&halt| budget.halt(halt));
            self.enter(ctx, "describe", (error,))
        };
        self.guarded.give_stack();
        let (described, later_halt) = budget.enforce(|| self.settle(ctx, describe));
        self.guarded.give_stack();
        let List((message, stack)) = described.unwrap_or(List(("an error that cannot be shown".into(), String::new())));
        Fault::new(message).with_stack(stack::frames(&stack)).or_halt(halt.or(later_halt))
    }
}

fn run_prelude<'js>(ctx: &Ctx<'js>, bridge: &Rc<Bridge>, changes: &Changes) -> rquickjs::Result<Object<'js>> {
    let (host, api) = (host_object(ctx, bridge)?, api_objects(ctx, bridge, changes)?);
    let run = |source: &str| -> rquickjs::Result<Value<'js>> {
        let mut options = EvalOptions::default();
        options.filename = Some("prelude".into());
        ctx.eval_with_options::<Function, _>(source, options)?.call((host.clone(), api.clone()))
    };
    run(include_str!("prelude/reload.js"))?;
    let entry = run(include_str!("prelude/instances.js"))?;
    run(include_str!("prelude/harden.js"))?;
    entry.get()
}

fn track(guarded: &GuardedContext, rejections: Rejections) {
    guarded.context.runtime().set_host_promise_rejection_tracker(Some(Box::new(
        move |ctx, promise, reason, is_handled| {
            let (promise, rejections) = (Persistent::save(&ctx, promise), &mut *rejections.borrow_mut());
            if !is_handled {
                rejections.push((promise, Persistent::save(&ctx, reason)));
            } else if let Some(index) = rejections.iter().rposition(|(rejected, _)| *rejected == promise) {
                rejections.remove(index);
            }
        },
    )));
}

/// The instance, which of its functions is meant, and what that is given.
fn all_arguments<'js>(ctx: &Ctx<'js>, object: &Kept, which: u32, arguments: &[Data]) -> rquickjs::Result<Args<'js>> {
    let mut all = Args::new(ctx.clone(), 2 + arguments.len());
    all.push_arg(object.clone())?;
    all.push_arg(which)?;
    arguments.iter().try_for_each(|argument| all.push_arg(to_value(ctx, argument)?))?;
    Ok(all)
}
