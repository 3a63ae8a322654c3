//! Compiles each function when it is first needed, and decides whether the VM or machine code runs it.

#![allow(unsafe_code)]

mod bodies;
mod confinement;
mod discard;
mod frames;
mod heat;
#[cfg_attr(not(feature = "jit"), path = "tiers/no_jit.rs")]
mod machine_code;
mod pace;
mod suspension;
mod warm_up;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use ophan_check::Heir;
use ophan_check::tree::Body;
use ophan_ir::{Callees, Op, Probes, Target};
use ophan_runtime::{Entry, Exception, Executor, Function, Runtime, Symbol};
use ophan_types::{FuncId, FuncKind, Registry};
use ophan_vm::{Code, LoopEntry, Policy, Purpose, Task, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::bodies::Bodies;
use self::confinement::Confinement;
use self::heat::Heat;
use self::machine_code::MachineCode;
use self::pace::Pace;
use self::suspension::Suspension;

/// What runs scripts. A script behaves the same on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Starts in the VM, and compiles what turns out to be hot on a thread of its own.
    #[default]
    Auto,
    /// Compiles each function at its first call. What can suspend, or cannot be compiled, runs in the VM.
    Jit,
    /// Never makes machine code.
    Vm,
}

/// A form that a function takes on its way to running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// The intermediate code that both back ends start from.
    Ir,
    /// The VM's instructions.
    Bytecode,
    /// Machine code.
    Asm,
}

/// What has been made of one function.
#[derive(Default)]
struct Forms {
    /// Kept where more may be made from it. A loop entry names its values.
    ir: Option<Arc<ophan_ir::Function>>,
    /// What the bytecode was made from, if that is for the frames of tasks.
    frame_ir: Option<Arc<ophan_ir::Function>>,
    bytecode: Option<Rc<Code>>,
    /// The strings that its code points to.
    literals: FxHashSet<Box<[u8]>>,
    /// Whether it has machine code, once that has been tried.
    is_native: Option<bool>,
    heat: Heat,
}

/// What an engine's builder has chosen.
pub(crate) struct Settings {
    pub backend: Backend,
    pub optimize: bool,
    pub time_slicing: bool,
    pub compiler_thread: bool,
    pub probes: Probes,
}

pub(crate) struct Tiers {
    backend: Backend,
    optimize: bool,
    /// Any function may be paused wherever it takes fuel.
    pub time_slicing: bool,
    probes: Probes,
    bodies: RefCell<Bodies>,
    confinement: RefCell<Confinement>,
    forms: RefCell<FxHashMap<FuncId, Forms>>,
    callees: RefCell<Callees>,
    suspension: RefCell<Suspension>,
    vm: Rc<Vm>,
    machine_code: MachineCode,
    pace: Pace,
    /// Warming up has passed the functions with lower ids.
    warmed: Cell<usize>,
    /// The process is about to end, which frees the bodies much sooner than dropping them would.
    pub is_exiting: Cell<bool>,
}

impl Tiers {
    pub fn install(runtime: &Runtime, settings: Settings) -> Rc<Self> {
        let Settings { backend, optimize, time_slicing, compiler_thread, probes } = settings;
        let tiers = Rc::new_cyclic(|this: &Weak<Self>| Self {
            backend,
            optimize,
            time_slicing,
            probes,
            bodies: RefCell::default(),
            confinement: RefCell::default(),
            forms: RefCell::default(),
            callees: RefCell::default(),
            suspension: RefCell::default(),
            vm: Vm::new(this.clone()),
            warmed: Cell::new(0),
            is_exiting: Cell::new(false),
            machine_code: MachineCode::new(compiler_thread),
            pace: Pace::new(compiler_thread && cfg!(feature = "jit")),
        });
        runtime.set_executor(tiers.clone());
        tiers
    }

    /// Ends the compiler's thread. The runtime, and so this, may be leaked with an object that outlives its engine.
    pub fn close(&self) {
        self.machine_code.close();
    }

    /// Runs scripts that have no frames to keep, and so can wait for the compiler.
    pub fn without_frames<R>(&self, run: impl FnOnce() -> R) -> R {
        self.pace.unlimited(run)
    }

    pub fn add_bodies(&self, bodies: Vec<(FuncId, Body)>, heirs: Vec<(FuncId, Heir)>, depth: usize) {
        self.suspension.borrow_mut().forget();
        let all = &mut *self.bodies.borrow_mut();
        all.add(bodies, depth);
        all.add_heirs(heirs);
    }

    pub fn settle_heirs(&self) {
        self.bodies.borrow_mut().settle();
    }

