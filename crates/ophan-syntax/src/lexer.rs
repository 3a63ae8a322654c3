//! Cuts bytes into tokens.
//!
//! The lexer reports nothing: what it cannot read becomes a token that says so. Text that `#if` leaves out, and
//! metadata, may therefore hold anything.

use crate::Options;
use crate::token::{Kind, Token};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Which bytes a word is made of: without the letters beyond ASCII, and with them.
static WORD_BYTES: [[bool; 256]; 2] = {
    let mut tables = [[false; 256]; 2];
    let mut byte = 0;
    while byte < 256 {
        tables[0][byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        tables[1][byte] = tables[0][byte] || !(byte as u8).is_ascii();
        byte += 1;
    }
    tables
};

/// Whether two texts differ in nothing but blanks and comments.
pub fn have_same_tokens<'a>(a: &'a [u8], b: &'a [u8], options: &'a Options) -> bool {
    let tokens = |text: &'a [u8]| {
        let mut lexer = Lexer::new(text, 0, options);
        let spellings =
            std::iter::repeat_with(move || lexer.next()).map(move |it| &text[it.start as usize..it.end as usize]);
        spellings.take_while(|spelling: &&[u8]| !spelling.is_empty())
    };
    a == b || tokens(a).eq(tokens(b))
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    word_bytes: &'static [bool; 256],
    multiline_strings: bool,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], position: usize, options: &Options) -> Self {
        let word_bytes = &WORD_BYTES[usize::from(options.unicode_identifiers)];
        Self { text, word_bytes, multiline_strings: options.multiline_strings, position }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Skips to the end of the line, and returns what it passed.
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        self.position += line.len();
        line
    }

    /// Adds tokens to `tokens` until one is of a kind that `stops`, and gives that one.
    pub fn take_until(&mut self, tokens: &mut Vec<Token>, stops: impl Fn(Kind) -> bool) -> Token {
        // A copy of its own can live in registers.
        let mut lexer = self.clone();
        loop {
            let token = lexer.token();
            if stops(token.kind) {
                *self = lexer;
                return token;
            }
            tokens.push(token);
        }
    }

    pub fn next(&mut self) -> Token {
        self.token()
    }

    #[inline(always)]
    fn token(&mut self) -> Token {
        self.skip_blanks();
        let start = self.position;
        let (kind, length) = self.scan();
        self.position += length;
        Token { kind, start: start as u32, end: self.position as u32 }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        loop {
            self.position += leading_spaces(self.rest());
            match self.rest() {
                [b' ' | b'\t' | b'\n', ..] => self.position += 1,
                [b'/', b'/', ..] => drop(self.rest_of_line()),
                [b'/', b'*', comment @ ..] => match memchr::memmem::find(comment, b"*/") {
                    Some(length) => self.position += length + 4,
                    None => return,
                },
                // Joining files leaves their marks in the middle.
                rest @ [0xEF, ..] if rest.starts_with(BYTE_ORDER_MARK) => self.position += BYTE_ORDER_MARK.len(),
                _ => return,
            }
        }
    }

    #[inline(always)]
    fn scan(&self) -> (Kind, usize) {
        let rest = self.rest();
        let kind = match rest {
            [] => return (Kind::End, 0),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return number(rest),
            [first, ..] if self.is_word_byte(*first) => return self.word(rest),
            [b'"', b'"', b'"', body @ ..] => {
                let end = memchr::memmem::find(body, b"\"\"\"");
                return end.map_or((Kind::UnclosedString, rest.len()), |length| (Kind::Heredoc, length + 6));
            }
            [b'"' | b'\'', ..] => return self.string(rest),
            [b'/', b'*', ..] => return (Kind::UnclosedComment, rest.len()),
            [b'!', b'i', b's', after @ ..] if !after.first().is_some_and(|&byte| self.is_word_byte(byte)) => {
                Kind::BangIs
            }
            _ => match sign(rest) {
                Some(kind) => kind,
                None => return (Kind::Unknown, 1 + rest[1..].iter().take_while(|byte| !byte.is_ascii()).count()),
            },
        };
        (kind, kind.as_str().len())
    }

    fn is_word_byte(&self, byte: u8) -> bool {
        self.word_bytes[usize::from(byte)]
    }

    #[inline(always)]
    fn word(&self, rest: &[u8]) -> (Kind, usize) {
        let length = rest.iter().position(|&byte| !self.is_word_byte(byte)).unwrap_or(rest.len());
        (Kind::of_word(&rest[..length]), length)
    }

    fn string(&self, rest: &[u8]) -> (Kind, usize) {
        let mut escaped = false;
        for (at, &byte) in rest.iter().enumerate().skip(1) {
            if byte == b'\n' && !self.multiline_strings {
                return (Kind::UnclosedString, at);
            }
            if byte == rest[0] && !escaped {
                return (Kind::String, at + 1);
            }
            escaped = byte == b'\\' && !escaped;
        }
        (Kind::UnclosedString, rest.len())
    }
}

