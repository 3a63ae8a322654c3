//! The declarations that start with a type: functions, properties and variables, in a class or outside one.

use super::declarations::Place;
use super::{Parse, Parser};
use crate::Diagnostic;
use crate::ast::{
    Accessor, AccessorKind, Function, FunctionKind, ItemKind, Modifiers, Property, Signature, StmtId, Visibility,
};
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn member_or_global(&mut self, place: Place, modifiers: &mut Modifiers) -> Parse<ItemKind> {
        if place == Place::Class {
            modifiers.visibility = self.visibility();
            if self.at(Kind::Tilde) || (self.at(Kind::Name) && self.peek(1) == Kind::OpenParen) {
                return self.constructor_or_destructor(modifiers);
            }
        }
        self.check_start(place)?;
        let type_position = self.position;
        let ty = self.inferable_type()?;
        let (ampersand, is_reference) = (self.span(), self.eat(Kind::Amp));
        let (name, type_parameters) = (self.ident()?, self.type_parameters()?);

        let only_function_fits =
            place == Place::Interface || modifiers.is_shared || modifiers.is_external || is_reference;
        let is_function = self.at(Kind::OpenParen) && (only_function_fits || self.is_host() || self.at_parameters());
        if is_function || self.at(Kind::OpenBrace) || !place.is_global() {
            self.refuse_auto(type_position);
        }
        if is_function {
            let params = self.parameters()?;
            let signature =
                Signature { return_type: Some(ty), returns_reference: is_reference, name, type_parameters, params };
            let body = self.function_end(place, modifiers)?;
            Ok(ItemKind::Function(Function { kind: FunctionKind::Plain, signature, body }))
        } else if self.at(Kind::OpenBrace) && !modifiers.is_shared && !modifiers.is_external {
            Ok(ItemKind::Property(Property { ty, is_reference, name, accessors: self.accessors(place)? }))
        } else if is_reference {
            Err(self.error(Diagnostic::error(ampersand, "a variable cannot be a reference")))
        } else if only_function_fits {
            let why = if place.is_global() { "a variable cannot be shared" } else { "an interface has no fields" };
            Err(self.error(self.unexpected("`(`").with_note(why)))
        } else {
            self.variables(ty, name, place.is_global()).map(ItemKind::Variables)
        }
    }

    fn visibility(&mut self) -> Visibility {
        if self.eat(Kind::Private) {
            Visibility::Private
        } else if self.eat(Kind::Protected) {
            Visibility::Protected
        } else {
            Visibility::Public
        }
    }

    /// Refuses what cannot start a type, and the habits of other languages.
    fn check_start(&mut self, place: Place) -> Parse<()> {
        let what = if place.is_global() { "a declaration" } else { "a member" };
        if !matches!(self.kind(), Kind::Name | Kind::ColonColon | Kind::Primitive(_) | Kind::Const | Kind::Auto) {
            return Err(self.expected(what));
        }
        let hint = match self.text_at(self.position) {
            b"public" => "a member is public unless it is marked `private` or `protected`",
            b"static" => "a class has no static members; declare this in a namespace instead",
            b"virtual" => "every method can be overridden unless it is marked `final`",
            _ => return Ok(()),
        };
        let type_follows = self.after_type(self.position + 1).is_some_and(|end| self.kind_at(end) == Kind::Name);
        if type_follows || self.peek(1) == Kind::Colon {
            self.error(self.unexpected(what).with_hint(hint));
            self.bump();
            self.eat(Kind::Colon);
        }
        Ok(())
    }

    fn constructor_or_destructor(&mut self, modifiers: &mut Modifiers) -> Parse<ItemKind> {
        let kind = if self.eat(Kind::Tilde) { FunctionKind::Destructor } else { FunctionKind::Constructor };
        let (name, params) = (self.ident()?, self.parameters()?);
        let signature =
            Signature { return_type: None, returns_reference: false, name, type_parameters: Box::default(), params };
        Ok(ItemKind::Function(Function { kind, signature, body: self.function_end(Place::Class, modifiers)? }))
    }

    pub(super) fn signature(&mut self) -> Parse<Signature> {
        let (return_type, returns_reference) = (Some(self.ty()?), self.eat(Kind::Amp));
        let (name, params) = (self.ident()?, self.parameters()?);
        Ok(Signature { return_type, returns_reference, name, type_parameters: Box::default(), params })
    }

    /// What follows a function's parameters or an accessor's name: its attributes, and a body or a `;`.
    fn function_end(&mut self, place: Place, modifiers: &mut Modifiers) -> Parse<Option<StmtId>> {
        modifiers.is_const = !place.is_global() && self.eat(Kind::Const);
        if place == Place::Interface && !self.is_host() {
            return self.semicolon().map(|()| None);
        }
        self.function_attributes(modifiers);
        if self.eat(Kind::Semicolon) { Ok(None) } else { self.function_body().map(Some) }
    }

    pub(super) fn function_attributes(&mut self, modifiers: &mut Modifiers) {
        while let Some(flag) = function_attribute(self.text_at(self.position), modifiers) {
            self.modifier(flag);
        }
    }

    pub(super) fn is_function_attribute(&self, position: usize) -> bool {
        function_attribute(self.text_at(position), &mut Modifiers::default()).is_some()
    }

    fn accessors(&mut self, place: Place) -> Parse<Box<[Accessor]>> {
        self.bump();
        let mut accessors = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            let kind = match self.text_at(self.position) {
                b"get" => AccessorKind::Get,
                b"set" => AccessorKind::Set,
                _ => {
                    let hint = "if this is meant to be a function, it needs `()` after its name";
                    return Err(self.error(self.unexpected("`get` or `set`").with_hint(hint)));
                }
            };
            let (span, mut modifiers) = (self.bump(), Modifiers::default());
            let body = self.function_end(place, &mut modifiers)?;
            accessors.push(Accessor { kind, span, modifiers, body });
        }
        Ok(accessors.into())
    }
}

/// The flag that `word` sets when it follows a parameter list.
fn function_attribute<'m>(word: &[u8], modifiers: &'m mut Modifiers) -> Option<&'m mut bool> {
    Some(match word {
        b"override" => &mut modifiers.is_override,
        b"final" => &mut modifiers.is_final,
        b"explicit" => &mut modifiers.is_explicit,
        b"property" => &mut modifiers.is_property,
        b"delete" => &mut modifiers.is_deleted,
        _ => return None,
    })
}