    /// Whether it can reach a binding that suspends.
    pub fn can_suspend(&self, function: &Function) -> bool {
        self.suspension.borrow_mut().can_suspend(&function.runtime().registry(), &self.bodies.borrow(), function.id())
    }

    /// # Safety
    /// `slots` must be ready for a call of `function`. The arguments and the runtime must outlive the task.
    pub unsafe fn start_task(&self, function: &Function, slots: &[u64]) -> Result<Task, Exception> {
        // SAFETY: the caller's promise; and the runtime keeps us, and so the code.
        unsafe { Task::new(&*self.bytecode(function, true)?, slots.to_vec()) }
    }

    pub fn dump(&self, function: &Function, stage: Stage) -> Result<String, Exception> {
        let (runtime, ir) = (function.runtime(), self.ir(function)?);
        let registry = runtime.registry();
        let text = match stage {
            Stage::Ir => ir.to_text(&registry),
            Stage::Asm => self.machine_code.disassemble(&ir, runtime)?,
            Stage::Bytecode => {
                let mut names = FxHashMap::default();
                for inst in ir.insts() {
                    let (address, name) = match &inst.op {
                        Op::Symbol(symbol) => (runtime.resolve(symbol)?, ophan_ir::symbol_text(symbol, &registry)),
                        Op::Call(call) => match call.target {
                            Target::Script(id) | Target::Host(id) => {
                                (runtime.resolve(&Symbol::Function(id))?, registry.function_name(id))
                            }
                            Target::Helper(helper) => (helper.entry() as usize as u64, format!("{helper:?}")),
                            Target::Indirect => continue,
                        },
                        _ => continue,
                    };
                    names.insert(address, name);
                }
                Code::compile(&ir, runtime, &self.vm)?.disassemble(&|address| names.get(&address).cloned())
            }
        };
        Ok(format!("{}\n{text}", registry.declaration(function.id())))
    }

    /// Whether the function may be suspended in the middle, which only a VM frame can be.
    fn needs_frames(&self, function: &Function, purpose: Purpose) -> bool {
        purpose == Purpose::Turn || (purpose == Purpose::Task && self.can_suspend(function))
    }

    fn with_forms<R>(&self, function: &Function, work: impl FnOnce(&mut Forms) -> R) -> R {
        work(self.forms.borrow_mut().entry(function.id()).or_default())
    }

    fn ir(&self, function: &Function) -> Result<Arc<ophan_ir::Function>, Exception> {
        if let Some(ir) = self.with_forms(function, |forms| forms.ir.clone()) {
            return Ok(ir);
        }
        let ir = self.build_ir(function, false)?;
        if self.backend == Backend::Auto {
            self.with_forms(function, |forms| forms.ir = Some(ir.clone()));
        }
        Ok(ir)
    }

    fn build_ir(&self, function: &Function, is_for_task: bool) -> Result<Arc<ophan_ir::Function>, Exception> {
        let (id, registry, bodies) = (function.id(), &*function.runtime().registry(), &*self.bodies.borrow());
        let confinement = &*self.confinement.borrow();
        let tenancy_of = |id| confinement.tenancy_of(registry, bodies, id);
        let tenancy = tenancy_of(id);
        let gated = |mut ir| {
            tenancy.into_iter().for_each(|tenancy| ophan_ir::add_gate(registry, &mut ir, tenancy));
            verify(registry, &ir);
            ir
        };
        let Some((body, depth)) = bodies.get(id) else {
            return match registry[id].kind {
                FuncKind::Import { .. } => Ok(Arc::new(gated(ophan_ir::lower_import(registry, id)))),
                _ => Err(Exception::new("The function's module has been discarded")),
            };
        };
        let (optimize, probes, may_pause) = (self.optimize, self.probes, self.time_slicing);
        let callees = &mut *self.callees.borrow_mut();
        let build = || {
            let mut ir = ophan_ir::lower(registry, id, body, probes);
            if optimize {
                verify(registry, &ir);
                let may_inline = |callee| !is_for_task && tenancy_of(callee).is_none_or(|it| Some(it) == tenancy);
                ir.may_pause = may_pause;
                ophan_ir::optimize(
                    &mut ir,
                    registry,
                    &|callee| may_inline(callee).then(|| bodies.body(callee))?,
                    callees,
                );
            }
            gated(ir)
        };
        let ir = Arc::new(contained(|| Ok(ophan_ir::with_room(function.runtime(), *depth, build)))?);
        let literal = |inst: &ophan_ir::Inst| {
            if let Op::Symbol(Symbol::String(text)) = &inst.op { Some(text.clone()) } else { None }
        };
        self.with_forms(function, |forms| forms.literals.extend(ir.insts().filter_map(literal)));
        Ok(ir)
    }

