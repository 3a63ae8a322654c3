//! An expression that has been checked, and whose use is not yet known.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{Passing, Primitive, Type, TypeId};
use smallvec::SmallVec;

use super::BodyChecker;
use super::properties::Property;
use crate::context::start_of;
use crate::symbols::Functions;
use crate::tree::{ExprId, ExprKind, LocalId};

#[derive(Debug)]
pub(super) struct Operand {
    pub form: Form,
    /// `void` for the forms that take their type from their use.
    pub ty: Type,
    pub span: Span,
    /// It was written with `@`, so it means the handle and never the object.
    pub is_explicit_handle: bool,
}

#[derive(Debug)]
pub(super) enum Form {
    /// Its mistake has been reported.
    Error,
    Node(ExprId, Storage),
    /// A number that has no node yet, so that folding leaves none behind.
    Constant(u64),
    Null,
    /// The `void` that discards an output.
    Discard,
    Property(Box<Property>),
    /// The name of global functions.
    Functions(Functions),
    /// `object.method`, not called.
    Method(Box<Operand>, Functions),
    /// A lambda, with the type of each parameter that states one.
    Lambda(ast::ExprId, Vec<Option<(Type, Passing)>>),
    List(ast::ExprId),
    /// A name that several enums have, with its bits in each.
    EnumValues(Vec<(TypeId, u64)>),
}

/// What holds the value of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// Nothing. If it is an object, nothing else refers to it, so it need not be copied.
    Temporary,
    /// A temporary made by `Type(…)`, which the language treats as a handle where the type has them.
    Constructed,
    Variable(LocalId),
    /// A part of a local variable's value.
    LocalPart,
    /// A global, or something on the heap.
    Lasting,
}

impl Storage {
    pub(super) fn is_temporary(self) -> bool {
        matches!(self, Self::Temporary | Self::Constructed)
    }

    /// The storage of a part of a value that is stored here.
    pub(super) fn part(self) -> Self {
        match self {
            Self::Temporary | Self::Constructed => Self::Temporary,
            Self::Variable(_) | Self::LocalPart => Self::LocalPart,
            Self::Lasting => Self::Lasting,
        }
    }
}

impl Operand {
    pub(super) fn new(form: Form, ty: Type, span: Span) -> Self {
        Self { form, ty, span, is_explicit_handle: false }
    }

    pub(super) fn error(span: Span) -> Self {
        Self::new(Form::Error, Type::ERROR, span)
    }

    pub(super) fn untyped(form: Form, span: Span) -> Self {
        Self::new(form, Type::VOID, span)
    }

    pub(super) fn constant(id: TypeId, bits: u64, span: Span) -> Self {
        Self::new(Form::Constant(bits), Type::of(id), span)
    }

    pub(super) fn is_error(&self) -> bool {
        self.ty.id == TypeId::ERROR
    }

    /// Whether it is a value of its own type, whatever its use.
    pub(super) fn is_value(&self) -> bool {
        matches!(self.form, Form::Error | Form::Node(..) | Form::Constant(_) | Form::Null)
    }

    /// The type of a number or a `bool` that is already a value. Most operands are such, and take short cuts.
    #[inline]
    pub(super) fn primitive(&self) -> Option<Primitive> {
        self.ty.id.primitive().filter(|_| matches!(self.form, Form::Node(..) | Form::Constant(_)))
    }

    pub(super) fn is_null(&self) -> bool {
        self.ty.id == TypeId::NULL
    }

    pub(super) fn bits(&self) -> Option<u64> {
        if let Form::Constant(bits) = self.form { Some(bits) } else { None }
    }

    pub(super) fn storage(&self) -> Storage {
        if let Form::Node(_, storage) = self.form { storage } else { Storage::Temporary }
    }

    pub(super) fn stored(mut self, storage: Storage) -> Self {
        if let Form::Node(id, _) = self.form {
            self.form = Form::Node(id, storage);
        }
        self
    }

    pub(super) fn explicit_handle(self, is_explicit_handle: bool) -> Self {
        Self { is_explicit_handle, ..self }
    }
}

/// Temporaries that are bound, in this order, around an expression.
pub(super) type Bindings = SmallVec<[(LocalId, ExprId); 2]>;

impl BodyChecker<'_, '_> {
    #[inline(always)]
    pub(super) fn make(&mut self, kind: ExprKind, ty: Type, storage: Storage, span: Span) -> Operand {
        Operand::new(Form::Node(self.add_expr(kind, ty, span), storage), ty, span)
    }

    #[inline(always)]
    pub(super) fn temporary(&mut self, kind: ExprKind, ty: Type, span: Span) -> Operand {
        self.make(kind, ty, Storage::Temporary, span)
    }

    #[inline]
    pub(super) fn variable(&mut self, local: LocalId, span: Span) -> Operand {
        self.make(ExprKind::Local(local), self.body[local].ty, Storage::Variable(local), span)
    }

    /// The operand as a value of its own type, where its use asks for no particular one.
    #[inline(always)]
    pub(super) fn read(&mut self, operand: Operand) -> Operand {
        if operand.is_value() { operand } else { self.make_value(operand) }
    }

