//! Code between scripts and Rust that is compiled once and shared.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::isa::CallConv;
use ophan_ir::Ty;
use ophan_runtime::{Fault, Frame, Function, Runtime, helpers};

use crate::emit::{self, Emitter};
use crate::{Backend, Error};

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

#[derive(Clone, Copy)]
pub(crate) struct Stubs {
    /// `()`. It keeps every register, so a loop need not spill its values on its account.
    pub refuel: *const u8,
    /// `(object or null)`, in the native convention: the short form, for clean-up code.
    pub release: *const u8,
}

impl Stubs {
    pub fn compile(backend: &mut Backend, runtime: &Runtime) -> Result<Self, Error> {
        let refuel = compile(backend, runtime, emit::signature(CallConv::PreserveAll, [], []), |emitter| {
            let runtime = emitter.address(runtime);
            emitter.call_rust(helpers::refuel as *const (), &[runtime], &[]);
            emitter.return_values(&[]);
        })?;
        let release = compile(backend, runtime, emit::signature(CallConv::Tail, [Ty::Object], []), |emitter| {
            let object = emitter.params[0];
            emitter.lending_fuel(|emitter| emitter.call_rust(helpers::release as *const (), &[object], &[]));
            emitter.return_values(&[]);
        })?;
        Ok(Self { refuel, release })
    }
}

/// An [`Entry`](ophan_runtime::Entry) for all functions with these parameters and results.
pub(crate) fn compile_adapter(
    backend: &mut Backend,
    runtime: &Runtime,
    params: &[Ty],
    results: &[(u32, Ty)],
) -> Result<*const u8, Error> {
    compile(backend, runtime, backend.entry_signature(), |emitter| {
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
    })
}

fn compile(
    backend: &mut Backend,
    runtime: &Runtime,
    signature: cranelift_codegen::ir::Signature,
    body: impl FnOnce(&mut Emitter<'_>),
) -> Result<*const u8, Error> {
    backend.build(runtime, signature, |emitter| {
        body(emitter);
        Ok(())
    })?;
    backend.install(runtime, None)
}
