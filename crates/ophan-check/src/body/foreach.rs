//! `foreach`, which becomes a loop over the container's `opFor…` methods.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncId, Signature, Type, TypeId};
use smallvec::smallvec;

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::Operand;
use crate::context::start_of;
use crate::tree::{LocalId, Statements, StmtId, StmtKind};
use crate::type_names::{Auto, Declared};

struct Protocol {
    begin: FuncId,
    end: FuncId,
    next: FuncId,
    /// One for each of the loop's variables.
    values: Vec<FuncId>,
}

/// The hidden variables of one loop.
#[derive(Clone, Copy)]
struct Cursor {
    container: LocalId,
    iterator: LocalId,
    span: Span,
}

impl BodyChecker<'_, '_> {
    pub(super) fn foreach(
        &mut self,
        variables: &[ast::ForeachVariable],
        range: ast::ExprId,
        body: ast::StmtId,
        span: Span,
    ) -> StmtKind {
        let range = self.value(range);
        let protocol = match self.protocol(&range, variables.len()) {
            Ok(protocol) => protocol,
            Err(missing) => return self.broken_foreach(variables, &range, &missing, body),
        };
        let (at, mut outer) = (range.span, Statements::new());
        let range = self.as_handle(range);
        let container = self.hidden_variable(range, &mut outer);
        let object = self.variable(container, at);
        let first = self.call_function(protocol.begin, Receiver::Last(object), Vec::new(), at);
        let cursor = Cursor { container, iterator: self.hidden_variable(first, &mut outer), span: at };

        let at_end = self.call_on_cursor(protocol.end, cursor);
        let goes_on = self.not(at_end, at);
        let condition = Some(self.node(goes_on));
        let next = self.call_on_cursor(protocol.next, cursor);
        let iterator = self.variable(cursor.iterator, at);
        let is_handle = iterator.ty.is_handle;
        let advance = self.assign(iterator.explicit_handle(is_handle), next, at);
        let step = [self.node(advance)].into();

        let mut inner: Statements = variables
            .iter()
            .zip(protocol.values)
            .map(|(variable, method)| self.loop_variable(variable, method, cursor))
            .collect();
        inner.push(self.loop_body(body));
        let body = self.add_stmt(StmtKind::Block(inner), span);
        outer.push(self.add_stmt(StmtKind::Loop { condition, body, step, tests_first: true }, span));
        StmtKind::Block(outer)
    }

    fn loop_body(&mut self, body: ast::StmtId) -> StmtId {
        self.loops += 1;
        let (body, _) = self.statement(body);
        self.loops -= 1;
        body
    }

    fn broken_foreach(
        &mut self,
        variables: &[ast::ForeachVariable],
        range: &Operand,
        missing: &str,
        body: ast::StmtId,
    ) -> StmtKind {
        if !range.is_error() {
            let message = format!("`foreach` cannot go through {}", self.describe(range));
            let diagnostic = Diagnostic::error(start_of(self.scope.ast[body].span), message);
            self.cx.report(diagnostic.with_secondary(range.span, format!("this has no suitable `{missing}`")));
        }
        for variable in variables {
            self.declare_local(variable.name, Type::ERROR);
        }
        StmtKind::Block(smallvec![self.loop_body(body)])
    }

    fn hidden_variable(&mut self, value: Operand, statements: &mut Statements) -> LocalId {
        let (span, value) = (value.span, self.owned(value));
        let ty = Type { is_const: value.ty.is_const && value.ty.is_handle, is_const_handle: false, ..value.ty };
        let (local, initial) = (self.add_temporary(ty, span), Some(self.node(value)));
        statements.push(self.add_stmt(StmtKind::Declare { local, initial }, span));
        local
    }

    fn loop_variable(&mut self, variable: &ast::ForeachVariable, method: FuncId, cursor: Cursor) -> StmtId {
        let (span, mut value) = (variable.name.span, self.call_on_cursor(method, cursor));
        value.span = span;
        let (ty, value) = match self.cx.resolve_declared(&self.scope, variable.ty) {
            Declared::Auto(Auto { is_const, .. }) => {
                let is_const = is_const || value.ty.is_const;
                let is_handle = self.cx.supports_handles(value.ty.id);
                let ty = Type { is_handle, ..Type::of(value.ty.id).with_const(is_const) };
                (ty, self.initial_value(ty, value, self.cx.acts_as_handle(ty.id), span))
            }
            Declared::Type(ty) => (ty, self.initial_value(ty, value, self.is_written_as_handle(variable.ty), span)),
        };
        let (local, initial) = (self.declare_local(variable.name, ty), Some(self.node(value)));
        self.add_stmt(StmtKind::Declare { local, initial }, span)
    }

    fn call_on_cursor(&mut self, method: FuncId, Cursor { container, iterator, span }: Cursor) -> Operand {
        let [container, iterator] = [container, iterator].map(|local| self.variable(local, span));
        self.call_overloaded(&[method], Receiver::Last(container), vec![Arg::positional(iterator)], span)
    }

    /// The error is the name of a method that is missing.
    fn protocol(&self, range: &Operand, variables: usize) -> Result<Protocol, String> {
        let find = |name: &str, fits: &dyn Fn(&Signature) -> bool| {
            let mut methods = self.cx.methods_named(range.ty.id, name);
            methods.retain(|id| fits(&self.cx.registry[*id].signature) && self.is_callable_on(*id, range));
            self.prefer_constness(methods, range.ty.is_const).first().copied().ok_or_else(|| name.to_owned())
        };
        let begin = find("opForBegin", &|signature| signature.params.is_empty() && !signature.result.is_void())?;
        let iterator = self.cx.registry[begin].signature.result;
        let is_iterator = |ty: Type| (ty.id, ty.is_handle) == (iterator.id, iterator.is_handle);
        let takes_iterator = |signature: &Signature| matches!(&signature.params[..], [param] if is_iterator(param.ty));
        let gives_value = |signature: &Signature| takes_iterator(signature) && !signature.result.is_void();
        let value = |index: usize| match find("opForValue", &gives_value) {
            Ok(only) if variables == 1 => Ok(only),
            _ => find(&format!("opForValue{index}"), &gives_value),
        };
        Ok(Protocol {
            begin,
            end: find("opForEnd", &|signature| {
                takes_iterator(signature) && signature.result.id == TypeId::BOOL && !signature.returns_reference
            })?,
            next: find("opForNext", &|signature| takes_iterator(signature) && is_iterator(signature.result))?,
            values: (0..variables).map(value).collect::<Result<_, _>>()?,
        })
    }
}
