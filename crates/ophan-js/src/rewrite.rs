//! Rewrites a module as a function, which each instance calls to get variables of its own.
//!
//! The engine's modules cannot do that: each is evaluated once, and is never freed. Every token keeps its line, and
//! most keep their columns. The source must have been checked as a module already.

use std::fmt::Write;

use crate::tokens::{Kind, Token, tokenize};

/// It takes the instance's global object, with the module's imports as `this`. Both stay live through `with`.
const OPENING: &str = "(function(){with(arguments[0])";
const IMPORTS: &str = "with(this)";
const BODY: &str = "return function(globalThis,$module,$fetch){'use strict';$link();";
/// How far the first line is pushed to the right.
pub const INDENT: usize = OPENING.len() + IMPORTS.len() + BODY.len();

/// Holds an anonymous default export.
const DEFAULT: &str = "$value";

/// A module that another one names.
pub struct Request {
    pub specifier: String,
    /// Where the specifier is in the source.
    pub offset: usize,
    /// The exports that it must have.
    pub names: Vec<String>,
    /// It is in `export * from`.
    pub is_forwarded_whole: bool,
}

pub struct Rewritten {
    pub text: String,
    pub requests: Vec<Request>,
    pub exports: Vec<String>,
}

pub fn rewrite(source: &str) -> Rewritten {
    let output = Rewritten { text: String::new(), requests: Vec::new(), exports: Vec::new() };
    let (getters, links) = (String::new(), String::new());
    let mut rewriter = Rewriter { source, tokens: tokenize(source), next: 0, copied: 0, output, getters, links };
    while let Some(token) = rewriter.take() {
        let is_member = rewriter.next > 1 && rewriter.tokens[rewriter.next - 2].text == ".";
        match (token.text, rewriter.peek()) {
            _ if is_member => {}
            ("import", "(") if !rewriter.is_at_method() => rewriter.replace(token, "$fetch"),
            ("import", next) if token.depth == 0 && next != "." => rewriter.import(token),
            ("export", _) if token.depth == 0 => rewriter.export(token),
            ("throw", _) if rewriter.may_throw_non_error() => rewriter.replace(token, "throw $module.thrown="),
            _ => {}
        }
    }
    let variables = variable_accessors(&rewriter.tokens);
    let Rewriter { output, getters, links, copied, .. } = rewriter;
    let (imports, width) = (if output.requests.is_empty() { "" } else { IMPORTS }, IMPORTS.len());
    let (body, rest) = (&output.text, &source[copied..]);
    let link =
        format!("function $link(){{$module.variables=()=>({{{variables}}});$module.export({{{getters}}});{links}}}");
    Rewritten { text: format!("{OPENING}{imports:width$}{BODY}{body}{rest}\n;{link}}}}})"), ..output }
}

/// A getter and a setter for each name that the top level declares, through which a reload replaces functions.
fn variable_accessors(tokens: &[Token<'_>]) -> String {
    let mut accessors = String::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        let is_member = index > 0 && tokens[index - 1].text.ends_with('.');
        let declares = pair[0].depth == 0 && matches!(pair[0].text, "function" | "class" | "const" | "let" | "var");
        if declares && !is_member && pair[1].kind == Kind::Word && pair[1].text != "extends" {
            let name = pair[1].text;
            _ = write!(accessors, "get {name}(){{return {name}}},set {name}($new){{{name}=$new}},");
        }
    }
    accessors
}

struct Rewriter<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// How much of the source is in the output.
    copied: usize,
    output: Rewritten,
    /// An accessor for each exported variable.
    getters: String,
    /// A call for each request.
    links: String,
}

