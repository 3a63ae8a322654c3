//! Lists of declarations, and the declarations that start with a keyword.

use super::{Failed, Parse, Parser};
use crate::Diagnostic;
use crate::ast::{
    Class, ClassKind, Enum, Enumerator, Item, ItemKind, Metadata, Modifiers, Primitive, TypeId, TypeKind,
};
use crate::source::to_text;
use crate::token::Kind;

/// What a namespace counts towards the limit on nesting. Namespaces are the one part of a tree that owns its children.
const NAMESPACE_LEVELS: usize = 8;

/// What holds a list of declarations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    File,
    Namespace,
    Class,
    Interface,
}

impl Place {
    pub(super) fn is_global(self) -> bool {
        matches!(self, Place::File | Place::Namespace)
    }
}

impl Parser<'_> {
    /// Declarations, up to the `}` or the end of the file that closes `place`.
    pub(super) fn items(&mut self, place: Place) -> Vec<Item> {
        let mut items = Vec::new();
        // After a mistake, what follows may be the rest of a body that ended too early. It earns no more errors.
        let mut is_lost = false;
        while !self.at(Kind::End) && (place == Place::File || !self.at(Kind::CloseBrace)) {
            if self.eat(Kind::Semicolon) {
                continue;
            }
            let start = self.position;
            let item = if is_lost && !self.at_item() { Err(Failed) } else { self.nested(|parser| parser.item(place)) };
            is_lost = item.is_err();
            match item {
                Ok(item) => items.push(item),
                Err(Failed) => self.skip_construct(start),
            }
        }
        items
    }

    fn at_item(&self) -> bool {
        use Kind::*;
        let starts_typed = |end| matches!(self.kind_at(end), Name | Amp);
        matches!(self.kind(), Class | Interface | Mixin | Enum | Namespace | Using | Funcdef | Typedef | Import)
            || matches!(self.kind(), OpenBracket | Private | Protected | Tilde | Primitive(_))
            || matches!(self.peek(1), Class | Interface | Enum | Funcdef | Const | Primitive(_)) && self.at(Name)
            || self.after_type(self.position).is_some_and(starts_typed)
    }

    fn item(&mut self, place: Place) -> Parse<Item> {
        let metadata = self.metadata()?;
        let start = self.span();
        let mut modifiers = Modifiers::default();
        let kind = match place {
            Place::File | Place::Namespace => self.global(&mut modifiers)?,
            Place::Class if self.at(Kind::Funcdef) => self.funcdef()?,
            Place::Class | Place::Interface => self.member_or_global(place, &mut modifiers)?,
        };
        let span = self.since(start);
        self.grow(span)?;
        Ok(Item { kind, modifiers, metadata, span })
    }

    fn metadata(&mut self) -> Parse<Box<[Metadata]>> {
        let mut all = Vec::new();
        while self.at(Kind::OpenBracket) {
            let open = self.bump();
            let mut depth = 1;
            while depth > 0 {
                match self.kind() {
                    Kind::OpenBracket => depth += 1,
                    Kind::CloseBracket => depth -= 1,
                    Kind::UnclosedString => return Err(self.expected("`]`")),
                    Kind::End => return Err(self.error(Diagnostic::error(open, "this metadata has no closing `]`"))),
                    _ => {}
                }
                self.bump();
            }
            let span = self.since(open);
            let text = &self.source.text()[span.start as usize + 1..span.end as usize - 1];
            all.push(Metadata { text: to_text(text.trim_ascii()), span });
        }
        Ok(all.into())
    }

    fn global(&mut self, modifiers: &mut Modifiers) -> Parse<ItemKind> {
        let is_mixin = self.eat(Kind::Mixin);
        let words = self.leading_modifiers(modifiers);
        let keyword = self.kind();
        if is_mixin && keyword != Kind::Class {
            return Err(self.expected("`class`"));
        }
        let can_be_shared = !matches!(keyword, Kind::Namespace | Kind::Using | Kind::Typedef | Kind::Import);
        for position in words {
            let word = self.text_at(position);
            if keyword != Kind::Class && !(can_be_shared && matches!(word, b"shared" | b"external")) {
                let message = format!("`{}` does not apply to this declaration", to_text(word));
                self.error(Diagnostic::error(self.span_at(position), message));
            }
        }
        match keyword {
            Kind::Class => self.class(if is_mixin { ClassKind::Mixin } else { ClassKind::Class }),
            Kind::Interface => self.class(ClassKind::Interface),
            Kind::Enum => self.enumeration(),
            Kind::Funcdef => self.funcdef(),
            Kind::Namespace => self.namespace(),
            Kind::Using => self.using().map(ItemKind::Using),
            Kind::Typedef => self.typedef(),
            Kind::Import => self.import(modifiers),
            _ => self.member_or_global(Place::File, modifiers),
        }
    }

    /// Takes the words such as `shared` that start a global declaration, and returns their positions.
    fn leading_modifiers(&mut self, modifiers: &mut Modifiers) -> std::ops::Range<usize> {
        let first = self.position;
        loop {
            // These words are not reserved: in `shared x;` it is a type, and in `shared::T x;` a namespace.
            let declares_name = self.peek(1) == Kind::Name
                && matches!(self.peek(2), Kind::Semicolon | Kind::Eq | Kind::Comma | Kind::OpenParen);
            let is_scope =
                self.peek(1) == Kind::ColonColon && self.span().end == self.token_at(self.position + 1).start;
            let flag = match self.text_at(self.position) {
                _ if declares_name || is_scope || matches!(self.peek(1), Kind::At | Kind::OpenBracket) => break,
                b"shared" => &mut modifiers.is_shared,
                b"external" => &mut modifiers.is_external,
                b"abstract" => &mut modifiers.is_abstract,
                b"final" => &mut modifiers.is_final,
                _ => break,
            };
            self.modifier(flag);
        }
        first..self.position
    }

    /// Takes the word here, which sets `flag`.
    pub(super) fn modifier(&mut self, flag: &mut bool) {
        let (word, span) = (self.text_at(self.position), self.bump());
        if std::mem::replace(flag, true) {
            self.warn(|| Diagnostic::warning(span, format!("`{}` is written twice", to_text(word))));
        }
    }

    /// Declarations between braces.
    fn body(&mut self, place: Place) -> Parse<Vec<Item>> {
        self.expect(Kind::OpenBrace)?;
        let items = self.items(place);
        // What an unclosed body declares is still worth having.
        let _ = self.expect(Kind::CloseBrace);
        Ok(items)
    }

    fn namespace(&mut self) -> Parse<ItemKind> {
        self.bump();
        let path = self.namespace_path()?;
        let items = self.nested_by(NAMESPACE_LEVELS, |parser| parser.body(Place::Namespace))?;
        Ok(ItemKind::Namespace { path, items })
    }

    fn class(&mut self, kind: ClassKind) -> Parse<ItemKind> {
        self.bump();
        let implicit_handle = kind != ClassKind::Interface && self.at(Kind::At);
        if implicit_handle {
            if !self.options.implicit_handles {
                self.error(self.unexpected("a name").with_note("`class@` needs the dialect that has implicit handles"));
            }
            self.bump();
        }
        let name = self.ident()?;
        let type_parameters = self.type_parameters()?;
        let mut class = Class { kind, name, type_parameters, implicit_handle, bases: Box::default(), members: None };
        if !self.eat(Kind::Semicolon) {
            if self.eat(Kind::Colon) {
                class.bases = self.separated(Kind::Comma, |parser| parser.path(|_| false))?;
            }
            class.members =
                Some(self.body(if kind == ClassKind::Interface { Place::Interface } else { Place::Class })?);
        }
        Ok(ItemKind::Class(class))
    }

    fn enumeration(&mut self) -> Parse<ItemKind> {
        self.bump();
        let name = self.ident()?;
        let underlying =
            self.eat(Kind::Colon).then(|| self.primitive_type(is_integer, "an integer type")).transpose()?;
        if self.eat(Kind::Semicolon) {
            return Ok(ItemKind::Enum(Enum { name, underlying, values: None }));
        }
        self.expect(Kind::OpenBrace)?;
        let mut values = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            let (metadata, name) = (self.metadata()?, self.ident()?);
            let value = self.eat(Kind::Eq).then(|| self.expression()).transpose()?;
            values.push(Enumerator { name, value, metadata });
            if !self.eat(Kind::Comma) && !self.at(Kind::CloseBrace) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(ItemKind::Enum(Enum { name, underlying, values: Some(values) }))
    }

    fn primitive_type(&mut self, accept: fn(Primitive) -> bool, what: &str) -> Parse<TypeId> {
        match self.kind() {
            Kind::Primitive(primitive) if accept(primitive) => self.nested(|parser| {
                let span = parser.bump();
                parser.add_type(span, TypeKind::Primitive(primitive))
            }),
            _ => Err(self.expected(what)),
        }
    }

    fn typedef(&mut self) -> Parse<ItemKind> {
        self.bump();
        let ty = self.primitive_type(|primitive| primitive != Primitive::Void, "a primitive type")?;
        let name = self.ident()?;
        self.semicolon()?;
        Ok(ItemKind::Typedef { ty, name })
    }

    fn funcdef(&mut self) -> Parse<ItemKind> {
        self.bump();
        let signature = self.signature()?;
        self.semicolon()?;
        Ok(ItemKind::Funcdef(signature))
    }

    fn import(&mut self, modifiers: &mut Modifiers) -> Parse<ItemKind> {
        self.bump();
        let signature = self.signature()?;
        self.function_attributes(modifiers);
        if !self.at_word("from") {
            return Err(self.expected("`from`"));
        }
        self.bump();
        if !self.at(Kind::String) {
            return Err(self.expected("the name of a module in quotes"));
        }
        // A module's name is often a path, so a backslash in it is not an escape.
        let quoted = self.text_at(self.position);
        self.bump();
        self.semicolon()?;
        Ok(ItemKind::Import { signature, module: to_text(&quoted[1..quoted.len() - 1]) })
    }
}

fn is_integer(primitive: Primitive) -> bool {
    !matches!(primitive, Primitive::Void | Primitive::Bool | Primitive::Float | Primitive::Double)
}
