//! The body of an imported function, which passes its arguments to whatever it is bound to.

use ophan_runtime::layout::Scalar;
use ophan_runtime::{Fault, Symbol};
use ophan_types::{FuncId, Registry};

use super::builder::Builder;
use super::call::call_op;
use super::declare_signature;
use crate::cfg::Cfg;
use crate::{End, Function, Op, Target, Ty, optimize};

pub fn lower_import(registry: &Registry, id: FuncId) -> Function {
    let mut builder = Builder::new(id);
    declare_signature(&mut builder, registry);
    let mut args = builder.function.params().to_vec();
    // Imports can be bound to each other in a ring.
    builder.emit(Op::Enter { depth: 0 }, &[], &[]);
    let import = builder.value(Op::Symbol(Symbol::Function(id)), &[], Ty::Address);
    let load = Op::Load(Scalar::Address, ophan_runtime::Function::IMPORT_OFFSET);
    let bound = builder.value(load, &[import], Ty::Address);
    builder.emit(Op::Require(Fault::UnboundFunction), &[bound], &[]);
    args.push(bound);
    let (op, types) = call_op(registry, Target::Indirect, &builder.function.results, false);
    let results = builder.emit(op, &args, &types);
    builder.end(End::Return(results));
    let cfg = Cfg::new(&builder.function);
    optimize::simplify(&mut builder.function, cfg);
    builder.function
}
