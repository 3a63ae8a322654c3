//! Runs Cranelift. Nothing here touches an engine or executable memory.

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, ir as clif};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ophan_ir as ir;
use rustc_hash::FxHashMap;

use crate::emit::{self, Emitter};
use crate::glue::{Failures, Glue, Stub};
use crate::translate::{self, Start};
use crate::{Addresses, Unsupported, unsupported};

/// Cranelift's time grows faster than a function does, so a larger one is better left to the VM.
const MOST_INSTRUCTIONS: usize = 20_000;
/// Nor does its register allocator cope with thousands of values that live through thousands of blocks.
const MOST_PRESSURE: usize = 1_000_000;
/// A frame is touched before the stack is checked, so it must fit well inside the runtime's reserve.
const LARGEST_FRAME: u32 = 24 << 10;

/// Machine code that can be put at any address.
pub struct Compiled {
    pub(crate) code: Box<[u8]>,
    pub(crate) failures: Failures,
    /// The shared code that it needs.
    pub(crate) glue: Vec<(Glue, Arc<[u8]>)>,
}

/// Serves one runtime, whose address is in the glue that it keeps.
pub struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    glue: FxHashMap<Glue, Arc<[u8]>>,
}

impl Compiler {
    /// Fails on a processor that is not supported.
    pub fn new() -> Result<Self, Unsupported> {
        if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
            return Err(unsupported("there is machine code only for x86-64 and AArch64"));
        }
        let mut flags = settings::builder();
        for (name, value) in [
            // Our own optimiser has done that work, and Cranelift's would move what it hoisted back into the loops.
            ("opt_level", "none"),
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
        Ok(Self { isa: isa.map_err(unsupported)?, context: Context::new(), glue: FxHashMap::default() })
    }

    pub fn compile(
        &mut self,
        function: &ir::Function,
        start: Start<'_>,
        addresses: &Addresses,
    ) -> Result<Compiled, Unsupported> {
        let failures = self.translate(function, start, addresses)?;
        let code = self.finish()?.code_buffer().into();
        let adapter = matches!(start, Start::Call).then(|| Glue::adapter_for(function));
        let needed = Stub::ALL.map(Glue::Stub).into_iter().chain(adapter);
        let glue = needed.map(|glue| self.glue(&glue, addresses).map(|code| (glue, code))).collect::<Result<_, _>>()?;
        Ok(Compiled { code, failures, glue })
    }

    pub fn disassemble(&mut self, function: &ir::Function, addresses: &Addresses) -> Result<String, Unsupported> {
        self.translate(function, Start::Call, addresses)?;
        self.context.set_disasm(true);
        Ok(self.finish()?.vcode.clone().unwrap_or_default())
    }

    fn translate(
        &mut self,
        function: &ir::Function,
        start: Start<'_>,
        addresses: &Addresses,
    ) -> Result<Failures, Unsupported> {
        if function.size() > MOST_INSTRUCTIONS || register_pressure(function) > MOST_PRESSURE {
            return Err(unsupported("the function is too large"));
        }
        let signature = match start {
            Start::Call => translate::native_signature(function),
            Start::Loop { .. } => emit::entry_signature(self.isa.default_call_conv()),
        };
        let mut failures = Failures::new();
        self.build(signature, addresses, |emitter| translate::translate(emitter, function, start, &mut failures));
        Ok(failures)
    }

    fn glue(&mut self, glue: &Glue, addresses: &Addresses) -> Result<Arc<[u8]>, Unsupported> {
        if !self.glue.contains_key(glue) {
            self.build(glue.signature(self.isa.default_call_conv()), addresses, |emitter| glue.emit(emitter));
            let code = self.finish()?.code_buffer().into();
            self.glue.insert(glue.clone(), code);
        }
        Ok(self.glue[glue].clone())
    }

    /// Starts a new function, and lets `body` fill it from its first block on.
    fn build(&mut self, signature: Signature, addresses: &Addresses, body: impl FnOnce(&mut Emitter<'_>)) {
        self.context.clear();
        self.context.func = clif::Function::with_name_signature(clif::UserFuncName::default(), signature);
        let mut scratch = FunctionBuilderContext::new();
        let builder = FunctionBuilder::new(&mut self.context.func, &mut scratch);
        let mut emitter = Emitter::new(builder, addresses, self.isa.default_call_conv());
        body(&mut emitter);
        emitter.builder.seal_all_blocks();
        emitter.builder.finalize(self.isa.frontend_config());
    }

    /// Compiles the function that was built last.
    fn finish(&mut self) -> Result<&CompiledCode, Unsupported> {
        let outcome = self.context.compile(&*self.isa, &mut ControlPlane::default());
        let outcome = outcome.map_err(|error| format!("{:?}", error.inner));
        debug_assert!(!outcome.as_ref().is_err_and(|error| error.contains("Verifier")), "{:?}", outcome.err());
        let code = outcome.map_err(Unsupported)?;
        if !code.buffer.relocs().is_empty() {
            return Err(unsupported("this processor lacks an instruction that the function needs"));
        }
        if code.buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset > LARGEST_FRAME) {
            return Err(unsupported("the function's frame is too large"));
        }
        Ok(code)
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
