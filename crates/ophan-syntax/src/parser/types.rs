//! Types, paths and parameters.

use super::{Parse, Parser};
use crate::ast::{Ident, Param, Path, Primitive, Rare, RefKind, Segment, TypeId, TypeKind};
use crate::token::Kind;
use crate::{Diagnostic, MAX_NESTING};

impl Parser<'_> {
    /// A type, which may be `auto`.
    pub(super) fn inferable_type(&mut self) -> Parse<TypeId> {
        self.nested(|parser| {
            let start = parser.span();
            let is_const = parser.eat(Kind::Const);
            let ty = parser.unqualified_type()?;
            let node = &mut parser.ast.types[ty.index()];
            (node.is_const, node.span) = (is_const, start.to(node.span));
            Ok(ty)
        })
    }

    pub(super) fn ty(&mut self) -> Parse<TypeId> {
        self.refuse_auto(self.position);
        self.inferable_type()
    }

    /// Reports it if the type at `position` is `auto`.
    pub(super) fn refuse_auto(&mut self, position: usize) {
        let position = position + usize::from(self.kind_at(position) == Kind::Const);
        if self.kind_at(position) == Kind::Auto {
            let error = Diagnostic::error(self.span_at(position), "`auto` is not allowed here");
            self.error(error.with_hint("only a local or global variable can take its type from a value"));
        }
    }

    fn unqualified_type(&mut self) -> Parse<TypeId> {
        let start = self.span();
        self.position = self.past_idle_scope(self.position);
        self.skip_array_scope();
        let base = match self.kind() {
            Kind::Name | Kind::ColonColon => TypeKind::Named(self.path(|parser| parser.at(Kind::Less))?),
            Kind::Primitive(primitive) => {
                self.bump();
                TypeKind::Primitive(primitive)
            }
            Kind::Auto => {
                self.bump();
                TypeKind::Auto
            }
            Kind::Question if self.is_host() => {
                self.bump();
                TypeKind::Any
            }
            _ => return Err(self.expected("a type")),
        };
        let mut ty = self.add_type(start, base)?;
        for _ in self.nesting..MAX_NESTING {
            let kind = if self.eat(Kind::OpenBracket) {
                self.expect(Kind::CloseBracket)?;
                TypeKind::Array(ty)
            } else if self.eat(Kind::At) {
                let read_only = self.eat(Kind::Const);
                // `@+` tells C++ who counts a reference. It comes along when a host's declaration is copied.
                self.eat(Kind::Plus);
                TypeKind::Handle { target: ty, read_only }
            } else {
                return Ok(ty);
            };
            ty = self.add_type(start, kind)?;
        }
        Err(self.nested_past_limit())
    }

    /// A name with its scope. After each name, `at_template_args` says whether template arguments follow.
    pub(super) fn path(&mut self, at_template_args: fn(&Self) -> bool) -> Parse<Path> {
        let global = self.eat(Kind::ColonColon);
        let mut scope = Vec::new();
        loop {
            let name = self.ident()?;
            let template_args = if at_template_args(self) { self.template_args()? } else { Rare::default() };
            if !self.eat(Kind::ColonColon) {
                return Ok(Path { global, scope: scope.into_boxed_slice().into(), name, template_args });
            }
            scope.push(Segment { name, template_args });
        }
    }

    pub(super) fn template_args(&mut self) -> Parse<Rare<TypeId>> {
        self.expect(Kind::Less)?;
        if self.at(Kind::Greater) {
            return Err(self.expected("a type"));
        }
        self.list(Kind::Greater, Self::ty).map(Rare::from)
    }

    /// `a::b::c`
    pub(super) fn namespace_path(&mut self) -> Parse<Box<[Ident]>> {
        self.separated(Kind::ColonColon, Self::ident)
    }

    pub(super) fn reference(&mut self) -> Option<RefKind> {
        self.eat(Kind::Amp).then(|| {
            if self.eat(Kind::In) {
                RefKind::In
            } else if self.eat(Kind::Out) {
                RefKind::Out
            } else {
                self.eat(Kind::Inout);
                RefKind::InOut
            }
        })
    }

    pub(super) fn parameters(&mut self) -> Parse<Box<[Param]>> {
        self.expect(Kind::OpenParen)?;
        if self.peek(1) == Kind::CloseParen {
            self.eat(Kind::Primitive(Primitive::Void));
        }
        self.list(Kind::CloseParen, Self::parameter)
    }

    fn parameter(&mut self) -> Parse<Param> {
        let start = self.span();
        let ty = self.ty()?;
        if self.is_host() {
            return self.host_parameter(start, ty);
        }
        let reference = self.reference();
        let name = self.optional_ident();
        if self.at(Kind::Ellipsis) {
            let error = Diagnostic::error(self.span(), "only the host's functions can take any number of arguments");
            return Err(self.error(error.with_hint("take an array instead")));
        }
        let default = self.eat(Kind::Eq).then(|| self.expression()).transpose()?;
        if default.is_some() {
            self.ast.default_depth = self.ast.default_depth.max(self.height);
        }
        Ok(Param { ty, reference, name, default, is_repeated: false, span: self.since(start) })
    }
}
