//! Checks what the back ends rely on:
//!
//! - each value is defined once, before all its uses;
//! - operands, results, jump arguments and returned values have the right types;
//! - an instruction that can raise ends its block, and only such a block ends in `Try`;
//! - only jumps lead to a block with parameters;
//! - on every path, the function releases or hands on as many counts as it takes.

use ophan_runtime::layout::Scalar;
use ophan_types::Primitive;
use ophan_types::numeric::BinaryOp;
use rustc_hash::FxHashMap;

use crate::cfg::{Cfg, Dominators};
use crate::{BlockId, End, Function, Inst, Op, Ty, Value};

/// Says what is wrong, and in which block.
pub fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let mut verifier = Verifier {
        function,
        dominators: Dominators::new(&cfg),
        definitions: FxHashMap::default(),
        counts_on_entry: FxHashMap::from_iter([(Function::ENTRY, 0)]),
        nulls: function.insts().filter(|inst| inst.op == Op::Const(0)).map(|inst| inst.results[0]).collect(),
    };
    cfg.order.iter().try_for_each(|&block| verifier.block(block).map_err(|fault| format!("b{}: {fault}", block.0)))
}

struct Verifier<'a> {
    function: &'a Function,
    dominators: Dominators,
    definitions: FxHashMap<Value, BlockId>,
    /// How many counts the function holds when each block starts.
    counts_on_entry: FxHashMap<BlockId, isize>,
    /// Null may be released or dropped freely, so it holds no count.
    nulls: rustc_hash::FxHashSet<Value>,
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn block(&mut self, id: BlockId) -> Result<(), String> {
        let block = &self.function[id];
        self.define(&block.params, id)?;
        let mut counts =
            self.counts_on_entry[&id] + if id == Function::ENTRY { 0 } else { self.counted(&block.params) };
        let mut gained_if_ok = 0;
        for (index, inst) in block.insts.iter().enumerate() {
            self.check_uses(&inst.args, id)?;
            ensure(self.is_well_typed(inst), || format!("wrong types in {inst:?}"))?;
            let is_tried = index + 1 == block.insts.len() && matches!(block.end, End::Try { .. });
            ensure(inst.op.can_raise() == is_tried, || format!("misplaced {inst:?}"))?;
            self.define(&inst.results, id)?;
            match &inst.op {
                Op::Retain => counts += 1,
                Op::New => gained_if_ok = 1,
                Op::Call(call) => {
                    counts += isize::from(call.takes_string);
                    gained_if_ok = self.counted(&inst.results) - isize::from(call.takes_string);
                }
                // The count that was in the place is now the function's, to release.
                Op::Store(Scalar::Counted, _) => counts += 1,
                _ => {}
            }
            counts -= self.counted(inst.consumed().as_slice());
        }
        self.check_uses(block.end.operands(), id)?;
        self.end(&block.end, counts, gained_if_ok)
    }

    fn end(&mut self, end: &End, counts: isize, gained_if_ok: isize) -> Result<(), String> {
        let function = self.function;
        let types = |values: &[Value]| values.iter().map(|&value| function.ty(value)).collect::<Vec<_>>();
        let args = if let End::Jump(_, args) = end { &args[..] } else { &[] };
        let counts = counts - self.counted(end.operands());
        for (index, successor) in end.successors().into_iter().enumerate() {
            ensure(types(args) == types(&function[successor].params), || format!("wrong arguments in {end:?}"))?;
            let counts = counts + if index == 0 { gained_if_ok } else { 0 };
            let expected = *self.counts_on_entry.entry(successor).or_insert(counts);
            ensure(counts == expected, || format!("brings {counts} counts to b{}, not {expected}", successor.0))?;
        }
        if let End::Return(values) = end {
            let declared = function.results.iter().map(|result| result.1);
            ensure(declared.eq(types(values)), || "returns the wrong types".to_owned())?;
        }
        ensure(counts == 0 || !end.successors().is_empty(), || format!("leaves with {counts} counts"))
    }

    fn counted(&self, values: &[Value]) -> isize {
        values.iter().filter(|&&value| self.function.ty(value) == Ty::Object && !self.nulls.contains(&value)).count()
            as isize
    }

    fn define(&mut self, values: &[Value], block: BlockId) -> Result<(), String> {
        values.iter().try_for_each(|&value| {
            ensure(self.definitions.insert(value, block).is_none(), || format!("v{} is defined twice", value.0))
        })
    }

    fn check_uses(&self, values: &[Value], block: BlockId) -> Result<(), String> {
        values.iter().try_for_each(|value| {
            let is_defined = self.definitions.get(value).is_some_and(|&home| self.dominators.dominates(home, block));
            ensure(is_defined, || format!("v{} is not defined here", value.0))
        })
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        let types = |values: &[Value]| values.iter().map(|&value| self.function.ty(value)).collect::<Vec<_>>();
        let (args, results) = (types(&inst.args), types(&inst.results));
        let is = |expected_args: &[Ty], expected_results: &[Ty]| args == expected_args && results == expected_results;
        let pointer = args.first().copied().filter(|ty| matches!(ty, Ty::Object | Ty::Address));
        match inst.op {
            Op::Const(_) | Op::Symbol(_) => args.is_empty() && results.len() == 1,
            Op::Unary(_, ty) => is(&[ty.into()], &[ty.into()]),
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar, ty) => is(&[ty.into(), Ty::I32], &[ty.into()]),
            Op::Binary(_, ty) | Op::Divide(_, ty) => is(&[ty.into(), ty.into()], &[ty.into()]),
            Op::Compare(_, Primitive::Uint64) if pointer.is_some() => is(&[Ty::Object, Ty::Object], &[Ty::I32]),
            Op::Compare(_, ty) => is(&[ty.into(), ty.into()], &[Ty::I32]),
            Op::Convert(from, to) => is(&[from.into()], &[to.into()]),
            Op::Load(scalar, _) => pointer.is_some_and(|base| is(&[base], &[scalar.into()])),
            Op::Store(scalar, _) => pointer.is_some_and(|base| is(&[base, scalar.into()], &[])),
            Op::Offset(_) => pointer.is_some() && args.len() == 1 && results.len() == 1,
            Op::Element { .. } => is(&[Ty::Object, Ty::I32], &[Ty::Address]),
            Op::Append { .. } => is(&[Ty::Object], &[Ty::Address]),
            Op::Bound => is(&[Ty::I32, Ty::I32], &[]),
            Op::StringEquals => is(&[Ty::Object, Ty::Object], &[Ty::I32]),
            Op::StringLength => is(&[Ty::Object], &[Ty::I32]),
            Op::StringByte => is(&[Ty::Object, Ty::I32], &[Ty::I32]),
            Op::Require(_) => pointer.is_some_and(|base| is(&[base], &[])),
            Op::Retain => is(&[Ty::Object], &[Ty::Object]),
            Op::Release { .. } => is(&[Ty::Object], &[]),
            Op::New => is(&[Ty::Address], &[Ty::Object]),
            Op::Downcast | Op::ExactCast => is(&[Ty::Object, Ty::Address], &[Ty::Object]),
            Op::Method { .. } => is(&[Ty::Object], &[Ty::Address]),
            Op::Call(ref call) => call.result_slots.len() == results.len(),
            Op::Enter { .. } | Op::Charge => is(&[], &[]),
        }
    }
}

