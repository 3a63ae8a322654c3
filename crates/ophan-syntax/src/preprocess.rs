//! Carries out `#if`, `#define`, `#include` and `#pragma`, and leaves the tokens of each file.
//!
//! There are no macros, and an include pastes no text: every file is parsed on its own, so each token keeps its place.
//! A file is scanned at the point where it is first included, so what it defines holds from there on.

use rustc_hash::FxHashSet;

use crate::lexer::Lexer;
use crate::source::to_text;
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Loader, MAX_DIAGNOSTICS, MAX_SOURCE_BYTES, Options, Pragma, SourceMap, Span};

const MAX_CONDITION_NESTING: usize = 64;
/// Fewer than most scripts have, so that a list of tokens seldom has to be moved as it grows.
const BYTES_PER_TOKEN: usize = 3;
const DIRECTIVES: &str =
    "`#include`, `#if`, `#ifdef`, `#ifndef`, `#elif`, `#else`, `#endif`, `#define`, `#undef`, `#pragma`";

/// The tokens of one file. The last is `End`.
pub(crate) struct FileTokens {
    pub file: FileId,
    pub tokens: Vec<Token>,
}

#[derive(Default)]
pub(crate) struct Preprocessed {
    /// Each file comes before those that it includes.
    pub files: Vec<FileTokens>,
    pub pragmas: Vec<Pragma>,
    pub skipped: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn preprocess(
    sources: &mut SourceMap,
    roots: &[FileId],
    options: &Options,
    loader: &mut dyn Loader,
) -> Preprocessed {
    let seen = roots.iter().map(|&root| loader.identity(sources.file(root).name())).collect();
    let defines = options.defines.iter().map(|name| name.as_bytes().to_vec()).collect();
    let mut module = Module { options, defines, seen, bytes: 0, broken_directives: 0, output: Preprocessed::default() };
    for &root in roots {
        let mut open = Vec::from_iter(module.open(sources, root));
        while let Some(file) = open.last_mut() {
            match module.scan(sources, file) {
                Some(include) => open.extend(module.include(sources, loader, &include)),
                None => drop(open.pop()),
            }
        }
    }
    module.output
}

/// What the files of one module share.
struct Module<'a> {
    options: &'a Options,
    defines: FxHashSet<Vec<u8>>,
    /// The identities of the files read so far.
    seen: FxHashSet<String>,
    bytes: usize,
    broken_directives: usize,
    output: Preprocessed,
}

/// A file whose scan has begun, and may be waiting for a file that it includes.
struct OpenFile {
    /// Its place in [`Preprocessed::files`].
    index: usize,
    position: usize,
    conditionals: Vec<Conditional>,
}

impl OpenFile {
    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    active: bool,
    /// Whether no later branch can be active.
    decided: bool,
    has_else: bool,
}

struct Include {
    path: String,
    span: Span,
}

