//! The gate at the start of a function that belongs to a sandbox; see [`ophan_runtime::sandbox::visit`].

use ophan_runtime::Symbol;
use ophan_runtime::helpers::Helper;
use ophan_runtime::layout::Scalar;
use ophan_runtime::sandbox::Tenancy;
use ophan_runtime::sandbox::visit::Step;
use ophan_types::numeric::{BinaryOp, Comparison};
use ophan_types::{Primitive, Registry};

use super::call::call_op;
use super::passed_types;
use crate::ir::Values;
use crate::{BlockId, End, Function, Inst, Op, Target, Ty, Value};

/// Makes a call from outside its sandbox a visit. This comes after the optimiser, so no gate is ever inlined, and a
/// function that has one may be inlined only into another of the same sandbox.
pub fn add_gate(registry: &Registry, function: &mut Function, tenancy: Tenancy) {
    let (def, params) = (&registry[function.id], Values::from(function.params()));
    let [body, outside, admitted, returned, raised, closed, stood_in, failed] = [(); 8].map(|()| function.add_block());
    function[body].insts = std::mem::take(&mut function[Function::ENTRY].insts);
    function[body].end = std::mem::replace(&mut function[Function::ENTRY].end, End::Unwind);
    let (id, results) = (function.id, function.results.clone());
    let mut gate = Gate { registry, function, at: Function::ENTRY };

    let address = gate.value(Op::Symbol(Symbol::InnermostSandbox), &[], Ty::Address);
    let mut innermost = gate.value(Op::Load(Scalar::Number(Primitive::Int64), 0), &[address], Ty::I64);
    let ignored = if def.traits.is_shared { Tenancy::SHARED_ONLY } else { 0 };
    if ignored != 0 {
        let ignored = gate.constant(ignored, Ty::I64);
        innermost = gate.value(Op::Binary(BinaryOp::Or, Primitive::Int64), &[innermost, ignored], Ty::I64);
    }
    let own = gate.constant(tenancy.bits() | ignored, Ty::I64);
    let is_inside = gate.value(Op::Compare(Comparison::Eq, Primitive::Int64), &[innermost, own], Ty::I32);
    gate.end(End::Branch { condition: is_inside, then: body, otherwise: outside }, outside);

    let this = if def.receiver().is_some() { params[0] } else { gate.constant(0, Ty::Object) };
    let [own, itself] = gate.identity(tenancy);
    let is_admitted = gate.step(Step::Enter, &[own, itself, this], &[(3, Ty::I32)])[0];
    gate.end(End::Branch { condition: is_admitted, then: admitted, otherwise: closed }, admitted);

    let values = gate.call(Target::Script(id), &params, &results);
    gate.end(End::Try { ok: returned, failed: raised }, returned);
    gate.step(Step::Leave, &[], &[]);
    gate.end(End::Return(values), raised);
    gate.step(Step::Unwind, &[], &[]);
    gate.end(End::Try { ok: closed, failed }, closed);

    let (result, is_reference) = (def.signature.result, def.signature.returns_reference);
    let is_made = is_reference || registry.is_object(result);
    let made: Vec<_> = (2..).zip(passed_types(registry, result, is_reference)).filter(|_| is_made).collect();
    let identity = gate.identity(tenancy);
    let made = gate.step(Step::StandIn, &identity, &made);
    gate.end(End::Try { ok: stood_in, failed }, stood_in);
    let others = &results[..results.len() - made.len()];
    let values = others.iter().map(|&(_, ty)| gate.constant(0, ty)).chain(made).collect();
    gate.end(End::Return(values), failed);
}

struct Gate<'a> {
    registry: &'a Registry,
    function: &'a mut Function,
    at: BlockId,
}

impl Gate<'_> {
    /// It has no site, so a visit adds nothing to a trace.
    fn emit(&mut self, op: Op, args: &[Value], types: &[Ty]) -> Values {
        let results: Values = types.iter().map(|&ty| self.function.add_value(ty)).collect();
        self.function[self.at].insts.push(Inst { op, args: args.into(), results: results.clone(), site: None });
        results
    }

    fn value(&mut self, op: Op, args: &[Value], ty: Ty) -> Value {
        self.emit(op, args, &[ty])[0]
    }

    fn constant(&mut self, bits: u64, ty: Ty) -> Value {
        self.value(Op::Const(bits), &[], ty)
    }

    /// Made anew for each step, so that a frame which waits holds neither.
    fn identity(&mut self, tenancy: Tenancy) -> [Value; 2] {
        let function = Op::Symbol(Symbol::Function(self.function.id));
        [self.constant(tenancy.bits(), Ty::I64), self.value(function, &[], Ty::Address)]
    }

    fn call(&mut self, target: Target, args: &[Value], results: &[(u32, Ty)]) -> Values {
        let (mut op, types) = call_op(self.registry, target, results, false);
        if let Op::Call(call) = &mut op {
            call.depth = 0;
        }
        self.emit(op, args, &types)
    }

    fn step(&mut self, step: Step, args: &[Value], results: &[(u32, Ty)]) -> Values {
        self.call(Target::Helper(Helper::Visit(step)), args, results)
    }

    fn end(&mut self, end: End, next: BlockId) {
        self.function[std::mem::replace(&mut self.at, next)].end = end;
    }
}