#[cfg(test)]
mod tests {
    use ophan_types::FuncId;

    use super::*;

    /// A function of one handle, with one block.
    fn verify_block(build: impl FnOnce(Value, Value) -> Vec<(Op, Value, Option<Value>)>) -> Result<(), String> {
        let mut function = Function::new(FuncId(0));
        let (param, other) = (function.add_value(Ty::Object), function.add_value(Ty::Object));
        function[Function::ENTRY].params.push(param);
        let inst = |(op, arg, result): (Op, Value, Option<Value>)| Inst {
            op,
            args: [arg][..].into(),
            results: result.into_iter().collect(),
            site: None,
        };
        function[Function::ENTRY].insts = build(param, other).into_iter().map(inst).collect();
        verify(&function)
    }

    const RELEASE: Op = Op::Release { is_string: false };

    #[test]
    fn accepts_a_count_that_is_released() {
        assert_eq!(verify_block(|param, count| vec![(Op::Retain, param, Some(count)), (RELEASE, count, None)]), Ok(()));
    }

    #[test]
    fn names_each_fault() {
        let fault = |result: Result<(), String>, text: &str| {
            assert!(result.as_ref().is_err_and(|e| e.contains(text)), "{result:?}")
        };
        fault(verify_block(|param, count| vec![(Op::Retain, param, Some(count))]), "leaves with 1 counts");
        fault(verify_block(|param, _| vec![(RELEASE, param, None)]), "leaves with -1 counts");
        fault(verify_block(|_, other| vec![(RELEASE, other, None)]), "v1 is not defined");
        fault(verify_block(|param, _| vec![(Op::Retain, param, Some(param))]), "v0 is defined twice");
        fault(verify_block(|param, other| vec![(Op::StringLength, param, Some(other))]), "wrong types");
        fault(
            verify_block(|param, _| vec![(Op::Require(ophan_runtime::Fault::NullPointer), param, None)]),
            "misplaced",
        );
    }
}