/// Counts up to eight at once, with no branch on how many there are.
fn leading_spaces(text: &[u8]) -> usize {
    const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
    text.first_chunk().map_or(0, |&chunk| (u64::from_le_bytes(chunk) ^ SPACES).trailing_zeros() as usize / 8)
}

#[inline(always)]
fn sign(rest: &[u8]) -> Option<Kind> {
    Some(match rest {
        [b'(', ..] => Kind::OpenParen,
        [b')', ..] => Kind::CloseParen,
        [b'[', ..] => Kind::OpenBracket,
        [b']', ..] => Kind::CloseBracket,
        [b'{', ..] => Kind::OpenBrace,
        [b'}', ..] => Kind::CloseBrace,
        [b',', ..] => Kind::Comma,
        [b';', ..] => Kind::Semicolon,
        [b':', b':', ..] => Kind::ColonColon,
        [b':', ..] => Kind::Colon,
        [b'.', b'.', b'.', ..] => Kind::Ellipsis,
        [b'.', ..] => Kind::Dot,
        [b'?', ..] => Kind::Question,
        [b'@', ..] => Kind::At,
        [b'#', ..] => Kind::Hash,
        [b'+', b'+', ..] => Kind::PlusPlus,
        [b'+', b'=', ..] => Kind::PlusEq,
        [b'+', ..] => Kind::Plus,
        [b'-', b'-', ..] => Kind::MinusMinus,
        [b'-', b'=', ..] => Kind::MinusEq,
        [b'-', ..] => Kind::Minus,
        [b'*', b'*', b'=', ..] => Kind::StarStarEq,
        [b'*', b'*', ..] => Kind::StarStar,
        [b'*', b'=', ..] => Kind::StarEq,
        [b'*', ..] => Kind::Star,
        [b'/', b'=', ..] => Kind::SlashEq,
        [b'/', ..] => Kind::Slash,
        [b'%', b'=', ..] => Kind::PercentEq,
        [b'%', ..] => Kind::Percent,
        [b'&', b'&', ..] => Kind::AmpAmp,
        [b'&', b'=', ..] => Kind::AmpEq,
        [b'&', ..] => Kind::Amp,
        [b'|', b'|', ..] => Kind::PipePipe,
        [b'|', b'=', ..] => Kind::PipeEq,
        [b'|', ..] => Kind::Pipe,
        [b'^', b'^', ..] => Kind::CaretCaret,
        [b'^', b'=', ..] => Kind::CaretEq,
        [b'^', ..] => Kind::Caret,
        [b'~', ..] => Kind::Tilde,
        [b'!', b'=', ..] => Kind::BangEq,
        [b'!', ..] => Kind::Bang,
        [b'=', b'=', ..] => Kind::EqEq,
        [b'=', ..] => Kind::Eq,
        [b'<', b'<', b'=', ..] => Kind::ShlEq,
        [b'<', b'<', ..] => Kind::Shl,
        [b'<', b'=', ..] => Kind::LessEq,
        [b'<', ..] => Kind::Less,
        [b'>', ..] => Kind::Greater,
        _ => return None,
    })
}

/// The radix that a prefix such as `0x` at the start of `text` selects.
pub(crate) fn radix_prefix(text: &[u8]) -> Option<u32> {
    match text {
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'd' | b'D', ..] => Some(10),
        [b'0', b'x' | b'X', ..] => Some(16),
        _ => None,
    }
}

fn number(rest: &[u8]) -> (Kind, usize) {
    if let Some(radix) = radix_prefix(rest) {
        return (Kind::Bits, digits_end(rest, 2, radix));
    }
    let is_one_of = |at: usize, bytes: &[u8]| rest.get(at).is_some_and(|byte| bytes.contains(byte));
    let mut end = digits_end(rest, 0, 10);
    if !is_one_of(end, b".eE") {
        return (Kind::Integer, end);
    }
    if is_one_of(end, b".") {
        end = digits_end(rest, end + 1, 10);
    }
    if is_one_of(end, b"eE") {
        end = digits_end(rest, end + 1 + usize::from(is_one_of(end + 1, b"+-")), 10);
    }
    if is_one_of(end, b"fF") { (Kind::Float, end + 1) } else { (Kind::Double, end) }
}

/// Where the digits from `start` end. A `'` may stand between two of them.
fn digits_end(text: &[u8], start: usize, radix: u32) -> usize {
    let is_digit = |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let mut end = start;
    while is_digit(end) || (end > start && text.get(end) == Some(&b'\'') && is_digit(end + 1)) {
        end += 1;
    }
    end
}