    fn make_value(&mut self, operand: Operand) -> Operand {
        let span = operand.span;
        let diagnostic = match &operand.form {
            Form::Error | Form::Node(..) | Form::Constant(_) | Form::Null => return operand,
            Form::Property(_) => return self.get_property(operand),
            Form::Functions(functions) => return self.sole_function(&functions.clone(), span),
            Form::Discard => Diagnostic::error(span, "`void` can only stand for an output argument"),
            Form::Method(..) => Diagnostic::error(span, "a method is not a value")
                .with_hint("call it, or make a delegate with `Funcdef(object.method)`"),
            Form::Lambda(..) => {
                Diagnostic::error(self.blamed_span(&operand), "nothing here gives this anonymous function a type")
                    .with_hint("convert it with `Funcdef(function…)`")
            }
            Form::List(_) => Diagnostic::error(span, "nothing here gives this list a type")
                .with_hint("write the type before it, as in `array<int> = {…}`"),
            Form::EnumValues(values) => {
                let names: Vec<_> =
                    values.iter().map(|&(id, _)| format!("`{}`", self.cx.type_name(Type::of(id)))).collect();
                Diagnostic::error(span, format!("this name is a value of several enums: {}", names.join(", ")))
                    .with_hint("write the enum's name and `::` before it")
            }
        };
        self.reject(diagnostic)
    }

    /// The node that gives the operand's value.
    #[inline(always)]
    pub(super) fn node(&mut self, operand: Operand) -> ExprId {
        match operand.form {
            Form::Node(id, _) if !self.locals.has_unassigned() => id,
            Form::Constant(bits) => self.add_expr(ExprKind::Number(bits), operand.ty, operand.span),
            _ => self.make_node(operand),
        }
    }

    fn make_node(&mut self, operand: Operand) -> ExprId {
        let Operand { form, ty, span, .. } = self.read(operand);
        match form {
            Form::Node(id, storage) => {
                if let Storage::Variable(local) = storage
                    && self.locals.mark_assigned(local)
                {
                    self.cx.warn(span, format!("`{}` is used before it is given a value", self.body[local].name));
                }
                id
            }
            Form::Constant(bits) => self.add_expr(ExprKind::Number(bits), ty, span),
            _ => self.add_expr(ExprKind::Zero, ty, span),
        }
    }

    /// The node of an operand that is about to be written.
    pub(super) fn place(&mut self, operand: Operand) -> ExprId {
        if let Storage::Variable(local) = operand.storage() {
            self.locals.mark_assigned(local);
        }
        self.node(operand)
    }

    /// Evaluates `operand` once, into a temporary that later nodes can mention.
    pub(super) fn bind(&mut self, operand: Operand, bindings: &mut Bindings) -> LocalId {
        let operand = self.read(operand);
        let local = self.add_temporary(operand.ty, operand.span);
        bindings.push((local, self.node(operand)));
        local
    }

    /// An operand with the value that `operand` has before whatever `bindings` are put around.
    pub(super) fn evaluated_first(&mut self, operand: Operand, bindings: &mut Bindings) -> Operand {
        let operand = self.get_property(operand);
        match operand.form {
            Form::Node(id, _) if !matches!(self.body[id].kind, ExprKind::Local(_) | ExprKind::String(_)) => {
                let (span, is_explicit_handle) = (operand.span, operand.is_explicit_handle);
                let local = self.bind(operand, bindings);
                self.variable(local, span).explicit_handle(is_explicit_handle)
            }
            _ => operand,
        }
    }

    pub(super) fn within(&mut self, bindings: Bindings, body: Operand) -> Operand {
        bindings.into_iter().rev().fold(body, |body, (local, value)| {
            let (ty, storage, span) = (body.ty, body.storage(), body.span);
            let body = self.node(body);
            self.make(ExprKind::Let { local, value, body }, ty, storage, span)
        })
    }

    /// Evaluates `effects`, then gives what the temporary `result` holds.
    pub(super) fn sequence(&mut self, effects: Vec<ExprId>, result: LocalId, span: Span) -> Operand {
        let ty = self.body[result].ty;
        let result = self.add_expr(ExprKind::Local(result), ty, span);
        self.temporary(ExprKind::Sequence { effects: effects.into(), result }, ty, span)
    }

    /// Where a diagnostic about the operand points. For a lambda, which may be long, that is the start of its body.
    pub(super) fn blamed_span(&self, operand: &Operand) -> Span {
        match operand.form {
            Form::Lambda(id, _) if let ast::ExprKind::Lambda { body, .. } = self.scope.ast[id].kind => {
                start_of(self.scope.ast[body].span)
            }
            _ => operand.span,
        }
    }

    /// How a diagnostic refers to the operand.
    pub(super) fn describe(&self, operand: &Operand) -> String {
        match &operand.form {
            Form::Discard => "`void`".into(),
            Form::Functions(functions) if functions.len() == 1 => {
                format!("the function `{}`", self.cx.declaration(functions[0]))
            }
            Form::Functions(functions) => format!("the functions `{}`", self.cx.registry.function_name(functions[0])),
            Form::Method(_, methods) => format!("the method `{}`", self.cx.registry.function_name(methods[0])),
            Form::Lambda(..) => "this anonymous function".into(),
            Form::List(_) => "a list".into(),
            Form::EnumValues(_) => "a value of several enums".into(),
            Form::Node(id, _) if matches!(self.body[*id].kind, ExprKind::String(_)) => "`string`".into(),
            _ => format!("`{}`", self.cx.type_name(operand.ty)),
        }
    }
}
