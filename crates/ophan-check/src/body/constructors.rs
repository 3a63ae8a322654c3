//! What is special about a constructor: `super(…)`, and the building of fields.
//!
//! A constructor's first assignment to a field of its own class builds that field, unless it is a handle or a host's
//! value. Every other field is built before the first statement: those without an initialiser, then the base
//! class, then those with one.

use ophan_syntax::ast::{self, ExprKind as Syntax};
use ophan_syntax::{Diagnostic, Span, Symbol};
use ophan_types::{FuncId, Type, TypeId, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyChecker;
use super::calls::Receiver;
use super::operand::Operand;
use crate::declare::FieldSyntax;
use crate::tree::{Arguments, ExprKind, Statements};

/// What a constructor's statements have done so far. The sets grow with their logs, so that an `if` can rewind them.
#[derive(Default)]
pub(super) struct Construction {
    built: FxHashSet<u32>,
    built_log: Vec<u32>,
    /// Where each field was first used.
    used: FxHashMap<u32, Span>,
    used_log: Vec<u32>,
    /// Fields that are first changed by an operator or as an output, so that they are built as declared.
    declared: FxHashSet<u32>,
    has_called_super: bool,
    has_returned: bool,
    /// The first use of an inherited field, if no `super(…)` came before it.
    early_inherited_use: Option<(u32, Span)>,
}

/// A [`Construction`] at the start of an `if`.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    built: usize,
    used: usize,
    has_called_super: bool,
    has_returned: bool,
}

/// What the first branch of an `if` did.
pub(super) struct Branch {
    fork: Fork,
    built: Vec<u32>,
    has_called_super: bool,
}

impl BodyChecker<'_, '_> {
    fn class(&self) -> TypeId {
        self.scope.class.unwrap_or(TypeId::ERROR)
    }

    fn field_name(&self, index: u32) -> &str {
        &self.cx.registry[self.class()].fields[index as usize].name
    }

    /// How the class declares its own fields, with their indices.
    pub(super) fn own_fields(&self) -> Vec<(u32, FieldSyntax)> {
        let fields = self.cx.fields.get(&self.class());
        (self.cx.inherited_fields(self.class()) as u32..).zip(fields.into_iter().flatten().cloned()).collect()
    }

    pub(super) fn constructor_prologue(&mut self, construction: &Construction, span: Span) -> Statements {
        let mut fields = self.own_fields();
        fields.retain(|(index, _)| !construction.built.contains(index));
        let (initialised, plain): (Vec<_>, Vec<_>) =
            fields.into_iter().partition(|(_, field)| field.declarator.init.is_some());
        let mut effects = self.build_declared(plain);
        match (self.cx.registry[self.class()].base, construction.early_inherited_use) {
            (Some(base), _) if !construction.has_called_super => effects.push(self.default_super(base, span)),
            (_, Some((index, span))) => {
                self.cx.error(span, format!("`{}` is used before `super(…)` has built it", self.field_name(index)));
            }
            _ => {}
        }
        if !(self.cx.options.legacy_member_initialization && construction.has_called_super) {
            effects.extend(self.build_declared(initialised));
        }
        effects.into_iter().map(|effect| self.effect(effect)).collect()
    }

    fn build_declared(&mut self, fields: Vec<(u32, FieldSyntax)>) -> Vec<Operand> {
        let build = |(index, field): (u32, FieldSyntax)| {
            let ty = self.cx.registry[self.class()].fields[index as usize].ty;
            let value = self.declared_value(ty, field.ty, &field.declarator, true)?;
            Some(self.build_field(index, value, field.declarator.name.span))
        };
        fields.into_iter().filter_map(build).collect()
    }

    pub(super) fn build_field(&mut self, index: u32, value: Operand, span: Span) -> Operand {
        let Some(this) = self.this(span) else { return Operand::error(span) };
        let field = self.field(this, index, span);
        self.store(field, value, span)
    }

