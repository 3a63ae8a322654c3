//! The two halves in which an editor reads a script: an outline without bodies, and one body without the rest.

use super::{Parse, Parser};
use crate::Form;
use crate::ast::{StmtId, StmtKind};
use crate::fragment::Extent;
use crate::token::Kind;

impl Parser<'_> {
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
        if self.options.form == Form::Script || !self.at(Kind::OpenBrace) {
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
