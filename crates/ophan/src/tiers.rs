//! Compiles each function when it is first needed, and decides whether the VM or machine code runs it.

#![allow(unsafe_code)]

mod discard;
mod frames;
#[cfg_attr(not(feature = "jit"), path = "tiers/no_jit.rs")]
mod machine_code;
mod suspension;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

use ophan_check::tree::Body;
use ophan_ir::{BlockId, Op, Probes, Target};
use ophan_runtime::{Entry, Exception, Executor, Function, Runtime, Symbol};
use ophan_types::{FuncId, FuncKind};
use ophan_vm::{Code, LoopEntry, Policy, Purpose, Task, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use self::machine_code::MachineCode;
use self::suspension::Suspension;

/// In `Auto`, a function is compiled after this many calls, by when the VM has cost about as much as compiling will.
const HOT_CALLS: u32 = 2000;
/// And a loop once it has been seen this often when a slice of fuel ran out.
const HOT_SAMPLES: u32 = 2;

/// What runs scripts. A script behaves the same on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Starts in the VM, and compiles what turns out to be hot.
    #[default]
    Auto,
    /// Compiles each function at its first call. What can suspend, or cannot be compiled, runs in the VM.
    Jit,
    /// Never makes machine code.
    Vm,
}

/// A form that a function takes on its way to running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The intermediate code that both back ends start from.
    Ir,
    /// The VM's instructions.
    Bytecode,
    /// Machine code.
    Asm,
}

/// A checked body, and a bound on its depth.
pub(crate) type Bodies = FxHashMap<FuncId, (Body, usize)>;

/// What has been made of one function.
#[derive(Default)]
struct Forms {
    /// Kept where more may be made from it. A loop entry names its values.
    ir: Option<Rc<ophan_ir::Function>>,
    /// What the bytecode was made from, if that is for the frames of tasks.
    frame_ir: Option<Rc<ophan_ir::Function>>,
    bytecode: Option<Rc<Code>>,
    /// The strings that its code points to.
    literals: FxHashSet<Box<[u8]>>,
    /// Whether it has machine code, once that has been tried.
    is_native: Option<bool>,
    loops: FxHashMap<BlockId, Loop>,
}

#[derive(Default)]
struct Loop {
    samples: u32,
    entry: Option<Entry>,
}

pub(crate) struct Tiers {
    backend: Backend,
    optimize: bool,
    /// Any function may be paused wherever it takes fuel.
    pub time_slicing: bool,
    probes: Probes,
    bodies: RefCell<Bodies>,
    forms: RefCell<FxHashMap<FuncId, Forms>>,
    suspension: RefCell<Suspension>,
    vm: Rc<Vm>,
    machine_code: MachineCode,
}

impl Tiers {
    pub fn install(
        runtime: &Runtime,
        backend: Backend,
        optimize: bool,
        time_slicing: bool,
        probes: Probes,
    ) -> Rc<Self> {
        let tiers = Rc::new_cyclic(|this: &Weak<Self>| Self {
            backend,
            optimize,
            time_slicing,
            probes,
            bodies: RefCell::default(),
            forms: RefCell::default(),
            suspension: RefCell::default(),
            vm: Vm::new(this.clone()),
            machine_code: MachineCode::default(),
        });
        runtime.set_executor(tiers.clone());
        tiers
    }

