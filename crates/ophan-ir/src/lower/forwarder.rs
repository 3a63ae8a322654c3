//! Functions that only pass their arguments on.

use ophan_runtime::layout::Scalar;
use ophan_runtime::{Fault, Symbol};
use ophan_types::{FuncId, FuncKind, Registry};

use super::builder::Builder;
use super::call::call_op;
use super::declare_signature;
use crate::{End, Function, Op, Target, Ty, optimize};

/// For an import, its body. For any other function, what machine code calls where that function has no machine
/// code of its own: a call of its `entry`.
pub fn lower_forwarder(registry: &Registry, id: FuncId) -> Function {
    let mut builder = Builder::new(id);
    declare_signature(&mut builder, registry);
    let mut args = builder.function.params().to_vec();
    let target = match registry[id].kind {
        FuncKind::Import { .. } => {
            // Imports can be bound to each other in a ring.
            builder.emit(Op::Enter { depth: 0 }, &[], &[]);
            let import = builder.value(Op::Symbol(Symbol::Function(id)), &[], Ty::Address);
            let load = Op::Load(Scalar::Address, ophan_runtime::Function::IMPORT_OFFSET);
            let bound = builder.value(load, &[import], Ty::Address);
            builder.emit(Op::Require(Fault::UnboundFunction), &[bound], &[]);
            args.push(bound);
            Target::Indirect
        }
        FuncKind::Host(_) => Target::Host(id),
        FuncKind::Script | FuncKind::Abstract => Target::Entry(id),
    };
    let (op, types) = call_op(target, &builder.function.results, false);
    let results = builder.emit(op, &args, &types);
    builder.end(End::Return(results));
    optimize::simplify(&mut builder.function);
    builder.function
}