    pub(super) fn default_super(&mut self, base: TypeId, span: Span) -> Operand {
        match (self.cx.registry[base].behaviours.default_constructor, self.this(span)) {
            (Some(constructor), Some(this)) => self.call_base_constructor(constructor, this, Arguments::new(), span),
            _ => {
                let message =
                    format!("the base class `{}` has no default constructor", self.cx.type_name(Type::of(base)));
                self.reject(Diagnostic::error(span, message).with_hint("write a constructor that calls `super(…)`"))
            }
        }
    }

    /// The call that the compiler writes, which reaches a private constructor too.
    pub(super) fn call_base_constructor(
        &mut self,
        constructor: FuncId,
        this: Operand,
        args: Arguments,
        span: Span,
    ) -> Operand {
        let class = std::mem::replace(&mut self.scope.class, self.cx.registry[constructor].owner);
        let call = self.emit_call(constructor, Receiver::Exact(this), args, span);
        self.scope.class = class;
        call
    }

    pub(super) fn can_call_super(&self) -> bool {
        self.construction.is_some() && self.open_defaults.is_empty() && self.cx.registry[self.class()].base.is_some()
    }

    pub(super) fn call_super(&mut self, args: &[ast::Argument], span: Span) -> Operand {
        let args = self.arguments(args);
        self.require_straight_line("`super(…)` cannot be called", span);
        if self.construction.as_mut().is_some_and(|state| std::mem::replace(&mut state.has_called_super, true)) {
            self.cx.error(span, "`super(…)` has already been called");
        }
        let base = self.cx.registry[self.class()].base.unwrap_or(TypeId::ERROR);
        let constructors = self.cx.registry[base].constructors.clone();
        let call = match self.this(span) {
            Some(this) if !constructors.is_empty() => {
                self.call_overloaded(&constructors, Receiver::Exact(this), args, span)
            }
            _ => self.fail(span, format!("`{}` has no constructors", self.cx.type_name(Type::of(base)))),
        };
        if !self.cx.options.legacy_member_initialization {
            return call;
        }
        let mut fields = self.own_fields();
        fields.retain(|(_, field)| field.declarator.init.is_some());
        let effects =
            std::iter::once(call).chain(self.build_declared(fields)).map(|effect| self.node(effect)).collect();
        let result = self.add_expr(ExprKind::Zero, Type::VOID, span);
        self.temporary(ExprKind::Sequence { effects, result }, Type::VOID, span)
    }

    fn require_straight_line(&mut self, what: &str, span: Span) {
        if self.loops + self.switches > 0 {
            self.cx.error(span, format!("{what} in a {}", if self.loops > 0 { "loop" } else { "`switch`" }));
        }
    }

    /// The field that `target` names as `field` or `this.field`, if assigning to it would build it.
    pub(super) fn field_awaiting_value(&mut self, mut target: ast::ExprId) -> Option<u32> {
        self.construction
            .as_ref()
            .filter(|_| self.open_defaults.is_empty() && !self.cx.options.legacy_member_initialization)?;
        let ast = self.scope.ast;
        let bare = |id: ast::ExprId| if let Syntax::Name(path) = &ast[id].kind { path.as_ident() } else { None };
        while let Syntax::Paren(inner) = ast[target].kind {
            target = inner;
        }
        let name = match ast[target].kind {
            Syntax::Member { object, name, .. } if bare(object).is_some_and(|name| name.symbol == Symbol::THIS) => name,
            _ => bare(target).filter(|&name| self.locals.find(name.symbol).is_none())?,
        };
        let members = self.cx.members(self.class());
        let member = members
            .get(self.text(name))
            .filter(|member| self.cx.usable_accessors(&member.accessors, None).is_empty())?;
        let (index, state) = (member.index?, self.construction.as_ref()?);
        let field = &self.cx.registry[self.class()].fields[index as usize];
        let def = &self.cx.registry[field.ty.id];
        let is_inline =
            matches!(def.kind, TypeKind::Plain) || def.flags.is_value && def.behaviours.default_constructor.is_some();
        let is_fitting = !field.ty.is_handle && (!is_inline || field.ty.id == TypeId::STRING);
        (field.owner == self.class() && is_fitting && !state.built.contains(&index) && !state.declared.contains(&index))
            .then_some(index)
    }

