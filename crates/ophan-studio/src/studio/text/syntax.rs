//! Cuts the text of any of a project's languages into the pieces that differ in colour.

use crate::studio::files::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Comment,
    String,
    Number,
    Keyword,
    /// A name that starts with a capital.
    Type,
    /// A name before a parenthesis.
    Function,
    Plain,
}

struct Syntax {
    /// Separated by spaces.
    keywords: &'static str,
    /// What opens and closes each comment and string. Where one opener starts another, the longer is first.
    enclosures: &'static [(&'static str, &'static str, Token)],
}

const ANGELSCRIPT: Syntax = Syntax {
    keywords: "abstract and auto bool break case cast catch class const continue default do double else enum explicit \
        external false final float for foreach from funcdef function if import in include inout int int8 int16 int32 \
        int64 interface is mixin namespace not null or out override private property protected return shared string \
        super switch this true try typedef uint uint8 uint16 uint32 uint64 using void while xor",
    enclosures: &[
        ("//", "\n", Token::Comment),
        ("/*", "*/", Token::Comment),
        ("\"\"\"", "\"\"\"", Token::String),
        ("\"", "\"", Token::String),
        ("'", "'", Token::String),
    ],
};

const LUA: Syntax = Syntax {
    keywords: "and break do else elseif end false for function goto if in local nil not or repeat return then true \
        until while",
    enclosures: &[
        ("--[[", "]]", Token::Comment),
        ("--", "\n", Token::Comment),
        ("[[", "]]", Token::String),
        ("\"", "\"", Token::String),
        ("'", "'", Token::String),
    ],
};

const JAVASCRIPT: Syntax = Syntax {
    keywords: "async await break case catch class const continue default delete do else export extends false finally \
        for from function globalThis if import in instanceof let new null of return static super switch this throw \
        true try typeof undefined var void while yield",
    enclosures: &[
        ("//", "\n", Token::Comment),
        ("/*", "*/", Token::Comment),
        ("`", "`", Token::String),
        ("\"", "\"", Token::String),
        ("'", "'", Token::String),
    ],
};

/// TOML, and JSON with it.
const DATA: Syntax = Syntax {
    keywords: "false null true",
    enclosures: &[
        ("#", "\n", Token::Comment),
        ("\"\"\"", "\"\"\"", Token::String),
        ("'''", "'''", Token::String),
        ("\"", "\"", Token::String),
        ("'", "'", Token::String),
    ],
};

/// The pieces of `text`, which together are all of it.
pub fn tokens(kind: Kind, mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    let syntax = match kind {
        Kind::AngelScript => Some(&ANGELSCRIPT),
        Kind::Lua => Some(&LUA),
        Kind::JavaScript => Some(&JAVASCRIPT),
        Kind::Graph | Kind::Scene | Kind::Settings => Some(&DATA),
        _ => None,
    };
    let keywords: rustc_hash::FxHashSet<_> = syntax.iter().flat_map(|syntax| syntax.keywords.split(' ')).collect();
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let (token, length) = syntax.map_or((Token::Plain, text.len()), |syntax| syntax.first_token(first, text));
        let piece;
        (piece, text) = text.split_at(length);
        Some((if keywords.contains(piece) { Token::Keyword } else { token }, piece))
    })
}

impl Syntax {
    fn first_token(&self, first: char, text: &str) -> (Token, usize) {
        let run = |belongs: fn(char) -> bool| text.find(|character| !belongs(character)).unwrap_or(text.len());
        if first.is_ascii_digit() {
            (Token::Number, run(|character| character.is_alphanumeric() || character == '.'))
        } else if is_in_word(first) {
            let length = run(is_in_word);
            let name = if first.is_uppercase() { Token::Type } else { Token::Plain };
            (if text[length..].starts_with('(') { Token::Function } else { name }, length)
        } else if let Some(&(open, close, token)) = self.enclosures.iter().find(|(open, ..)| text.starts_with(open)) {
            (token, open.len() + length_to_close(&text[open.len()..], close, token))
        } else {
            (Token::Plain, run(char::is_whitespace).max(first.len_utf8()))
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A string in plain quotes that is not closed ends with its line.
fn length_to_close(text: &str, close: &str, token: Token) -> usize {
    if token == Token::Comment || close.len() > 1 {
        return text.find(close).map_or(text.len(), |index| index + close.len());
    }
    let mut is_escaped = false;
    let is_end = |character: char| {
        let is_end = !is_escaped && (close.starts_with(character) || (character == '\n' && close != "`"));
        is_escaped = !is_escaped && character == '\\';
        is_end
    };
    text.find(is_end).map_or(text.len(), |index| index + 1)
}