    pub fn add_bodies(&self, bodies: Vec<(FuncId, Body)>, depth: usize) {
        self.suspension.borrow_mut().forget();
        let with_depth = |(id, body): (FuncId, Body)| {
            let depth = depth.min(body.exprs.len() + body.stmts.len());
            (id, (body, depth))
        };
        self.bodies.borrow_mut().extend(bodies.into_iter().map(with_depth));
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
                            Target::Script(id) | Target::Host(id) | Target::Entry(id) => {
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

    fn ir(&self, function: &Function) -> Result<Rc<ophan_ir::Function>, Exception> {
        if let Some(ir) = self.with_forms(function, |forms| forms.ir.clone()) {
            return Ok(ir);
        }
        let ir = self.build_ir(function, false)?;
        if self.backend == Backend::Auto {
            self.with_forms(function, |forms| forms.ir = Some(ir.clone()));
        }
        Ok(ir)
    }

    fn build_ir(&self, function: &Function, is_for_task: bool) -> Result<Rc<ophan_ir::Function>, Exception> {
        let (id, registry, bodies) = (function.id(), &*function.runtime().registry(), &*self.bodies.borrow());
        let Some((body, depth)) = bodies.get(&id) else {
            return match registry[id].kind {
                FuncKind::Script => Err(Exception::new("The function's module has been discarded")),
                _ => Ok(Rc::new(ophan_ir::lower_forwarder(registry, id))),
            };
        };
        let (optimize, probes, may_pause) = (self.optimize, self.probes, self.time_slicing);
        let build = || {
            let verify = |ir: &ophan_ir::Function| {
                debug_assert_eq!(
                    ophan_ir::verify(ir),
                    Ok(()),
                    "{}\n{}",
                    registry.function_name(id),
                    ir.to_text(registry)
                );
            };
            let mut ir = ophan_ir::lower(registry, id, body, probes);
            verify(&ir);
            if optimize {
                ir.may_pause = may_pause;
                ophan_ir::optimize(&mut ir, registry, &|callee| {
                    bodies.get(&callee).filter(|_| !is_for_task).map(|(body, _)| body)
                });
                verify(&ir);
            }
            ir
        };
        let ir = Rc::new(contained(|| Ok(ophan_ir::with_room(function.runtime(), *depth, build)))?);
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
        let is_for_task = is_for_task || self.time_slicing || self.waits(function);
        let ir = if is_for_task { self.build_ir(function, true) } else { self.ir(function) }?;
        let code = Rc::new(contained(|| Code::compile(&ir, function.runtime(), &self.vm))?);
        function.bytecode.set(Rc::as_ptr(&code).cast());
        self.with_forms(function, |forms| {
            (forms.bytecode, forms.frame_ir) = (Some(code.clone()), is_for_task.then_some(ir))
        });
        Ok(code)
    }

    /// Gives the function machine code unless that is impossible, and says whether it has some.
    fn make_native(&self, function: &Function) -> Result<bool, Exception> {
        if let Some(is_native) = self.with_forms(function, |forms| forms.is_native) {
            return Ok(is_native);
        }
        let ir = self.ir(function)?;
        let compiled = self.machine_code.compile(&ir, function.runtime())?;
        if let Some((native, entry)) = compiled {
            function.native.set(native);
            if !function.is_host() {
                function.entry.set(entry);
                function.countdown.set(0);
            }
        } else {
            self.with_forms(function, |forms| forms.ir = Some(ir));
        }
        self.with_forms(function, |forms| forms.is_native = Some(compiled.is_some()));
        Ok(compiled.is_some())
    }
}

/// Compiling is asked for by running code, through which a panic cannot unwind: it would abort the host.
fn contained<R>(compile: impl FnOnce() -> Result<R, Exception>) -> Result<R, Exception> {
    catch_unwind(AssertUnwindSafe(compile)).unwrap_or_else(|_| Err(Exception::new("Internal error in the compiler")))
}

impl Policy for Tiers {
    fn should_interpret(&self, function: &Function, purpose: Purpose) -> Result<bool, Exception> {
        let is_new = function.bytecode.get().is_null() && function.native.get().is_null();
        let countdown = match self.backend {
            Backend::Vm => u32::MAX,
            // It may have machine code as well, for calls outside tasks, so this is asked again each time.
            _ if self.needs_frames(function, purpose) => 0,
            Backend::Auto if is_new => HOT_CALLS,
            Backend::Auto | Backend::Jit if self.make_native(function)? => return Ok(false),
            Backend::Auto | Backend::Jit => u32::MAX,
        };
        if function.bytecode.get().is_null() {
            self.bytecode(function, self.needs_frames(function, purpose))?;
        }
        if countdown > 0 {
            function.entry.set(ophan_vm::interpret);
            function.countdown.set(countdown);
        }
        Ok(true)
    }

    fn finish_loop(&self, function: &Function, at: &LoopEntry, purpose: Purpose) -> Option<Entry> {
        if self.backend != Backend::Auto || self.needs_frames(function, purpose) {
            return None;
        }
        let (samples, entry) = self.with_forms(function, |forms| {
            let known = forms.loops.entry(at.block).or_default();
            known.samples = known.samples.saturating_add(1);
            (known.samples, known.entry)
        });
        if samples != HOT_SAMPLES {
            return entry;
        }
        // Its next call starts in machine code.
        function.countdown.set(0);
        let ir = self.with_forms(function, |forms| forms.frame_ir.clone()).or_else(|| self.ir(function).ok())?;
        let entry = self.machine_code.compile_loop(&ir, function.runtime(), at);
        self.with_forms(function, |forms| forms.loops.entry(at.block).or_default().entry = entry);
        entry
    }
}

impl Executor for Tiers {
    fn prepare(&self, function: &Function) -> Result<(), Exception> {
        self.should_interpret(function, Purpose::Call).map(drop)
    }

    fn compile(&self, function: &Function) -> Result<(), Exception> {
        if self.make_native(function)? {
            return Ok(());
        }
        let forwarder = ophan_ir::lower_forwarder(&function.runtime().registry(), function.id());
        let compiled = self.machine_code.compile(&forwarder, function.runtime())?;
        function.native.set(compiled.ok_or_else(|| Exception::new("There is no room for more machine code"))?.0);
        Ok(())
    }
}
