//! A recursive-descent parser that knows no types and survives broken text.
//!
//! A rule that meets a mistake reports it and returns [`Failed`]; the nearest statement or declaration then skips ahead
//! (`recovery`). What looks ambiguous is settled by a look ahead that builds nothing (`lookahead`), never by
//! backtracking. Flat chains are loops, so only true nesting uses the native stack, and that is counted.

mod declarations;
mod expressions;
mod halves;
mod host;
mod lookahead;
mod members;
mod operands;
mod recovery;
mod statements;
mod types;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::halves::Skipped;
use crate::ast::{Ast, Expr, ExprId, ExprKind, Ident, Item, Stmt, StmtId, StmtKind, Type, TypeId, TypeKind};
use crate::preprocess::FileTokens;
use crate::source::to_text;
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, MAX_NESTING, MAX_TREE_DEPTH, Options, SourceFile, Span, with_stack};

/// How far the parser nests on its caller's stack, which may be as small as 256 KiB.
const BORROWED_NESTING: usize = if cfg!(debug_assertions) { 24 } else { 96 };

/// A rule met a mistake, and has reported it.
pub(crate) struct Failed;

type Parse<T> = Result<T, Failed>;

/// Gathers a short list of ids, so that it is allocated once its length is known.
type Few<T> = SmallVec<[T; 16]>;

/// The tokens of one file, ready to be parsed any number of times.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub file: FileId,
    pub tokens: Vec<Token>,
    template_ends: FxHashMap<usize, usize>,
}

impl From<FileTokens> for Input {
    fn from(FileTokens { file, tokens }: FileTokens) -> Self {
        Self { file, template_ends: lookahead::template_ends(&tokens), tokens }
    }
}

pub(crate) struct Parser<'a> {
    ast: &'a mut Ast,
    options: &'a Options,
    file: FileId,
    source: &'a SourceFile,
    /// The source, if all of it is UTF-8.
    text: Option<&'a str>,
    tokens: &'a [Token],
    /// The last of the tokens, which also stands for all after it.
    end: Token,
    /// For each `<` that could open template arguments, where its `>` is.
    template_ends: &'a FxHashMap<usize, usize>,
    position: usize,
    nesting: usize,
    nesting_limit: usize,
    /// The height of the tallest tree built since the innermost [`Self::nested`] began.
    height: usize,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    open_blocks: usize,
    /// The tokens at which a declaration, rather than a statement, went wrong.
    errors_outside_blocks: Vec<usize>,
    /// The token at which the last error was reported. A second one there would only repeat it.
    last_error: Option<usize>,
    stop: Option<Stop>,
    /// The text ends at an editor's cursor, so whatever is open there counts as closed.
    is_cut: bool,
    /// Whether the file has more `{` than `}`, once an outline has asked.
    lacks_braces: Option<bool>,
    /// The bodies so far, if they are left for later.
    skipped: Option<Vec<Skipped>>,
}

/// Why the parser jumped to the end of its file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    NeedsStack,
    PastLimit,
}

/// Applies `rule` to a file. If the file nests too far for the caller's stack, it starts again on a larger one.
pub(crate) fn run<R: Send>(
    ast: &mut Ast,
    source: &SourceFile,
    file: &Input,
    options: &Options,
    rule: impl Fn(&mut Parser) -> R + Sync,
) -> (R, Vec<Diagnostic>) {
    let mark = ast.mark();
    let mut attempt = |nesting_limit| {
        ast.roll_back(mark);
        let mut parser = Parser {
            ast,
            options,
            file: file.file,
            source,
            text: source.as_str(),
            tokens: &file.tokens,
            end: file.tokens[file.tokens.len() - 1],
            template_ends: &file.template_ends,
            position: 0,
            nesting: 0,
            nesting_limit,
            height: 0,
            diagnostics: Vec::new(),
            errors: 0,
            open_blocks: 0,
            errors_outside_blocks: Vec::new(),
            last_error: None,
            stop: None,
            is_cut: false,
            lacks_braces: None,
            skipped: None,
        };
        let result = rule(&mut parser);
        parser.ast.depth = parser.ast.depth.max(parser.height);
        (parser.stop, (result, parser.diagnostics))
    };
    match attempt(BORROWED_NESTING) {
        (Some(Stop::NeedsStack), _) => with_stack(MAX_NESTING, || attempt(MAX_NESTING).1),
        (_, outcome) => outcome,
    }
}

impl<'a> Parser<'a> {
    pub fn file(&mut self) -> Vec<Item> {
        let items = self.items(declarations::Place::File);
        self.blame_braces();
        items
    }

    pub fn lone_expression(&mut self) -> Parse<ExprId> {
        let expr = self.expression()?;
        if self.at(Kind::End) { Ok(expr) } else { Err(self.expected("the end of the expression")) }
    }

