//! Statements.

use super::{Few, Parse, Parser};
use crate::Diagnostic;
use crate::ast::{
    Case, Declarator, ExprId, ExprKind, ForeachVariable, Ident, Initializer, StmtId, StmtKind, TypeId, Variables,
};
use crate::token::Kind;

/// Where a statement stands, which decides whether it may declare something.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Block,
    Case,
    /// As the body of an `if` or a loop.
    Branch,
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parse<StmtId> {
        self.nested(|parser| {
            let start = parser.span();
            let kind = parser.block_contents()?;
            parser.add_stmt(start, kind)
        })
    }

    fn block_contents(&mut self) -> Parse<StmtKind> {
        self.expect(Kind::OpenBrace)?;
        self.open_blocks += 1;
        let mut statements = Few::new();
        while !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            statements.push(self.statement(Within::Block)?);
        }
        // An unclosed block is kept: it is what an editor sees while a function is being typed.
        let _ = self.expect(Kind::CloseBrace);
        self.open_blocks -= 1;
        Ok(StmtKind::Block(statements[..].into()))
    }

    /// Fails only past a limit: a statement with a mistake is skipped, and stands in the tree as an `Error`.
    fn statement(&mut self, within: Within) -> Parse<StmtId> {
        self.nested(|parser| {
            let (first, start) = (parser.position, parser.span());
            let kind = parser.statement_kind(within).unwrap_or_else(|_| {
                if parser.kind_at(first) != Kind::CloseBrace {
                    parser.skip_construct(first);
                }
                StmtKind::Error
            });
            parser.add_stmt(start, kind)
        })
    }

    fn statement_kind(&mut self, within: Within) -> Parse<StmtKind> {
        match self.kind() {
            Kind::OpenBrace => self.block_contents(),
            Kind::If => self.if_chain(),
            Kind::For => self.for_loop(),
            Kind::Foreach => self.foreach_loop(),
            Kind::While => Ok(StmtKind::While { condition: self.condition()?, body: self.statement(Within::Branch)? }),
            Kind::Do => self.do_loop(),
            Kind::Switch => self.switch(),
            Kind::Try => self.try_catch(),
            Kind::Return | Kind::Break | Kind::Continue => self.jump(),
            Kind::Using if within == Within::Block => self.using().map(StmtKind::Using),
            // Skipping a broken `if` can leave its `else` behind.
            Kind::Else if self.errors > 0 => {
                self.bump();
                self.statement(Within::Branch).map(|_| StmtKind::Error)
            }
            _ => self.simple_statement(within),
        }
    }

    /// Variables, an expression or nothing, and then a `;`.
    fn simple_statement(&mut self, within: Within) -> Parse<StmtKind> {
        if self.at_variables() {
            return self.locals(within);
        }
        let kind = self.expression_unless(Kind::Semicolon)?.map_or(StmtKind::Empty, StmtKind::Expr);
        self.semicolon()?;
        Ok(kind)
    }

    fn expression_unless(&mut self, end: Kind) -> Parse<Option<ExprId>> {
        (!self.at(end)).then(|| self.expression()).transpose()
    }

    fn locals(&mut self, within: Within) -> Parse<StmtKind> {
        if within != Within::Block {
            let place = if within == Within::Case { "directly in a `case`" } else { "here" };
            let error = Diagnostic::error(self.span(), format!("a variable cannot be declared {place}"));
            self.error(error.with_hint("put the declaration and its uses between `{` and `}`"));
        }
        let ty = self.inferable_type()?;
        if self.at(Kind::Amp) {
            let error = Diagnostic::error(self.span(), "a variable cannot be a reference");
            return Err(self.error(error.with_hint("a handle (`@`) can refer to an object")));
        }
        let name = self.ident()?;
        self.variables(ty, name, false).map(StmtKind::Variables)
    }

    /// The rest of a declaration of variables, after the first name.
    pub(super) fn variables(&mut self, ty: TypeId, first: Ident, is_global: bool) -> Parse<Variables> {
        let mut first = Some(first);
        let declarators = self.separated(Kind::Comma, |parser| {
            let name = first.take().map_or_else(|| parser.ident(), Ok)?;
            let init = match parser.kind() {
                Kind::OpenParen => Some(Initializer::Arguments(parser.arguments()?)),
                Kind::Eq => {
                    parser.bump();
                    Some(Initializer::Value(parser.expression()?))
                }
                Kind::OpenBracket => {
                    let error = parser.unexpected("`;`").with_hint("an array is declared as `array<int> name(size);`");
                    return Err(parser.error(error));
                }
                _ => None,
            };
            Ok(Declarator { name, init })
        })?;
        match &*declarators {
            [Declarator { init: None, .. }] if !is_global => self.semicolon_on_same_line(),
            [Declarator { init: Some(Initializer::Arguments(_)), .. }] if !is_global && self.at(Kind::Name) => {
                self.semicolon_on_same_line()
            }
            _ => self.semicolon(),
        }?;
        Ok(Variables { ty, declarators })
    }

    /// `using namespace a::b;`
    pub(super) fn using(&mut self) -> Parse<Box<[Ident]>> {
        self.bump();
        self.expect(Kind::Namespace)?;
        let path = self.namespace_path()?;
        self.semicolon()?;
        Ok(path)
    }

    /// The keyword here, and then `rule` between parentheses. Gives `None` if that has a mistake but the body can be found.
    fn head<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<Option<T>> {
        self.bump();
        let open = self.position;
        self.expect(Kind::OpenParen)?;
        match rule(self).and_then(|head| self.expect(Kind::CloseParen).map(|()| head)) {
            Ok(head) => Ok(Some(head)),
            Err(_) => self.skip_head(open).map(|()| None),
        }
    }

    fn condition(&mut self) -> Parse<ExprId> {
        let start = self.span();
        self.head(Self::expression)?.map_or_else(|| self.add_expr(start, ExprKind::Error), Ok)
    }

    fn if_chain(&mut self) -> Parse<StmtKind> {
        let mut earlier = Vec::new();
        let (mut start, mut kind) = loop {
            let (start, condition, then) = (self.span(), self.condition()?, self.statement(Within::Branch)?);
            let has_else = self.eat(Kind::Else);
            if !has_else || !self.at(Kind::If) {
                let otherwise = has_else.then(|| self.statement(Within::Branch)).transpose()?;
                break (start, StmtKind::If { condition, then, otherwise });
            }
            earlier.push((start, condition, then));
        };
        while let Some((outer_start, condition, then)) = earlier.pop() {
            let otherwise = Some(self.add_stmt(start, kind)?);
            (start, kind) = (outer_start, StmtKind::If { condition, then, otherwise });
        }
        Ok(kind)
    }

    fn for_loop(&mut self) -> Parse<StmtKind> {
        let head = self.head(|parser| {
            let init = parser.nested(|parser| {
                let (start, kind) = (parser.span(), parser.simple_statement(Within::Block)?);
                parser.add_stmt(start, kind)
            })?;
            let condition = parser.expression_unless(Kind::Semicolon)?;
            parser.expect(Kind::Semicolon)?;
            let has_steps = !parser.at(Kind::CloseParen);
            let steps = if has_steps { parser.separated(Kind::Comma, Self::expression)? } else { Box::default() };
            Ok((init, condition, steps))
        })?;
        let body = self.statement(Within::Branch)?;
        Ok(head.map_or(StmtKind::Error, |(init, condition, steps)| StmtKind::For { init, condition, steps, body }))
    }

    fn foreach_loop(&mut self) -> Parse<StmtKind> {
        let head = self.head(|parser| {
            let variable =
                |parser: &mut Self| Ok(ForeachVariable { ty: parser.inferable_type()?, name: parser.ident()? });
            let variables = parser.separated(Kind::Comma, variable)?;
            parser.expect(Kind::Colon)?;
            Ok((variables, parser.expression()?))
        })?;
        let body = self.statement(Within::Branch)?;
        Ok(head.map_or(StmtKind::Error, |(variables, range)| StmtKind::Foreach { variables, range, body }))
    }

    fn do_loop(&mut self) -> Parse<StmtKind> {
        self.bump();
        let body = self.statement(Within::Branch)?;
        if !self.at(Kind::While) && !self.at_cut() {
            return Err(self.expected("`while`"));
        }
        let condition = self.condition()?;
        self.semicolon()?;
        Ok(StmtKind::DoWhile { body, condition })
    }

    fn switch(&mut self) -> Parse<StmtKind> {
        let value = self.condition()?;
        self.expect(Kind::OpenBrace)?;
        let mut cases = Vec::new();
        while !self.eat(Kind::CloseBrace) && !self.at_cut() {
            cases.push(self.case()?);
        }
        Ok(StmtKind::Switch { value, cases: cases.into() })
    }

    fn case(&mut self) -> Parse<Case> {
        let start = self.span();
        if !matches!(self.kind(), Kind::Case | Kind::Default) {
            return Err(self.expected("`case` or `default`"));
        }
        let value = if self.eat(Kind::Default) {
            None
        } else {
            self.bump();
            Some(self.case_value()?)
        };
        self.expect(Kind::Colon)?;
        let span = self.since(start);
        let (mut body, mut after_break) = (Few::new(), false);
        while !matches!(self.kind(), Kind::Case | Kind::Default | Kind::CloseBrace | Kind::End) {
            if after_break {
                self.error(
                    self.unexpected("`case` or `default`").with_note("nothing can follow the `break` of a case"),
                );
            }
            after_break = self.at(Kind::Break);
            body.push(self.statement(Within::Case)?);
        }
        Ok(Case { value, span, body: body[..].into() })
    }

    fn try_catch(&mut self) -> Parse<StmtKind> {
        self.bump();
        let body = self.block()?;
        self.expect(Kind::Catch)?;
        if self.at(Kind::OpenParen) {
            let hint = "`catch` takes no parameter; `getExceptionInfo()` gives the message";
            return Err(self.error(self.unexpected("`{`").with_hint(hint)));
        }
        Ok(StmtKind::Try { body, handler: self.block()? })
    }

    fn jump(&mut self) -> Parse<StmtKind> {
        let keyword = self.kind();
        self.bump();
        let kind = match keyword {
            Kind::Break => StmtKind::Break,
            Kind::Continue => StmtKind::Continue,
            _ => StmtKind::Return(self.expression_unless(Kind::Semicolon)?),
        };
        self.semicolon()?;
        Ok(kind)
    }
}