impl Module<'_> {
    fn open(&mut self, sources: &SourceMap, file: FileId) -> Option<OpenFile> {
        self.bytes += sources.file(file).text().len();
        if self.bytes > MAX_SOURCE_BYTES {
            let message = format!("the module has more than {} MiB of source", MAX_SOURCE_BYTES >> 20);
            self.output.diagnostics.push(Diagnostic::error(Span::new(file, 0, 0), message));
            return None;
        }
        let tokens = Vec::with_capacity(sources.file(file).text().len() / BYTES_PER_TOKEN);
        self.output.files.push(FileTokens { file, tokens });
        Some(OpenFile { index: self.output.files.len() - 1, position: 0, conditionals: Vec::new() })
    }

    fn include(&mut self, sources: &mut SourceMap, loader: &mut dyn Loader, include: &Include) -> Option<OpenFile> {
        if self.bytes > MAX_SOURCE_BYTES {
            return None;
        }
        let from = sources.file(include.span.file).name().clone();
        let loaded = loader.resolve(&from, &include.path).and_then(|name| {
            let is_new = self.seen.insert(loader.identity(&name));
            is_new.then(|| loader.read(&name).map(|bytes| sources.add(name.as_str(), bytes))).transpose()
        });
        match loaded {
            Ok(file) => self.open(sources, file?),
            Err(reason) => {
                let message = format!("cannot include `{}`: {reason}", include.path);
                self.output.diagnostics.push(Diagnostic::error(include.span, message));
                None
            }
        }
    }

    /// Scans on to the next `#include`, or to the end of the file.
    fn scan(&mut self, sources: &SourceMap, open: &mut OpenFile) -> Option<Include> {
        let file = self.output.files[open.index].file;
        let text = sources.file(file).text();
        let mut lexer = Lexer::new(text, open.position, self.options);
        loop {
            let is_special = |kind| matches!(kind, Kind::Hash | Kind::UnclosedComment | Kind::End);
            let tokens = &mut self.output.files[open.index].tokens;
            let token = if open.is_active() { lexer.take_until(tokens, is_special) } else { lexer.next() };
            let span = Span::new(file, token.start, token.end);
            match token.kind {
                Kind::Hash => {
                    let mut line = Line { lexer: &mut lexer, text, last: span };
                    let outcome = self.directive(&mut line, open);
                    if outcome.is_err() {
                        lexer.rest_of_line();
                    }
                    self.output.skipped.push(Span { end: lexer.position() as u32, ..span });
                    match outcome {
                        Ok(None) => {}
                        Ok(include) => {
                            open.position = lexer.position();
                            return include;
                        }
                        Err(error) => {
                            if self.broken_directives < MAX_DIAGNOSTICS {
                                self.broken_directives += 1;
                                self.output.diagnostics.push(*error);
                            }
                        }
                    }
                }
                Kind::UnclosedComment => {
                    let warning = Diagnostic::warning(Span { end: span.start + 2, ..span }, "this comment has no `*/`");
                    self.output.diagnostics.push(warning.with_label("it runs to the end of the file"));
                }
                Kind::End => {
                    let unclosed =
                        open.conditionals.last().map(|last| Diagnostic::error(last.span, "`#if` has no `#endif`"));
                    self.output.diagnostics.extend(unclosed);
                    self.output.files[open.index].tokens.push(token);
                    return None;
                }
                // Only a directive makes text inactive, so the latest span is that one's.
                _ => self.output.skipped.last_mut().into_iter().for_each(|skipped| skipped.end = token.end),
            }
        }
    }

    fn directive(&mut self, line: &mut Line, open: &mut OpenFile) -> Result<Option<Include>, Box<Diagnostic>> {
        let hash = line.last;
        let word = line.next_if(|_| true).unwrap_or_default();
        let span = hash.to(line.last);
        match word {
            b"if" | b"ifdef" | b"ifndef" => {
                let outer = open.is_active();
                open.conditionals.push(Conditional { span, active: false, decided: !outer, has_else: false });
                self.branch(word, span, line, open)?;
            }
            b"elif" | b"else" => self.branch(word, span, line, open)?,
            b"endif" => {
                open.conditionals.pop().ok_or_else(|| Diagnostic::error(span, "`#endif` has no `#if`"))?;
            }
            _ if !open.is_active() => {}
            // The first line of a script that a shell runs.
            b"!" => drop(line.lexer.rest_of_line()),
            b"define" => {
                let name = line.name()?;
                self.defines.insert(name.to_vec());
                line.eat(Kind::Semicolon);
                if line.next_if(|_| true).is_some() {
                    let error = Diagnostic::error(line.last, "`#define` takes a name alone: there are no macros");
                    return Err(error.with_hint("declare a `const` or a function instead").into());
                }
            }
            b"undef" => drop(self.defines.remove(line.name()?)),
            b"pragma" => {
                let text = to_text(line.lexer.rest_of_line().trim_ascii());
                self.output.pragmas.push(Pragma { text, span: Span { end: line.lexer.position() as u32, ..span } });
            }
            b"include" => {
                let quoted =
                    line.next_if(|kind| kind == Kind::String).ok_or_else(|| line.expected("a path in quotes"))?;
                let include =
                    Include { path: to_text(&quoted[1..quoted.len() - 1]).replace('\\', "/"), span: line.last };
                line.eat(Kind::Semicolon);
                return Ok(Some(include));
            }
            _ => {
                let error = Diagnostic::error(span, format!("unknown directive `#{}`", to_text(word)));
                return Err(error.with_note(format!("the directives are {DIRECTIVES}")).into());
            }
        }
        Ok(None)
    }

    /// Starts a branch of the innermost conditional.
    fn branch(&self, word: &[u8], span: Span, line: &mut Line, open: &mut OpenFile) -> Result<(), Box<Diagnostic>> {
        let misplaced = |why| Diagnostic::error(span, format!("`#{}` {why}", to_text(word)));
        let conditional = open.conditionals.last_mut().ok_or_else(|| misplaced("has no `#if`"))?;
        conditional.active = false;
        if std::mem::replace(&mut conditional.has_else, word == b"else") {
            return Err(misplaced("comes after `#else`").into());
        }
        if conditional.decided {
            return Ok(());
        }
        conditional.active = match word {
            b"else" => true,
            b"ifndef" => !self.defines.contains(line.name()?),
            _ => self.any(line, 0)?,
        };
        conditional.decided = conditional.active;
        Ok(())
    }

    /// `a && b || c`
    fn any(&self, line: &mut Line, nesting: usize) -> Result<bool, Box<Diagnostic>> {
        let mut any = false;
        loop {
            let mut all = self.operand(line, nesting)?;
            while line.eat(Kind::AmpAmp) {
                all &= self.operand(line, nesting)?;
            }
            any |= all;
            if !line.eat(Kind::PipePipe) {
                return Ok(any);
            }
        }
    }

    fn operand(&self, line: &mut Line, nesting: usize) -> Result<bool, Box<Diagnostic>> {
        if nesting > MAX_CONDITION_NESTING {
            return Err(Diagnostic::error(line.last, "this condition is nested too deeply").into());
        }
        if line.eat(Kind::Bang) {
            return Ok(!self.operand(line, nesting + 1)?);
        }
        if line.eat(Kind::OpenParen) {
            let value = self.any(line, nesting + 1)?;
            return if line.eat(Kind::CloseParen) { Ok(value) } else { Err(line.expected("`)`")) };
        }
        if let Some(constant) = line.next_if(|kind| matches!(kind, Kind::Integer | Kind::True | Kind::False)) {
            return Ok(!matches!(constant, b"0" | b"false"));
        }
        match line.name()? {
            b"defined" => self.operand(line, nesting + 1),
            name => Ok(self.defines.contains(name)),
        }
    }
}

/// The tokens of a directive. It takes only those that it needs, and what follows on its line is ordinary source.
struct Line<'l, 'a> {
    lexer: &'l mut Lexer<'a>,
    text: &'a [u8],
    last: Span,
}

impl<'a> Line<'_, 'a> {
    fn next_if(&mut self, accept: impl FnOnce(Kind) -> bool) -> Option<&'a [u8]> {
        let mut ahead = self.lexer.clone();
        let token = ahead.next();
        let gap = &self.text[self.last.end as usize..token.start as usize];
        if token.kind == Kind::End || gap.contains(&b'\n') || !accept(token.kind) {
            return None;
        }
        *self.lexer = ahead;
        self.last = Span::new(self.last.file, token.start, token.end);
        Some(&self.text[self.last.range()])
    }

    fn eat(&mut self, wanted: Kind) -> bool {
        self.next_if(|kind| kind == wanted).is_some()
    }

    fn name(&mut self) -> Result<&'a [u8], Box<Diagnostic>> {
        self.next_if(|kind| kind == Kind::Name).ok_or_else(|| self.expected("a name"))
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let after = to_text(&self.text[self.last.range()]);
        Diagnostic::error(self.last, format!("expected {what} after `{after}`")).into()
    }
}
