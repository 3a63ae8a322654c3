//! Gives one field of a living object the value that a new object would get, without running its constructor.
//!
//! The checker has put each initialiser in the constructors, as an assignment to the field. Those assignments, and
//! any that the script wrote there itself, are lifted into a function of their own, unless they need a variable.

use ophan_check::tree::{Argument, Body, Callee, ExprId, ExprKind, Statements, Stmt, StmtId, StmtKind};
use ophan_types::{FuncDef, FuncId, Signature, Type, TypeId};

use crate::engine::Core;

/// A function that takes only an object of `class`, and sets its field `index`.
pub(super) fn lift(core: &Core, class: TypeId, index: usize) -> Option<FuncId> {
    let (constructor, body, depth) = {
        let (registry, bodies) = (core.runtime.registry(), core.tiers.bodies());
        let mut constructors = registry[registry[class].fields[index].owner].constructors.clone();
        constructors.sort_by_key(|&id| registry[id].signature.params.len());
        constructors.into_iter().find_map(|id| {
            let (body, depth) = bodies.get(id)?;
            Some((registry[id].clone(), with_only_assignments(body, index)?, *depth))
        })?
    };
    // The constructor may be of a base in a module that stays. With this owner, the function goes when the class does.
    let mut def = FuncDef { owner: Some(class), signature: Signature::new(Type::VOID, Vec::new()), ..constructor };
    def.traits.is_generated = true;
    let id = core.runtime.registry_mut().add_function(def);
    core.tiers.add_bodies(vec![(id, body)], Vec::new(), depth);
    Some(id)
}

fn with_only_assignments(constructor: &Body, field: usize) -> Option<Body> {
    let StmtKind::Block(statements) = &constructor[constructor.root].kind else { return None };
    let is_wanted = |&id: &StmtId| {
        matches!(constructor[id].kind, StmtKind::Expr(expr)
            if assigned_field(constructor, expr) == Some(field) && stands_alone(constructor, expr))
    };
    let wanted: Statements = statements.iter().copied().filter(is_wanted).collect();
    if wanted.is_empty() {
        return None;
    }
    let mut body =
        Body { params: Default::default(), root: StmtId::new(constructor.stmts.len()), ..constructor.clone() };
    body.stmts.push(Stmt { kind: StmtKind::Block(wanted), span: body.span });
    Some(body)
}

fn assigned_field(body: &Body, expr: ExprId) -> Option<usize> {
    let ExprKind::Assign { place, .. } = body[expr].kind else { return None };
    let ExprKind::Field { object, index } = body[place].kind else { return None };
    matches!(body[object].kind, ExprKind::Local(local) if Some(local) == body.this).then_some(index as usize)
}

/// Whether it mentions no parameter and no variable.
fn stands_alone(body: &Body, expr: ExprId) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        if let ExprKind::Local(local) = body[expr].kind
            && Some(local) != body.this
            && (body.params.contains(&local) || !body[local].name.is_empty())
        {
            return false;
        }
        add_operands(&body[expr].kind, &mut pending);
    }
    true
}

fn add_operands(kind: &ExprKind, operands: &mut Vec<ExprId>) {
    use ExprKind as E;
    match kind {
        E::Number(_) | E::String(_) | E::Zero | E::Local(_) | E::Global(_) | E::Function(_) => {}
        E::Field { object: a, .. } | E::Delegate { object: a, .. } | E::Unary(_, a) => operands.push(*a),
        E::Convert(a) | E::Retype(a) | E::Dereference(a) | E::Downcast(a) => operands.push(*a),
        E::Binary(_, a, b) | E::Compare(_, a, b) | E::And(a, b) | E::Or(a, b) => operands.extend([a, b]),
        E::Assign { place: a, value: b } | E::Modify { place: a, value: b, .. } => operands.extend([a, b]),
        E::Let { value, body, .. } => operands.extend([value, body]),
        E::Conditional { condition, then, otherwise } => operands.extend([condition, then, otherwise]),
        E::Sequence { effects, result } => operands.extend(effects.iter().chain([result])),
        E::Call(call) | E::New(call) => {
            operands.extend(call.receiver);
            operands.extend(if let Callee::Handle(handle) = call.callee { Some(handle) } else { None });
            for argument in &call.args {
                match *argument {
                    Argument::In(value) | Argument::Reference(value) => operands.push(value),
                    Argument::Out { initial, write_back, .. } => operands.extend(initial.into_iter().chain(write_back)),
                }
            }
        }
    }
}
