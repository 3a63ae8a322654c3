//! Initialiser lists, which become calls of the bindings that the type's [`ListForm`] names.

use ophan_syntax::{Span, ast};
use ophan_types::{FuncId, ListForm, Type, TypeId};

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Bindings, Form, Operand, Storage};
use super::overloads::Routine;
use crate::tree::{ExprId, LocalId};
use crate::type_names::count;

type Items<'a> = &'a [Option<ast::ExprId>];

/// The bindings that put an element in place: a value, and an object.
#[derive(Clone, Copy)]
struct Elements {
    index: FuncId,
    adopt: FuncId,
}

impl<'a> BodyChecker<'_, 'a> {
    /// A new object of type `ty`, even if that is a handle.
    pub(super) fn list(&mut self, ty: Type, list: ast::ExprId) -> Operand {
        let ast::Expr { kind: ast::ExprKind::InitList { items, .. }, span } = &self.scope.ast[list] else {
            return Operand::error(self.scope.ast[list].span);
        };
        let span = *span;
        let made = self.nested(|this| match this.cx.registry[ty.id].list {
            _ if ty.id == TypeId::ERROR => Operand::error(span),
            None => this.fail(span, format!("`{}` cannot be made from a list", this.cx.type_name(ty))),
            Some(ListForm::Sequence { constructor, index, adopt }) => {
                this.filled(constructor, &[items.len()], span, |this, list| {
                    items
                        .iter()
                        .enumerate()
                        .filter_map(|(at, &item)| this.set_element(list, Elements { index, adopt }, &[at], item, span))
                        .collect()
                })
            }
            Some(ListForm::Grid { constructor, index, adopt }) => {
                this.grid(constructor, Elements { index, adopt }, items, span)
            }
            Some(ListForm::Entries { constructor, insert }) => this.filled(constructor, &[], span, |this, list| {
                items.iter().filter_map(|&entry| this.insert_entry(list, insert, entry, span)).collect()
            }),
            Some(ListForm::Arguments { constructor }) => {
                this.call_with_items(constructor, items, span, |this, args| {
                    this.call_constructor(constructor, args, span)
                })
            }
        });
        made.stored(Storage::Temporary)
    }

    /// Constructs an object from `sizes`, and evaluates what `fill` gives before the object is used.
    fn filled(
        &mut self,
        constructor: FuncId,
        sizes: &[usize],
        span: Span,
        fill: impl FnOnce(&mut Self, LocalId) -> Vec<ExprId>,
    ) -> Operand {
        let (object, mut bindings) = (self.call_constructor(constructor, numbers(sizes, span), span), Bindings::new());
        let local = self.bind(object, &mut bindings);
        let effects = fill(self, local);
        let result = self.sequence(effects, local, span);
        self.within(bindings, result)
    }

    fn grid(&mut self, constructor: FuncId, elements: Elements, items: Items<'a>, span: Span) -> Operand {
        let Some(rows) = items.iter().map(|&row| self.sublist(row, span)).collect::<Option<Vec<_>>>() else {
            return Operand::error(span);
        };
        let width = rows.first().map_or(0, |(row, _)| row.len());
        if let Some(&(row, span)) = rows.iter().find(|(row, _)| row.len() != width) {
            return self.fail(span, format!("this row has {}, but the first has {width}", count(row.len(), "value")));
        }
        self.filled(constructor, &[width, rows.len()], span, |this, grid| {
            let cells = rows
                .iter()
                .enumerate()
                .flat_map(|(y, (row, _))| row.iter().enumerate().map(move |(x, &item)| ([x, y], item)));
            cells.filter_map(|(position, item)| this.set_element(grid, elements, &position, item, span)).collect()
        })
    }

    fn sublist(&mut self, item: Option<ast::ExprId>, outer: Span) -> Option<(Items<'a>, Span)> {
        let written = item.map(|item| &self.scope.ast[item]);
        if let Some(ast::Expr { kind: ast::ExprKind::InitList { ty: None, items }, span }) = written {
            return Some((items, *span));
        }
        self.cx.error(written.map_or(outer, |expr| expr.span), "expected a list between `{` and `}`");
        None
    }

    /// An element that is an object is built once, and put in its place as it is.
    fn set_element(
        &mut self,
        list: LocalId,
        Elements { index, adopt }: Elements,
        position: &[usize],
        item: Option<ast::ExprId>,
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.cx.registry[index].signature.result;
        let value = match item.map(|item| self.expr(item)) {
            None => self.default_unless_zero(ty, span)?,
            Some(value) if self.cx.supports_handles(ty.id) && !ty.is_handle => {
                let is_derived = value.ty.id != ty.id && self.cx.registry.is_subtype(value.ty.id, ty.id);
                let value = self.convert(value.explicit_handle(false), ty);
                if is_derived { self.copy(value) } else { self.owned(value) }
            }
            Some(value) => self.item_value(ty, value),
        };
        let (span, list) = (value.span, self.variable(list, span));
        let mut args = numbers(position, span);
        let assignment = if self.cx.registry.is_object(ty) {
            args.push(Arg::positional(value.explicit_handle(false)));
            self.call_function(adopt, Receiver::Last(list), args, span)
        } else {
            let element = self.call_function(index, Receiver::Last(list), args, span);
            self.store(element, value, span)
        };
        Some(self.node(assignment))
    }

    fn insert_entry(
        &mut self,
        list: LocalId,
        insert: FuncId,
        entry: Option<ast::ExprId>,
        outer: Span,
    ) -> Option<ExprId> {
        let (items, span) = self.sublist(entry, outer)?;
        let call = self.call_with_items(insert, items, span, |this, args| {
            let list = this.variable(list, span);
            this.call_function(insert, Receiver::Last(list), args, span)
        });
        Some(self.node(call))
    }

    /// There is one item for each parameter of `function`. Unlike arguments, items are evaluated from first to last.
    fn call_with_items(
        &mut self,
        function: FuncId,
        items: Items<'a>,
        span: Span,
        call: impl FnOnce(&mut Self, Vec<Arg<'a>>) -> Operand,
    ) -> Operand {
        let expected = self.cx.registry[function].signature.params.len();
        if items.len() != expected {
            return self.fail(span, format!("this list needs {}, not {}", count(expected, "value"), items.len()));
        }
        let mut bindings = Bindings::new();
        let argument = |(index, item): (usize, &Option<ast::ExprId>)| {
            let (ty, _) = self.param(Routine::Function(function), index);
            let value = match item.map(|item| self.expr(item)) {
                None if ty.id == TypeId::ANY => Operand::new(Form::Null, Type::NULL, span),
                None => self.default_value(ty, span),
                Some(value) if ty.id == TypeId::ANY => self.untyped_item(value),
                Some(value) => self.item_value(ty, value),
            };
            Arg::positional(if index + 1 < expected { self.evaluated_first(value, &mut bindings) } else { value })
        };
        let args = items.iter().enumerate().map(argument).collect();
        let result = call(self, args);
        self.within(bindings, result)
    }

    fn item_value(&mut self, ty: Type, item: Operand) -> Operand {
        let span = item.span;
        self.initial_value(ty, item, self.only_assigns_handles(ty.id), span)
    }

    /// Unlike an argument for `?`, an item that is a handle stays one without `@`.
    fn untyped_item(&mut self, item: Operand) -> Operand {
        let item = self.read(item);
        let item = if item.storage() == Storage::Constructed { self.as_handle(item) } else { item };
        let is_handle = item.ty.is_handle;
        item.explicit_handle(is_handle)
    }
}

fn numbers<'a>(values: &[usize], span: Span) -> Vec<Arg<'a>> {
    values.iter().map(|&value| Arg::positional(Operand::constant(TypeId::UINT, value as u64, span))).collect()
}
