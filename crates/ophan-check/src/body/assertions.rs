//! Where the host asks for it, an `assert` of a comparison also hands over the two values, so that it can show them.

use ophan_syntax::Span;
use ophan_syntax::ast::{self, BinaryOp, ExprKind as Syntax};
use ophan_types::{FuncId, Type};

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Bindings, Form, Operand};
use super::operators::comparison;
use crate::ASSERT_COMPARISON;
use crate::symbols::NamespaceId;
use crate::tree::ExprKind;

#[derive(Clone, Copy)]
struct Assertions {
    plain: FuncId,
    of_comparison: FuncId,
}

impl BodyChecker<'_, '_> {
    /// `None` unless this is such a call.
    pub(super) fn explained_assertion(&mut self, callee: &Operand, args: &[ast::Argument]) -> Option<Operand> {
        let (Form::Functions(functions), [ast::Argument { name: None, value }]) = (&callee.form, args) else {
            return None;
        };
        let [plain] = functions[..] else { return None };
        let def = Some(&self.cx.registry[plain]).filter(|def| def.is_host() && def.name == "assert")?;
        let entry = self.cx.symbols.entry(NamespaceId::GLOBAL, ASSERT_COMPARISON).filter(|_| def.namespace.is_empty());
        let of_comparison = *entry?.functions.first()?;
        Some(self.assertion(Assertions { plain, of_comparison }, *value, callee.span))
    }

    /// Each side of an `&&` is asserted on its own.
    fn assertion(&mut self, functions: Assertions, condition: ast::ExprId, span: Span) -> Operand {
        self.nested(|this| match this.scope.ast[condition].kind {
            Syntax::Paren(inner) => this.assertion(functions, inner, span),
            Syntax::Binary { op: BinaryOp::And, left, right, .. } => {
                let [first, second] = [left, right].map(|side| {
                    let side = this.assertion(functions, side, this.scope.ast[side].span);
                    this.node(side)
                });
                this.temporary(ExprKind::Sequence { effects: [first].into(), result: second }, Type::VOID, span)
            }
            Syntax::Binary { op, op_span, left, right }
                if comparison(op).is_some() || matches!(op, BinaryOp::Is | BinaryOp::IsNot) =>
            {
                let mut bindings = Bindings::new();
                let [(left, shown_left), (right, shown_right)] =
                    [left, right].map(|it| this.compared_side(it, &mut bindings));
                let holds = this.binary(op, left, right, op_span);
                let call = match shown_left.zip(shown_right) {
                    Some((left, right)) => this.call_assertion(functions.of_comparison, [holds, left, right], span),
                    None => this.call_assertion(functions.plain, [holds], span),
                };
                this.within(bindings, call)
            }
            _ => {
                let holds = this.expr(condition);
                this.call_assertion(functions.plain, [holds], span)
            }
        })
    }

    fn call_assertion<const N: usize>(&mut self, function: FuncId, args: [Operand; N], span: Span) -> Operand {
        self.call_overloaded(&[function], Receiver::None, args.map(Arg::positional).into(), span)
    }

    /// Evaluates an operand once, and gives it for comparing and, if it has a type of its own, for showing.
    fn compared_side(&mut self, id: ast::ExprId, bindings: &mut Bindings) -> (Operand, Option<Operand>) {
        let operand = self.expr(id);
        if operand.ty.is_void() && !matches!(operand.form, Form::Property(_)) {
            return (operand, None);
        }
        let operand = self.evaluated_first(operand, bindings);
        let form = match operand.form {
            Form::Node(id, storage) => Form::Node(id, storage),
            Form::Constant(bits) => Form::Constant(bits),
            Form::Null => Form::Null,
            _ => return (operand, None),
        };
        let shown = Operand::new(form, operand.ty, operand.span);
        let is_handle = shown.ty.is_handle;
        (operand, Some(shown.explicit_handle(is_handle)))
    }
}
