//! Reads a script in two halves: the declarations without bodies, and one body without the rest.
//!
//! For an editor, both halves survive broken text. For a compiler they need not; see [`crate::deferred`].

use super::{Parse, Parser};
use crate::Form;
use crate::ast::{Item, StmtId, StmtKind};
use crate::fragment::Extent;
use crate::token::{Kind, Token};

/// A body that was left for later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skipped {
    /// An empty block with its span.
    pub stand_in: StmtId,
    position: usize,
    nesting: usize,
}

impl Parser<'_> {
    pub fn file_without_bodies(&mut self) -> (Vec<Item>, Vec<Skipped>) {
        self.skipped = Some(Vec::new());
        (self.file(), self.skipped.take().unwrap_or_default())
    }

    /// There is none if its tree is more than `deepest` deep.
    pub fn skipped_body(&mut self, skipped: Skipped, deepest: usize) -> Option<StmtId> {
        (self.position, self.nesting) = (skipped.position, skipped.nesting);
        self.block().ok().filter(|_| self.height <= deepest)
    }

    pub fn fragment(&mut self, extent: Extent) -> Option<StmtId> {
        self.is_cut = extent == Extent::Cut;
        let block = self.block().ok();
        self.blame_braces();
        block
    }

    pub(super) fn at_cut(&self) -> bool {
        self.is_cut && self.at(Kind::End)
    }

    pub(super) fn function_body(&mut self) -> Parse<StmtId> {
        if self.skipped.is_some() && self.at(Kind::OpenBrace) {
            return self.defer_body();
        } else if self.options.form == Form::Script || !self.at(Kind::OpenBrace) {
            return self.block();
        }
        let start = self.span();
        let is_closed = self.skip_body();
        let body = self.add_stmt(start, StmtKind::Block(Box::default()))?;
        if !is_closed {
            self.ast.stmts[body.index()].span.end = self.span().start;
        }
        Ok(body)
    }

    fn defer_body(&mut self) -> Parse<StmtId> {
        let (start, position, mut depth) = (self.span(), self.position, 0usize);
        let closes = |token: &Token| {
            depth = depth + usize::from(token.kind == Kind::OpenBrace) - usize::from(token.kind == Kind::CloseBrace);
            depth == 0
        };
        let Some(length) = self.tokens[position..].iter().position(closes) else { return self.block() };
        self.position += length + 1;
        let stand_in = self.nested(|parser| parser.add_stmt(start, StmtKind::Block(Box::default())))?;
        self.skipped.iter_mut().for_each(|all| all.push(Skipped { stand_in, position, nesting: self.nesting }));
        Ok(stand_in)
    }

    /// Returns whether a `}` ended it. Where one is missing, indentation keeps a body from taking the rest of the file.
    fn skip_body(&mut self) -> bool {
        let margin = self.lacks_braces().then(|| self.indentation(self.declaration_start()));
        let mut depth = 0usize;
        loop {
            let kind = self.kind();
            let is_at_margin = |margin| self.starts_line(self.position) && self.indentation(self.position) <= margin;
            if kind == Kind::End || depth > 0 && margin.is_some_and(is_at_margin) {
                return Some(self.indentation(self.position)) == margin && self.eat(Kind::CloseBrace);
            }
            self.position += 1;
            match kind {
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace if depth == 1 => return true,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
        }
    }

    fn declaration_start(&self) -> usize {
        let ends_another =
            |&at: &usize| matches!(self.kind_at(at), Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        (0..self.position).rev().find(ends_another).map_or(0, |at| at + 1)
    }

    fn lacks_braces(&mut self) -> bool {
        let count = |kind| self.tokens.iter().filter(|token| token.kind == kind).count();
        *self.lacks_braces.get_or_insert_with(|| count(Kind::OpenBrace) > count(Kind::CloseBrace))
    }
}
