//! Code between scripts and Rust that is compiled once and shared.

use cranelift_codegen::ir::Signature;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::isa::CallConv;
use ophan_ir::{self as ir, Ty};
use ophan_runtime::{Fault, Frame, Function, Runtime, helpers};

use crate::emit::{self, Emitter};

/// What to do when one instruction fails, before its clean-up.
pub(crate) struct Failure {
    /// What to raise, unless a callee has raised already.
    pub fault: Option<Fault>,
    pub frames: Box<[Frame]>,
}

/// Boxed, because code points to them.
pub(crate) type Failures = Vec<Box<Failure>>;

pub(crate) extern "C" fn fail(runtime: &Runtime, failure: &Failure) {
    if let Some(fault) = failure.fault {
        let _ = runtime.raise(fault.into());
    }
    runtime.add_frames(&failure.frames);
}

/// For what is rare. Code finds these in a table, since it is compiled before they are installed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// `()`. It keeps every register, so a loop need not spill its values on its account.
    Refuel,
    /// `(object or null)`, in the native convention: the short form, for clean-up code.
    Release,
}

impl Stub {
    pub const ALL: [Self; 2] = [Self::Refuel, Self::Release];
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Glue {
    Stub(Stub),
    /// An [`Entry`](ophan_runtime::Entry) for all functions with these parameters and results.
    Adapter {
        params: Vec<Ty>,
        results: Vec<(u32, Ty)>,
    },
}

impl Glue {
    pub fn adapter_for(function: &ir::Function) -> Self {
        let params = function.params().iter().map(|&param| function.ty(param)).collect();
        Self::Adapter { params, results: function.results.clone() }
    }

    pub fn signature(&self, c_convention: CallConv) -> Signature {
        match self {
            Self::Stub(Stub::Refuel) => emit::signature(CallConv::PreserveAll, [], []),
            Self::Stub(Stub::Release) => emit::signature(CallConv::Tail, [Ty::Object], []),
            Self::Adapter { .. } => emit::entry_signature(c_convention),
        }
    }

    pub fn emit(&self, emitter: &mut Emitter<'_>) {
        match self {
            Self::Stub(Stub::Refuel) => {
                let runtime = emitter.runtime();
                emitter.call_rust(helpers::refuel as *const (), &[runtime], &[]);
                emitter.return_values(&[]);
            }
            Self::Stub(Stub::Release) => {
                let object = emitter.params[0];
                emitter.lending_fuel(|emitter| emitter.call_rust(helpers::release as *const (), &[object], &[]));
                emitter.return_values(&[]);
            }
            Self::Adapter { params, results } => emit_adapter(emitter, params, results),
        }
    }
}

fn emit_adapter(emitter: &mut Emitter<'_>, params: &[Ty], results: &[(u32, Ty)]) {
    let (function, slots) = (emitter.params[0], emitter.params[1]);
    let (saved, depth_left) = emitter.enter_from_rust();
    let mut args = vec![depth_left];
    args.extend(params.iter().zip(0..).map(|(&ty, slot)| emitter.load_slot(ty, slots, slot)));
    let native = emitter.load(I64, function, Function::NATIVE_OFFSET);
    let types: Vec<_> = [Ty::I32].into_iter().chain(results.iter().map(|result| result.1)).collect();
    // A function that raises returns zeros, which own nothing.
    let returned = emitter.call(CallConv::Tail, native, &args, &types);
    results.iter().zip(&returned[1..]).for_each(|(&(slot, _), &value)| emitter.store_slot(value, slots, slot));
    emitter.return_to_rust(saved, returned[0]);
}
