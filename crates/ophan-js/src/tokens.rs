//! Splits JavaScript into tokens, well enough to find its `import` and `export` declarations.
//!
//! Mistakes are left for the engine to report.

/// After one of these words, `/` starts a regular expression.
const OPERATOR_WORDS: [&str; 15] = [
    "await",
    "case",
    "default",
    "delete",
    "do",
    "else",
    "in",
    "instanceof",
    "new",
    "of",
    "return",
    "throw",
    "typeof",
    "void",
    "yield",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    String,
    /// A regular expression, or a stretch of a template.
    Literal,
    /// One character of punctuation.
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are around it. A bracket is not inside itself.
    pub depth: usize,
    pub starts_line: bool,
    /// Whether an expression can end with it.
    pub ends_operand: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// The `(` of `if (…)` and the like, after which a statement starts.
    Condition,
    /// `${`
    Substitution,
    Other,
}

pub fn tokenize(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut brackets, mut at) = (Vec::<Token>::new(), Vec::new(), 0);
    loop {
        let start = at + blank_length(&source[at..]);
        let rest = &source[start..];
        let Some(first) = rest.chars().next() else { return tokens };
        let (previous, is_after_operand) = tokens.last().map_or(("", false), |last| (last.text, last.ends_operand));
        let closed = matches!(first, ')' | ']' | '}').then(|| brackets.pop()).flatten();
        let depth = brackets.len();
        let (kind, length, ends_operand) = match first {
            '"' | '\'' => (Kind::String, quoted_length(rest), true),
            '/' if !is_after_operand => (Kind::Literal, regex_length(rest), true),
            _ if first == '`' || closed == Some(Bracket::Substitution) => {
                let length = quoted_length(rest);
                let is_open = rest[..length].ends_with("${");
                brackets.extend(is_open.then_some(Bracket::Substitution));
                (Kind::Literal, length, !is_open)
            }
            '(' | '[' | '{' => {
                let is_condition = first == '(' && matches!(previous, "if" | "while" | "for");
                brackets.push(if is_condition { Bracket::Condition } else { Bracket::Other });
                (Kind::Sign, 1, false)
            }
            ')' | ']' => (Kind::Sign, 1, closed != Some(Bracket::Condition)),
            '+' | '-' if rest[1..].starts_with(first) => (Kind::Sign, 2, is_after_operand),
            _ if is_word_part(first) => {
                let length = rest.find(|c| !is_word_part(c)).unwrap_or(rest.len());
                (Kind::Word, length, previous == "." || !OPERATOR_WORDS.contains(&&rest[..length]))
            }
            _ => (Kind::Sign, first.len_utf8(), false),
        };
        let starts_line = source[at..start].contains(['\n', '\r']);
        tokens.push(Token { kind, text: &rest[..length], start, depth, starts_line, ends_operand });
        at = start + length;
    }
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '#' | '\\') || !c.is_ascii() && !c.is_whitespace()
}

/// Of spaces and comments.
fn blank_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start();
        rest = if rest.starts_with("//") {
            rest.find(['\n', '\r']).map_or("", |end| &rest[end..])
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else {
            return text.len() - rest.len();
        };
    }
}

/// The characters after the first that no backslash escapes.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().skip(1).filter(move |&(_, c)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\';
        !was_escaped
    })
}

/// Of a string, or of a template up to its end or its next `${`.
fn quoted_length(text: &str) -> usize {
    let quote = text.chars().next().filter(|&c| c != '}').unwrap_or('`');
    let end = |(at, c)| match c {
        _ if c == quote => Some(at + 1),
        '$' if quote == '`' && text[at..].starts_with("${") => Some(at + 2),
        _ => None,
    };
    unescaped(text).find_map(end).unwrap_or(text.len())
}

fn regex_length(text: &str) -> usize {
    let mut is_in_class = false;
    let end = unescaped(text).find(|&(_, c)| {
        is_in_class = c == '[' || is_in_class && c != ']';
        c == '\n' || c == '/' && !is_in_class
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}
