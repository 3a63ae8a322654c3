//! Calls of the library that are made on each other's results, lowered so that the value between them is never made.

use ophan_check::tree::{Argument, Call, Callee, ExprId, ExprKind};
use ophan_types::{FuncDef, FuncId, Intrinsic, Param, Type, TypeId};

use super::Lowering;
use super::place::{self, Place};
use crate::Target;
use crate::ir::Values;

/// A call on `container[key]`, and the container's method that does both.
#[derive(Clone, Copy)]
pub(super) struct EntryFusion<'a> {
    call: &'a Call,
    entry: ExprId,
    lookup: &'a Call,
    method: FuncId,
}

fn are_alike(a: &[Param], b: &[Param]) -> bool {
    a.iter().map(|param| (param.ty, param.passing)).eq(b.iter().map(|param| (param.ty, param.passing)))
}

impl<'a> Lowering<'a> {
    /// The value of the call, unless it is to be lowered on its own.
    pub(super) fn fused_call(&mut self, id: ExprId) -> Option<Values> {
        if self.appending(id).is_some() {
            return Some(self.concatenation(id));
        }
        let fusion = self.entry_fusion(id)?;
        let gives_same = self.registry[fusion.method].signature.result == self.signature_of(fusion.call).result;
        gives_same.then(|| self.call_on_entry(fusion))
    }

    fn method_call(&self, id: ExprId) -> Option<(&'a Call, &'a FuncDef, ExprId)> {
        let ExprKind::Call(call) = &self.body[id].kind else { return None };
        let (Callee::Direct(callee) | Callee::Virtual(callee)) = call.callee else { return None };
        Some((call, &self.registry[callee], call.receiver?))
    }

    fn marked_call(&self, id: ExprId, intrinsic: Intrinsic) -> Option<(&'a Call, &'a FuncDef, ExprId)> {
        self.method_call(id).filter(|(_, def, _)| def.intrinsic == Some(intrinsic))
    }

    /// The method of `owner` that stands in for `def`, and takes so many parameters before those of `def`.
    fn stand_in(&self, owner: TypeId, def: &FuncDef, more: usize, fits: impl Fn(&FuncDef) -> bool) -> Option<FuncId> {
        self.registry[owner].methods.iter().copied().find(|&id| {
            let method = &self.registry[id];
            method.intrinsic.is_some_and(Intrinsic::is_stand_in)
                && method.name[1..] == def.name
                && are_alike(&method.signature.params[more..], &def.signature.params)
                && fits(method)
        })
    }

    /// For the last `+` of `a + b + c`: its call, its left operand, and the method that appends `c` to that.
    fn appending(&self, id: ExprId) -> Option<(&'a Call, ExprId, FuncId)> {
        let (call, def, left) = self.marked_call(id, Intrinsic::Concat)?;
        self.marked_call(left, Intrinsic::Concat).filter(|_| call.receiver_first)?;
        Some((call, left, self.stand_in(TypeId::STRING, def, 0, |_| true)?))
    }

    /// Nothing else holds what the first `+` of a chain gives, so the other pieces are appended to it in place.
    fn concatenation(&mut self, mut id: ExprId) -> Values {
        let mut pieces = Vec::new();
        while let Some((call, left, append)) = self.appending(id) {
            pieces.push((id, call, append));
            id = left;
        }
        let mark = self.builder.mark();
        let start = self.value(id);
        let text = Place::Variables(self.variables(&start, Type::STRING, mark));
        for (id, call, append) in pieces.into_iter().rev() {
            let mark = self.builder.mark();
            let slots = self.arguments(call, self.signature_of(call));
            self.locate(self.body[id].span);
            let (args, results) = slots.after(&[place::take(&mut self.builder, &text)]);
            self.emit_on_string(Target::Host(append), &args, &results, &text);
            self.builder.release_to(mark);
        }
        self.load(&text, Type::STRING)
    }

    /// For a call on `container[key]` that can be fused with it. Where the call gives the entry, the fusion gives nothing.
    pub(super) fn entry_fusion(&self, id: ExprId) -> Option<EntryFusion<'a>> {
        let (call, def, entry) = self.method_call(id)?;
        let (lookup, lookup_def, _) = self.marked_call(entry, Intrinsic::Entry)?;
        // Either would run script code that can tell whether the entry is there yet.
        let has_late_arguments = self.comes_first(call) && !call.args.is_empty();
        let is_copied = |arg: &Argument| matches!(*arg, Argument::In(it) if self.registry.is_object(self.body[it].ty));
        if has_late_arguments || call.args.iter().any(is_copied) {
            return None;
        }
        let result = if def.signature.returns_reference { Type::VOID } else { def.signature.result };
        let method = self.stand_in(lookup_def.owner?, def, 1, |method| {
            method.traits.is_const == lookup_def.traits.is_const && method.signature.result == result
        })?;
        Some(EntryFusion { call, entry, lookup, method })
    }

    /// The result is a number, or nothing.
    pub(super) fn call_on_entry(&mut self, EntryFusion { call, entry, lookup, method }: EntryFusion<'a>) -> Values {
        let (mark, receiver) = (self.builder.mark(), lookup.receiver.expect("an entry is of a container"));
        let mut slots = self.arguments(call, self.signature_of(call));
        let outputs = slots.results.len();
        slots.results.extend((slots.args.len() as u32..).zip(self.types(self.registry[method].signature.result)));

        let early = self.comes_first(lookup).then(|| self.value(receiver));
        let key = self.arguments(lookup, self.signature_of(lookup)).args;
        let container = early.unwrap_or_else(|| self.value(receiver));
        self.locate(self.body[entry].span);
        self.require(container[0]);

        let (args, results) = slots.after(&[&container[..], &key].concat());
        let results = self.emit_call(Target::Host(method), &args, &results);
        self.write_back(call, &slots, &results[..outputs]);
        self.builder.release_to(mark);
        results[outputs..].into()
    }
}