    fn bytecode(&self, function: &Function, is_for_task: bool) -> Result<Rc<Code>, Exception> {
        if let Some(code) = self.with_forms(function, |forms| forms.bytecode.clone()) {
            return Ok(code);
        }
        function.runtime().pause(|| self.make_bytecode(function, is_for_task))
    }

    fn make_bytecode(&self, function: &Function, is_for_task: bool) -> Result<Rc<Code>, Exception> {
        let is_for_task = is_for_task || self.time_slicing || self.waits(function);
        let ir = if is_for_task { self.build_ir(function, true) } else { self.ir(function) }?;
        let code = Rc::new(contained(|| Code::compile(&ir, function.runtime(), &self.vm))?);
        function.bytecode.set(Rc::as_ptr(&code).cast());
        self.with_forms(function, |forms| {
            (forms.bytecode, forms.frame_ir) = (Some(code.clone()), is_for_task.then_some(ir))
        });
        Ok(code)
    }

    /// Sends calls of a function that has no code yet to the VM, which in `Auto` counts them.
    fn start_in_vm(&self, function: &Function, is_for_task: bool) -> Result<(), Exception> {
        self.bytecode(function, is_for_task)?;
        interpret_for(function, if self.backend == Backend::Auto { self.calls_until_hot(function) } else { u32::MAX });
        Ok(())
    }

    /// Gives the function machine code at once unless that is impossible, and says whether it has some.
    fn make_native(&self, function: &Function) -> Result<bool, Exception> {
        if self.with_forms(function, |forms| forms.is_native.is_none()) {
            let runtime = function.runtime();
            let ir = runtime.pause(|| self.ir(function))?;
            let code = runtime.pause(|| self.machine_code.compile(&ir, runtime))?;
            self.adopt(function, code);
            self.with_forms(function, |forms| forms.ir = code.is_none().then_some(ir));
        }
        Ok(!function.native.get().is_null())
    }

    /// Sends the function's calls to its machine code from now on, or notes that it can have none.
    fn adopt(&self, function: &Function, code: Option<Native>) {
        self.with_forms(function, |forms| forms.is_native = Some(code.is_some()));
        if let Some(Native { address, entry }) = code {
            function.native.set(address);
            function.entry.set(entry);
            function.countdown.set(0);
        }
    }
}

impl Drop for Tiers {
    fn drop(&mut self) {
        if self.is_exiting.get() {
            std::mem::forget(self.bodies.take());
        }
    }
}

fn verify(registry: &Registry, ir: &ophan_ir::Function) {
    debug_assert_eq!(ophan_ir::verify(ir), Ok(()), "{}\n{}", registry.function_name(ir.id), ir.to_text(registry));
}

/// The function must have bytecode. The VM runs that so many times before it asks again.
fn interpret_for(function: &Function, calls: u32) {
    function.entry.set(ophan_vm::interpret);
    function.countdown.set(calls);
}

/// Machine code that is ready to run.
#[derive(Clone, Copy)]
struct Native {
    /// What other machine code calls.
    address: *const u8,
    entry: Entry,
}

/// Compiling is asked for by running code, through which a panic cannot unwind: it would abort the host.
fn contained<R>(compile: impl FnOnce() -> Result<R, Exception>) -> Result<R, Exception> {
    catch_unwind(AssertUnwindSafe(compile)).unwrap_or_else(|_| Err(Exception::new("Internal error in the compiler")))
}

impl Policy for Tiers {
    fn should_interpret(&self, function: &Function, purpose: Purpose) -> Result<bool, Exception> {
        let has_bytecode = !function.bytecode.get().is_null();
        if self.backend != Backend::Vm && self.needs_frames(function, purpose) {
            // It may have machine code as well, for calls outside tasks, so this is asked again each time.
            return if has_bytecode { Ok(true) } else { self.bytecode(function, true).map(|_| true) };
        }
        if !function.native.get().is_null() || self.backend == Backend::Jit && self.make_native(function)? {
            return Ok(false);
        }
        if self.backend == Backend::Auto && has_bytecode {
            let Some(calls) = self.promote(function) else { return Ok(false) };
            interpret_for(function, calls);
        } else {
            self.start_in_vm(function, self.needs_frames(function, purpose))?;
        }
        Ok(true)
    }

    fn finish_loop(&self, function: &Function, at: &LoopEntry, purpose: Purpose) -> Option<Entry> {
        if self.backend != Backend::Auto || self.needs_frames(function, purpose) {
            return None;
        }
        self.sample_loop(function, at)
    }
}

impl Executor for Tiers {
    fn prepare(&self, function: &Function) -> Result<(), Exception> {
        self.should_interpret(function, Purpose::Call).map(drop)
    }
}
