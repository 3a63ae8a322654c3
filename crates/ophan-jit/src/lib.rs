//! Internal to Ophan: machine code through Cranelift.
//!
//! Machine code calls machine code with the arguments in registers, after the depth that is left, and gets back a
//! status before the results. Fuel lives in Cranelift's pinned register, and goes back to the runtime around each
//! call that may run a script by another way. Everything else reaches machine code through an adapter from slots.

#![allow(unsafe_code)]

mod arithmetic;
mod calls;
mod emit;
mod glue;
mod memory;
mod objects;
mod translate;

use std::cell::RefCell;
use std::collections::hash_map;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir as clif};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ophan_ir::{self as ir, BlockId, Ty, Value};
use ophan_runtime::{Entry, Exception, Runtime};
use rustc_hash::FxHashMap;

use crate::emit::Emitter;
use crate::glue::{Failures, Stubs};
use crate::memory::CodeMemory;
use crate::translate::Start;

/// Cranelift's time grows faster than a function does, so a larger one is better left to the VM.
const MOST_INSTRUCTIONS: usize = 20_000;
/// Nor does its register allocator cope with thousands of values that live through thousands of blocks.
const MOST_PRESSURE: usize = 1_000_000;
/// A frame is touched before the stack is checked, so it must fit well inside the runtime's reserve.
const LARGEST_FRAME: u32 = 24 << 10;

/// Why a function has no machine code.
#[derive(Clone, Debug)]
pub enum Error {
    /// The VM can run it instead.
    Unsupported(String),
    Raised(Exception),
}

fn unsupported(reason: impl ToString) -> Error {
    Error::Unsupported(reason.to_string())
}

/// Machine code that is freed together, when this is dropped.
#[derive(Default)]
pub struct Region {
    memory: CodeMemory,
    failures: Failures,
}

/// Valid for as long as its [`Region`], the [`Jit`] and the runtime.
pub struct Compiled {
    pub native: *const u8,
    /// Calls whatever the function's `native` is.
    pub entry: Entry,
}

type Shape = (Vec<Ty>, Vec<(u32, Ty)>);

/// The compiler, and the machine code, of one runtime.
pub struct Jit(RefCell<State>);

struct State {
    backend: Backend,
    stubs: Stubs,
    adapters: FxHashMap<Shape, *const u8>,
}

struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    /// For the stubs and the adapters.
    memory: CodeMemory,
}

impl Jit {
    /// Fails on a processor that is not supported, and on a system that refuses executable memory.
    pub fn new(runtime: &Runtime) -> Result<Self, Error> {
        if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
            return Err(unsupported("there is machine code only for x86-64 and AArch64"));
        }
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("enable_pinned_reg", "true"),
            ("enable_multi_ret_implicit_sret", "true"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).expect("Cranelift has these settings");
        }
        let isa = cranelift_native::builder().map_err(unsupported)?.finish(settings::Flags::new(flags));
        let mut backend =
            Backend { isa: isa.map_err(unsupported)?, context: Context::new(), memory: CodeMemory::default() };
        let stubs = Stubs::compile(&mut backend, runtime)?;
        Ok(Self(RefCell::new(State { backend, stubs, adapters: FxHashMap::default() })))
    }

    pub fn compile(&self, function: &ir::Function, runtime: &Runtime, region: &mut Region) -> Result<Compiled, Error> {
        let state = &mut *self.0.borrow_mut();
        state.translate(function, runtime, Start::Call, region)?;
        let native = state.backend.install(runtime, Some(region))?;
        let shape = (function.params().iter().map(|&param| function.ty(param)).collect(), function.results.clone());
        let adapter = match state.adapters.entry(shape) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(new) => {
                let adapter = glue::compile_adapter(&mut state.backend, runtime, &new.key().0, &new.key().1)?;
                *new.insert(adapter)
            }
        };
        // SAFETY: an adapter has that signature.
        Ok(Compiled { native, entry: unsafe { std::mem::transmute::<*const u8, Entry>(adapter) } })
    }

    /// Code that finishes a call from `block` on. Its slots are the `live` values, and then the results.
    pub fn compile_from(
        &self,
        function: &ir::Function,
        runtime: &Runtime,
        block: BlockId,
        live: &[Value],
        region: &mut Region,
    ) -> Result<Entry, Error> {
        let state = &mut *self.0.borrow_mut();
        state.translate(function, runtime, Start::Loop { block, live }, region)?;
        // SAFETY: it was translated with that signature.
        Ok(unsafe { std::mem::transmute::<*const u8, Entry>(state.backend.install(runtime, Some(region))?) })
    }

    pub fn disassemble(&self, function: &ir::Function, runtime: &Runtime) -> Result<String, Error> {
        let state = &mut *self.0.borrow_mut();
        state.translate(function, runtime, Start::Call, &mut Region::default())?;
        state.backend.context.set_disasm(true);
        Ok(state.backend.compile(runtime)?.vcode.clone().unwrap_or_default())
    }
}

