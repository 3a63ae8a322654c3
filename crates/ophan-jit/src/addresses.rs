//! What a function's machine code must know of the engine. It is looked up on the engine's thread, so that compiling
//! needs no engine.

use std::ptr;

use ophan_ir::{self as ir, Op, Target, Value};
use ophan_runtime::shortcut::Route;
use ophan_runtime::{Exception, Runtime};
use ophan_types::{FuncId, TypeId};
use rustc_hash::FxHashMap;

use crate::Installer;

/// The compiler copies these into code, and never follows them.
#[derive(Default)]
pub struct Addresses {
    pub(crate) runtime: u64,
    pub(crate) stack_limit: u64,
    /// A table with the code of each [`Stub`](crate::glue::Stub).
    pub(crate) stubs: u64,
    /// The result of each `Symbol` instruction.
    pub(crate) symbols: FxHashMap<Value, u64>,
    /// The record of each function that is called by name.
    pub(crate) functions: FxHashMap<FuncId, u64>,
    /// The entries of host functions that no sandbox can swap.
    pub(crate) shims: FxHashMap<FuncId, u64>,
    /// The host functions that have a shortcut, with the shims that those stand for.
    pub(crate) shortcuts: FxHashMap<FuncId, (Route, u64)>,
    pub(crate) interface_numbers: FxHashMap<TypeId, u32>,
}

impl Addresses {
    /// Links all that `function` mentions, for code that `installer` will install.
    pub fn of(function: &ir::Function, runtime: &Runtime, installer: &Installer) -> Result<Self, Exception> {
        let mut this = Self {
            runtime: ptr::from_ref(runtime) as u64,
            stack_limit: runtime.stack_limit() as u64,
            stubs: installer.stub_table(),
            ..Self::default()
        };
        for inst in function.insts() {
            match &inst.op {
                Op::Symbol(symbol) => _ = this.symbols.insert(inst.results[0], runtime.resolve(symbol)?),
                &Op::Method { interface: Some(id), .. } => {
                    this.interface_numbers.insert(id, runtime.interface_number(id));
                }
                Op::Call(call) => {
                    let (Target::Script(id) | Target::Host(id)) = call.target else { continue };
                    let callee = runtime.function(id);
                    this.functions.insert(id, ptr::from_ref(callee) as u64);
                    this.shortcuts
                        .extend(runtime.shortcut(id).map(|(route, shim)| (id, (route, shim as usize as u64))));
                    if callee.is_host() && runtime.registry()[id].group.is_empty() {
                        this.shims.insert(id, callee.entry.get() as usize as u64);
                    }
                }
                _ => {}
            }
        }
        Ok(this)
    }
}
