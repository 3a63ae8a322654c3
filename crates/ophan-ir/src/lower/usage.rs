//! What a body does with its locals, found before it is lowered.

use ophan_check::tree::{Argument, Body, Call, Callee, ExprId, ExprKind, StmtKind};
use ophan_types::{Intrinsic, Registry, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    /// It keeps its first value.
    Read,
    Changed,
    /// Its address is needed, so it lives in a cell on the heap.
    Referenced,
}

pub(super) fn of_locals(registry: &Registry, body: &Body, returns_reference: bool) -> Vec<Usage> {
    let mut places = Vec::new();
    for expr in &body.exprs {
        match &expr.kind {
            ExprKind::Assign { place, .. } | ExprKind::Modify { place, .. } => places.push((*place, Usage::Changed)),
            ExprKind::Call(call) | ExprKind::New(call) => {
                if changes_receiver(registry, call) && intrinsic(registry, call) != Some(Intrinsic::StringIndex) {
                    places.extend(call.receiver.map(|receiver| (receiver, Usage::Changed)));
                }
                for argument in &call.args {
                    if let Argument::Reference(place) = argument {
                        places.push((*place, Usage::Referenced));
                    }
                }
            }
            _ => {}
        }
    }
    for stmt in body.stmts.iter().filter(|_| returns_reference) {
        if let StmtKind::Return(Some(place)) = stmt.kind
            && !registry.is_object(body[place].ty)
        {
            places.push((place, Usage::Referenced));
        }
    }
    trace_to_locals(registry, body, places)
}

fn trace_to_locals(registry: &Registry, body: &Body, mut places: Vec<(ExprId, Usage)>) -> Vec<Usage> {
    let mut locals = vec![Usage::Read; body.locals.len()];
    let mut traced = vec![Usage::Read; body.exprs.len()];
    while let Some((place, usage)) = places.pop() {
        if traced[place.index()] >= usage {
            continue;
        }
        traced[place.index()] = usage;
        match &body[place].kind {
            ExprKind::Local(local) => locals[local.index()] = usage.max(locals[local.index()]),
            ExprKind::Field { object, .. } if is_plain(registry, body[*object].ty) => places.push((*object, usage)),
            ExprKind::Conditional { then, otherwise, .. } => {
                places.extend([(*then, Usage::Referenced), (*otherwise, Usage::Referenced)]);
            }
            ExprKind::Assign { place, .. }
            | ExprKind::Modify { place, .. }
            | ExprKind::Let { body: place, .. }
            | ExprKind::Sequence { result: place, .. } => places.push((*place, usage)),
            ExprKind::Call(call) if changes_receiver(registry, call) => {
                places.extend(call.receiver.map(|receiver| (receiver, usage)));
            }
            _ => {}
        }
    }
    locals
}

pub(super) fn is_plain(registry: &Registry, ty: Type) -> bool {
    matches!(registry[ty.id].kind, TypeKind::Plain)
}

/// `None` for what stays a call.
pub(super) fn intrinsic(registry: &Registry, call: &Call) -> Option<Intrinsic> {
    let (Callee::Direct(id) | Callee::Virtual(id)) = call.callee else { return None };
    let def = &registry[id];
    match def.intrinsic? {
        intrinsic if intrinsic.is_call() => None,
        Intrinsic::ArrayPush if registry.is_object(def.signature.params[0].ty) => None,
        intrinsic => Some(intrinsic),
    }
}

/// Whether the callee is a method that may change a string or a plain value.
pub(super) fn changes_receiver(registry: &Registry, call: &Call) -> bool {
    let (Callee::Direct(id) | Callee::Virtual(id)) = call.callee else { return false };
    let def = &registry[id];
    !def.traits.is_const && def.receiver().is_some_and(|owner| !registry.is_object(Type::of(owner)))
}

/// Whether the body neither loops nor calls script code, so that its time and its stack are bounded.
pub(super) fn is_leaf(registry: &Registry, body: &Body) -> bool {
    let calls_script = |kind: &ExprKind| match kind {
        ExprKind::Call(call) | ExprKind::New(call) => {
            !matches!(call.callee, Callee::Direct(id) | Callee::Virtual(id) if registry[id].is_host())
        }
        _ => false,
    };
    !body.exprs.iter().any(|expr| calls_script(&expr.kind))
        && !body.stmts.iter().any(|stmt| matches!(stmt.kind, StmtKind::Loop { .. }))
}
