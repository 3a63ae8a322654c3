//! `switch`

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{Type, TypeId};
use rustc_hash::FxHashMap;

use super::BodyChecker;
use super::operand::{Form, Operand};
use super::statements::Flow;
use crate::tree::{Case, StmtKind};

impl BodyChecker<'_, '_> {
    /// The value and the cases are compared as 32-bit numbers.
    pub(super) fn switch(&mut self, value: ast::ExprId, cases: &[ast::Case], span: Span, flow: &mut Flow) -> StmtKind {
        let value = self.value(value);
        let (written, is_unsigned) = (value.ty, self.number(&value).is_some_and(|ty| ty.is_unsigned()));
        let id = if is_unsigned { TypeId::UINT } else { TypeId::INT };
        let value = self.switch_number(value, id);
        let value = self.node(value);
        if cases.iter().all(|case| case.value.is_none()) {
            self.cx.error(span, "a `switch` needs at least one `case`");
        }

        let mut seen = FxHashMap::default();
        let (mut checked, mut can_leave) = (Vec::new(), false);
        self.switches += 1;
        for (position, case) in cases.iter().enumerate() {
            let value = case.value.map(|value| self.case_value(value, written, id, &mut seen));
            if value.is_none() && position + 1 < cases.len() {
                self.cx.error(case.span, "`default` must be the last case");
            }
            let (statements, inner) = self.in_block(|this| this.statement_list(&case.body));
            can_leave |= inner.jumps && !inner.returns;
            flow.returns = value.is_none() && inner.returns && !can_leave;
            checked.push(Case { value, body: self.add_stmt(StmtKind::Block(statements), case.span) });
        }
        self.switches -= 1;
        StmtKind::Switch { value, cases: checked }
    }

    fn switch_number(&mut self, value: Operand, id: TypeId) -> Operand {
        if value.is_error() || self.number(&value).is_some_and(|ty| ty.is_integer()) {
            return self.convert_number(value, id, false);
        }
        self.fail(value.span, format!("a `switch` works on integers and enums, not {}", self.describe(&value)))
    }

    fn case_value(&mut self, expr: ast::ExprId, switched: Type, id: TypeId, seen: &mut FxHashMap<u64, Span>) -> u64 {
        let value = self.expr(expr);
        let value =
            if matches!(value.form, Form::EnumValues(_)) { self.convert(value, switched) } else { self.read(value) };
        let value = self.switch_number(value, id);
        match value.bits() {
            Some(bits) if let Some(first) = seen.insert(bits, value.span) => {
                self.cx.report(
                    Diagnostic::error(value.span, "two cases have this value").with_secondary(first, "the other"),
                );
            }
            None if !value.is_error() => self.cx.error(value.span, "the value of a `case` must be a constant"),
            _ => {}
        }
        value.bits().unwrap_or(0)
    }
}