    pub fn lone_block(&mut self) -> Parse<StmtId> {
        let block = self.block()?;
        let unopened = || Diagnostic::error(self.span_at(self.position - 1), "this `}` closes nothing");
        if self.at(Kind::End) { Ok(block) } else { Err(self.error(unopened())) }
    }

    fn token_at(&self, position: usize) -> Token {
        *self.tokens.get(position).unwrap_or(&self.end)
    }

    fn kind_at(&self, position: usize) -> Kind {
        self.token_at(position).kind
    }

    fn span_at(&self, position: usize) -> Span {
        let token = self.token_at(position);
        Span::new(self.file, token.start, token.end)
    }

    fn text_at(&self, position: usize) -> &'a [u8] {
        &self.source.text()[self.span_at(position).range()]
    }

    fn kind(&self) -> Kind {
        self.kind_at(self.position)
    }

    /// The kind of the token `ahead` places after the current one.
    fn peek(&self, ahead: usize) -> Kind {
        self.kind_at(self.position + ahead)
    }

    fn span(&self) -> Span {
        self.span_at(self.position)
    }

    /// The span from `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.token_at(self.position.saturating_sub(1)).end.max(start.start), ..start }
    }

    fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// Whether the current token is `word`, which is a keyword only in some places.
    fn at_word(&self, word: &str) -> bool {
        self.text_at(self.position) == word.as_bytes()
    }

    fn bump(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at(Kind::End));
        span
    }

    fn bump_by(&mut self, count: usize) -> Span {
        let start = self.span();
        self.position = (self.position + count).min(self.tokens.len() - 1);
        self.since(start)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        self.position += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parse<()> {
        if self.eat(kind) || self.at_cut() { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Failed {
        self.expected(&format!("`{}`", kind.as_str()))
    }

    fn ident(&mut self) -> Parse<Ident> {
        self.optional_ident().ok_or_else(|| self.expected("a name"))
    }

    fn optional_ident(&mut self) -> Option<Ident> {
        self.at(Kind::Name).then(|| self.name())
    }

    /// Takes the current token, which is a name.
    #[inline]
    fn name(&mut self) -> Ident {
        let span = self.bump();
        let symbol = match self.text.and_then(|text| text.get(span.range())) {
            Some(name) => self.ast.names.intern(name),
            None => self.ast.names.intern(&to_text(&self.source.text()[span.range()])),
        };
        Ident { symbol, span }
    }

    /// One or more of `element`, with `separator` between them.
    fn separated<T>(&mut self, separator: Kind, mut element: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Box<[T]>> {
        let first = element(self)?;
        if !self.at(separator) {
            return Ok(Box::new([first]));
        }
        self.bump();
        let second = element(self)?;
        if !self.at(separator) {
            return Ok(Box::new([first, second]));
        }
        let mut elements = Vec::with_capacity(4);
        elements.extend([first, second]);
        while self.eat(separator) {
            elements.push(element(self)?);
        }
        Ok(elements.into())
    }

    /// Any number of `element` with commas between them, and then `close`.
    fn list<T>(&mut self, close: Kind, element: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Box<[T]>> {
        let elements = if self.at(close) { Box::default() } else { self.separated(Kind::Comma, element)? };
        if self.eat(close) || self.at_cut() {
            Ok(elements)
        } else {
            Err(self.expected(&format!("`,` or `{}`", close.as_str())))
        }
    }

    /// Parses a child of the node that is being built. Every recursion of the grammar passes through here.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.nested_by(1, rule)
    }

    fn nested_by<T>(&mut self, levels: usize, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.nesting + levels > self.nesting_limit {
            return Err(self.too_deep());
        }
        let siblings = std::mem::take(&mut self.height);
        self.nesting += levels;
        let result = rule(self);
        self.nesting -= levels;
        self.height = self.height.max(siblings);
        result
    }

    /// Accounts for a node above all that was built since the innermost [`Self::nested`] began.
    fn grow(&mut self, span: Span) -> Parse<()> {
        self.height += 1;
        if self.height > MAX_TREE_DEPTH { Err(self.too_long(span)) } else { Ok(()) }
    }

    #[inline(always)]
    fn add_expr(&mut self, start: Span, kind: ExprKind) -> Parse<ExprId> {
        let span = self.since(start);
        self.grow(span)?;
        self.ast.exprs.push(Expr { kind, span });
        Ok(ExprId(self.ast.exprs.len() as u32 - 1))
    }

    #[inline(always)]
    fn add_stmt(&mut self, start: Span, kind: StmtKind) -> Parse<StmtId> {
        let span = self.since(start);
        self.grow(span)?;
        self.ast.stmts.push(Stmt { kind, span });
        Ok(StmtId(self.ast.stmts.len() as u32 - 1))
    }

    #[inline(always)]
    fn add_type(&mut self, start: Span, kind: TypeKind) -> Parse<TypeId> {
        let span = self.since(start);
        self.grow(span)?;
        self.ast.types.push(Type { kind, is_const: false, span });
        Ok(TypeId(self.ast.types.len() as u32 - 1))
    }
}
