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

    fn marked_method(&self, owner: TypeId, intrinsic: Intrinsic, fits: impl Fn(&FuncDef) -> bool) -> Option<FuncId> {
        let mut methods = self.registry[owner].methods.iter().copied();
        methods.find(|&id| self.registry[id].intrinsic == Some(intrinsic) && fits(&self.registry[id]))
    }

    /// For the last `+` of `a + b + c`: its call, its left operand, and the method that appends `c` to that.
    fn appending(&self, id: ExprId) -> Option<(&'a Call, ExprId, FuncId)> {
        let (call, def, left) = self.marked_call(id, Intrinsic::Concat)?;
        self.marked_call(left, Intrinsic::Concat).filter(|_| call.receiver_first && def.name == "opAdd")?;
        let takes_same = |append: &FuncDef| are_alike(&append.signature.params, &def.signature.params);
        Some((call, left, self.marked_method(TypeId::STRING, Intrinsic::Append, takes_same)?))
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

    /// The container's method may give nothing where the entry's gives the entry.
    pub(super) fn entry_fusion(&self, id: ExprId) -> Option<EntryFusion<'a>> {
        let (call, def, entry) = self.method_call(id)?;
        let (lookup, lookup_def, _) = self.marked_call(entry, Intrinsic::Entry)?;
        // No script may run between the two calls, nor copy an object into an entry that it could remove meanwhile.
        let is_object = |arg: &Argument| matches!(*arg, Argument::In(it) if self.registry.is_object(self.body[it].ty));
        if self.comes_first(call) && !call.args.is_empty() || call.args.iter().any(is_object) {
            return None;
        }
        let method = self.marked_method(lookup_def.owner?, Intrinsic::OnEntry, |method| {
            let result = if def.signature.returns_reference { Type::VOID } else { def.signature.result };
            method.name.strip_prefix('$') == Some(&def.name)
                && method.traits.is_const == lookup_def.traits.is_const
                && method.signature.result == result
                && are_alike(&method.signature.params[1..], &def.signature.params)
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