    pub(super) fn initialise_field(&mut self, index: u32, value: Operand, span: Span) -> Operand {
        let name = self.field_name(index).to_owned();
        self.require_straight_line(&format!("the first assignment to `{name}` builds it, so it cannot be"), span);
        let Some(state) = &mut self.construction else { return Operand::error(span) };
        state.built.insert(index);
        state.built_log.push(index);
        let (used, has_returned) = (state.used.get(&index).copied(), state.has_returned);
        if let Some(used) = used {
            let diagnostic = Diagnostic::error(span, format!("`{name}` is used before this assignment builds it"));
            self.cx.report(diagnostic.with_secondary(used, "used here"));
        } else if has_returned {
            self.cx.error(span, format!("the constructor can return before this assignment builds `{name}`"));
        }
        let value = self.lasting_value(self.cx.registry[self.class()].fields[index as usize].ty, value, false, span);
        self.build_field(index, value, span)
    }

    pub(super) fn keep_declared_value(&mut self, index: u32) {
        if let Some(state) = &mut self.construction {
            state.declared.insert(index);
        }
    }

    pub(super) fn note_field_use(&mut self, index: u32, span: Span) {
        let class = self.class();
        let Some(state) = &mut self.construction else { return };
        let is_inherited = (index as usize) < self.cx.inherited_fields(class);
        if is_inherited && !state.has_called_super && !self.cx.options.legacy_member_initialization {
            state.early_inherited_use.get_or_insert((index, span));
        }
        state.used.entry(index).or_insert_with(|| {
            state.used_log.push(index);
            span
        });
    }

    pub(super) fn note_return(&mut self) {
        if let Some(state) = &mut self.construction {
            state.has_returned = true;
        }
    }

    pub(super) fn fork_construction(&self) -> Option<Fork> {
        let Construction { built_log, used_log, has_called_super, has_returned, .. } = self.construction.as_ref()?;
        Some(Fork {
            built: built_log.len(),
            used: used_log.len(),
            has_called_super: *has_called_super,
            has_returned: *has_returned,
        })
    }

    /// Takes back what the first branch of an `if` built, so that the second starts as the first did.
    pub(super) fn rewind_construction(&mut self, fork: Fork, has_else: bool) -> Branch {
        let state = self.construction.get_or_insert_default();
        let built = state.built_log.split_off(fork.built);
        built.iter().for_each(|index| _ = state.built.remove(index));
        if has_else {
            state.used_log.drain(fork.used..).for_each(|index| _ = state.used.remove(&index));
            state.has_returned = fork.has_returned;
        }
        Branch { fork, built, has_called_super: std::mem::replace(&mut state.has_called_super, fork.has_called_super) }
    }

    /// Both branches must build the same things.
    pub(super) fn join_construction(&mut self, first: Branch, span: Span) {
        let state = self.construction.get_or_insert_default();
        let in_first: FxHashSet<_> = first.built.iter().copied().collect();
        let mut lopsided: Vec<_> =
            state.built_log[first.fork.built..].iter().copied().filter(|index| !in_first.contains(index)).collect();
        for index in first.built {
            if state.built.insert(index) {
                state.built_log.push(index);
                lopsided.push(index);
            }
        }
        if state.has_called_super != first.has_called_super {
            state.has_called_super = true;
            self.cx.error(span, "if one branch of an `if` calls `super(…)`, both must");
        }
        if let Some(&index) = lopsided.first() {
            let diagnostic =
                Diagnostic::error(span, format!("only one branch of this `if` builds `{}`", self.field_name(index)));
            self.cx.report(diagnostic.with_hint("assign it in both, or once before the `if`"));
        }
    }
}