impl<'a> Rewriter<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    fn take(&mut self) -> Option<Token<'a>> {
        let token = self.tokens.get(self.next).copied();
        self.next += usize::from(token.is_some());
        token
    }

    fn take_text(&mut self) -> &'a str {
        self.take().map_or("", |token| token.text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.take().is_some()
    }

    /// Whether the `(…)` that comes next has a body after it.
    fn is_at_method(&self) -> bool {
        let depth = self.tokens[self.next].depth;
        let mut after = self.tokens[self.next + 1..].iter().skip_while(|token| token.depth > depth);
        after.nth(1).is_some_and(|token| token.text == "{")
    }

    /// Only an `Error` knows where it was made, so the place of anything else is noted as it is thrown.
    fn may_throw_non_error(&self) -> bool {
        let is_operand = |next: &&Token| next.kind != Kind::Sign || matches!(next.text, "{" | "[");
        self.tokens
            .get(self.next)
            .filter(is_operand)
            .is_some_and(|next| !next.starts_line && !matches!(next.text, "new" | "as"))
    }

    /// Puts `text` in the place of the tokens from `first` to the last one taken.
    fn replace(&mut self, first: Token<'_>, text: &str) {
        let end = self.tokens[self.next - 1].end();
        self.output.text.extend([&self.source[self.copied..first.start], text]);
        let kept = self.source[first.start..end].chars().enumerate().filter_map(|(index, c)| match c {
            '\n' | '\r' => Some(c),
            _ => (index >= text.len()).then_some(' '),
        });
        self.output.text.extend(kept);
        self.copied = end;
    }

    fn import(&mut self, keyword: Token<'_>) {
        let mut pairs = Vec::new();
        while let Some(token) = self.tokens.get(self.next).filter(|token| token.kind != Kind::String) {
            match token.text {
                "{" => pairs.extend(self.renamings()),
                "*" => pairs.push(self.renaming()),
                "," | "from" => self.next += 1,
                _ => pairs.push(("default", self.take_text())),
            }
        }
        self.request(keyword, "import", &pairs);
    }

    fn export(&mut self, keyword: Token<'_>) {
        match self.peek() {
            "*" => {
                let pair = self.renaming();
                self.eat("from");
                self.request(keyword, "forward", &[pair]);
            }
            "{" => {
                let pairs = self.renamings();
                if self.eat("from") {
                    return self.request(keyword, "forward", &pairs);
                }
                pairs.into_iter().for_each(|(local, exported)| self.expose(local, exported));
                self.replace(keyword, ";");
            }
            "default" => self.export_default(keyword),
            _ => {
                self.replace(keyword, ";");
                let start = self.next;
                let names = if self.declaration_head().is_empty() { self.variables() } else { vec![self.peek()] };
                names.into_iter().for_each(|name| self.expose(name, name));
                // An initialiser may hold an `import(…)`.
                self.next = start;
            }
        }
    }

    fn export_default(&mut self, keyword: Token<'_>) {
        self.next += 1;
        let (start, head) = (self.next, self.declaration_head());
        let (name, text) = match self.peek() {
            _ if head.is_empty() => (DEFAULT, format!("const {DEFAULT} =")),
            "(" | "{" | "extends" => (DEFAULT, format!("{head} {DEFAULT} ")),
            name => {
                self.next = start;
                (name, ";".into())
            }
        };
        self.replace(keyword, &text);
        self.expose(name, "default");
    }

    /// Takes `class`, or `function` with its `async` and `*`, if one is next.
    fn declaration_head(&mut self) -> String {
        let words = self.tokens[self.next..].iter().take(3).map(|token| token.text).collect::<Vec<_>>();
        let count = match words[..] {
            ["async", "function", "*"] => 3,
            ["async", "function", ..] | ["function", "*", ..] => 2,
            ["function" | "class", ..] => 1,
            _ => 0,
        };
        self.next += count;
        words[..count].join(" ")
    }

    /// Takes a `const`, `let` or `var` declaration, and gives the names that it binds.
    fn variables(&mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        self.next += 1;
        while let Some(token) = self.take() {
            match (token.kind, token.text) {
                (Kind::Word, name) if self.peek() != ":" => names.push(name),
                (_, "=") => self.skip_initialiser(token.depth),
                _ => {}
            }
            let is_complete = token.depth == 0 && !matches!(token.text, "," | "[" | "{");
            if is_complete && !matches!(self.peek(), "," | "=") {
                break;
            }
        }
        names
    }

    fn skip_initialiser(&mut self, depth: usize) {
        while let Some([last, token]) = self.tokens.get(self.next - 1..=self.next) {
            let starts_statement = token.starts_line
                && (last.ends_operand || last.text == "}")
                && token.kind == Kind::Word
                && !matches!(token.text, "in" | "instanceof");
            if token.depth < depth || token.depth == depth && (matches!(token.text, "," | ";") || starts_statement) {
                return;
            }
            self.next += 1;
        }
    }

    /// Takes `a as b`, or `a`.
    fn renaming(&mut self) -> (&'a str, &'a str) {
        let name = self.take_text();
        (name, if self.eat("as") { self.take_text() } else { name })
    }

    /// Takes a list of those in braces.
    fn renamings(&mut self) -> Vec<(&'a str, &'a str)> {
        let mut pairs = Vec::new();
        self.next += 1;
        while !self.eat("}") && self.next < self.tokens.len() {
            pairs.push(self.renaming());
            self.eat(",");
        }
        pairs
    }

    fn expose(&mut self, local: &str, exported: &str) {
        self.output.exports.push(unquoted(exported).into());
        _ = write!(self.getters, "get {exported}(){{return {local}}},");
    }

    /// Takes the specifier that ends a declaration. Each pair is a name in that module, or `*`, and its name here.
    fn request(&mut self, keyword: Token<'_>, method: &str, pairs: &[(&str, &str)]) {
        let Some(specifier) = self.take() else { return };
        self.replace(keyword, ";");
        let literal = |name: &str| if unquoted(name) == name { format!("'{name}'") } else { name.into() };
        let list: Vec<_> = pairs.iter().map(|&(from, to)| format!("[{},{}]", literal(from), literal(to))).collect();
        _ = write!(self.links, "$module.{method}({},[{}]);", specifier.text, list.join(","));
        if method == "forward" {
            self.output.exports.extend(pairs.iter().map(|&(_, to)| unquoted(to).into()));
        }
        self.output.requests.push(Request {
            specifier: unquoted(specifier.text).into(),
            offset: specifier.start,
            names: pairs.iter().filter(|&&(from, _)| from != "*").map(|&(from, _)| unquoted(from).into()).collect(),
            is_forwarded_whole: pairs == [("*", "*")],
        });
    }
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\''])).unwrap_or(text)
}
