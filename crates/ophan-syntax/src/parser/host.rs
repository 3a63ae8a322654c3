//! What an `as.predefined` file may say and a script may not.

use super::{Parse, Parser};
use crate::ast::{Ident, Param, TypeId};
use crate::token::Kind;
use crate::{Form, Span};

impl Parser<'_> {
    pub(super) fn is_host(&self) -> bool {
        self.options.form == Form::Predefined
    }

    /// `<T, U>` or `<class T>` after the name of a class or a function, if it is there.
    pub(super) fn type_parameters(&mut self) -> Parse<Box<[Ident]>> {
        if !self.is_host() || !self.eat(Kind::Less) {
            return Ok(Box::default());
        }
        self.list(Kind::Greater, |parser| {
            parser.eat(Kind::Class);
            parser.ident()
        })
    }

    /// What follows the type of a parameter.
    pub(super) fn host_parameter(&mut self, start: Span, ty: TypeId) -> Parse<Param> {
        self.eat_word("if_handle_then_const");
        let reference = self.reference();
        self.eat_word("if_handle_then_const");
        let (name, is_repeated) = (self.optional_ident(), self.eat(Kind::Ellipsis));
        let default = self.eat(Kind::Eq).then(|| self.expression()).transpose()?;
        Ok(Param { ty, reference, name, default, is_repeated, span: self.since(start) })
    }

    /// Tools write `T[]::less` for the funcdef of the array that is being declared.
    pub(super) fn skip_array_scope(&mut self) {
        let scope = [Kind::Name, Kind::OpenBracket, Kind::CloseBracket, Kind::ColonColon];
        if self.is_host() && (0..).zip(scope).all(|(ahead, kind)| self.peek(ahead) == kind) {
            self.bump_by(scope.len());
        }
    }

    /// Enums that are copied from C++ have values such as `'A'`.
    pub(super) fn is_host_character(&self) -> bool {
        self.is_host() && self.text_at(self.position).len() == "'A'".len()
    }

    fn eat_word(&mut self, word: &str) {
        if self.at_word(word) {
            self.bump();
        }
    }
}