impl State {
    fn translate(
        &mut self,
        function: &ir::Function,
        runtime: &Runtime,
        start: Start<'_>,
        region: &mut Region,
    ) -> Result<(), Error> {
        if function.size() > MOST_INSTRUCTIONS || register_pressure(function) > MOST_PRESSURE {
            return Err(unsupported("the function is too large"));
        }
        let signature = match start {
            Start::Call => translate::native_signature(function),
            Start::Loop { .. } => self.backend.entry_signature(),
        };
        let (stubs, failures) = (self.stubs, &mut region.failures);
        self.backend
            .build(runtime, signature, |emitter| translate::translate(emitter, function, start, stubs, failures))
    }
}

/// About how many blocks each value lives through, summed over the values.
fn register_pressure(function: &ir::Function) -> usize {
    let cfg = ir::cfg::Cfg::new(function);
    let cold = cfg.cold_blocks(function);
    let mut last_seen = vec![None; function.value_count()];
    let mut pressure = 0;
    for (position, &id) in cfg.order.iter().filter(|id| !cold[id.index()]).enumerate() {
        let computed =
            function[id].insts.iter().filter(|inst| !matches!(inst.op, ir::Op::Const(_) | ir::Op::Symbol(_)));
        let defined = computed.flat_map(|inst| &inst.results).chain(&function[id].params);
        defined.for_each(|value| last_seen[value.index()] = Some(position));
        for value in function[id].operands() {
            pressure +=
                last_seen[value.index()].as_mut().map_or(0, |seen| position - std::mem::replace(seen, position));
        }
    }
    pressure
}

impl Backend {
    fn entry_signature(&self) -> Signature {
        emit::signature(self.isa.default_call_conv(), [Ty::Address; 2], [Ty::I32])
    }

    /// Starts a new function, and lets `body` fill it from its first block on.
    fn build(
        &mut self,
        runtime: &Runtime,
        signature: Signature,
        body: impl FnOnce(&mut Emitter<'_>) -> Result<(), Exception>,
    ) -> Result<(), Error> {
        self.context.clear();
        self.context.func = clif::Function::with_name_signature(clif::UserFuncName::default(), signature);
        let mut scratch = FunctionBuilderContext::new();
        let builder = FunctionBuilder::new(&mut self.context.func, &mut scratch);
        let mut emitter = Emitter::new(builder, runtime, self.isa.default_call_conv());
        body(&mut emitter).map_err(Error::Raised)?;
        emitter.builder.seal_all_blocks();
        emitter.builder.finalize(self.isa.frontend_config());
        Ok(())
    }

    fn compile(&mut self, runtime: &Runtime) -> Result<&cranelift_codegen::CompiledCode, Error> {
        let (context, isa) = (&mut self.context, &*self.isa);
        let outcome = ir::with_room(runtime, 0, || {
            context.compile(isa, &mut ControlPlane::default()).map(drop).map_err(|error| format!("{:?}", error.inner))
        });
        debug_assert!(!outcome.as_ref().is_err_and(|error| error.contains("Verifier")), "{outcome:?}");
        outcome.map_err(Error::Unsupported)?;
        Ok(self.context.compiled_code().expect("it has just been compiled"))
    }

    /// Compiles the function that was built last, and gives its address.
    fn install(&mut self, runtime: &Runtime, region: Option<&mut Region>) -> Result<*const u8, Error> {
        self.compile(runtime)?;
        let buffer = &self.context.compiled_code().expect("it has just been compiled").buffer;
        if !buffer.relocs().is_empty() {
            return Err(unsupported("this processor lacks an instruction that the function needs"));
        }
        if buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset > LARGEST_FRAME) {
            return Err(unsupported("the function's frame is too large"));
        }
        region.map_or(&mut self.memory, |region| &mut region.memory).add(buffer.data()).map_err(unsupported)
    }
}
