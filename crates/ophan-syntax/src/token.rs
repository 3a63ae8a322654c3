//! The words and signs of the language.

use crate::ast::Primitive;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

macro_rules! kinds {
    (
        varying { $($varying:ident $description:literal)* }
        signs { $($sign:ident $sign_text:literal)* }
        keywords { $($keyword:ident $keyword_text:literal)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            Primitive(Primitive),
            $($varying,)* $($sign,)* $($keyword,)*
        }

        impl Kind {
            /// What a token of this kind is called in a list of tokens.
            pub fn category(self) -> &'static str {
                match self {
                    $(Kind::$varying => $description,)*
                    $(Kind::$sign)|* => "sign",
                    Kind::Primitive(_) $(| Kind::$keyword)* => "keyword",
                }
            }

            /// How a token of this kind is usually spelt, or what it is called if it has no one spelling.
            #[inline]
            pub fn as_str(self) -> &'static str {
                match self {
                    Kind::Primitive(primitive) => primitive.as_str(),
                    $(Kind::$varying => $description,)*
                    $(Kind::$sign => $sign_text,)*
                    $(Kind::$keyword => $keyword_text,)*
                }
            }
        }

        const KEYWORDS: &[(&str, Kind)] = &[$(($keyword_text, Kind::$keyword)),*];
    };
}

kinds! {
    varying {
        Name "name" Integer "integer" Bits "bits" Float "float" Double "double" String "string" Heredoc "heredoc"
        UnclosedString "unclosed string" UnclosedComment "unclosed comment" Unknown "unknown" End "end"
    }
    signs {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" ColonColon "::" Dot "." Ellipsis "..." Question "?" At "@" Hash "#"
        Plus "+" PlusPlus "++" PlusEq "+=" Minus "-" MinusMinus "--" MinusEq "-="
        Star "*" StarEq "*=" StarStar "**" StarStarEq "**=" Slash "/" SlashEq "/=" Percent "%" PercentEq "%="
        Amp "&" AmpAmp "&&" AmpEq "&=" Pipe "|" PipePipe "||" PipeEq "|=" Caret "^" CaretCaret "^^" CaretEq "^="
        Tilde "~" Bang "!" BangEq "!=" BangIs "!is" Eq "=" EqEq "=="
        Less "<" LessEq "<=" Shl "<<" ShlEq "<<="
        Greater ">" GreaterEq ">=" Shr ">>" ShrEq ">>=" Sar ">>>" SarEq ">>>="
    }
    keywords {
        Auto "auto" Break "break" Case "case" Cast "cast" Catch "catch" Class "class" Const "const"
        Continue "continue" Default "default" Do "do" Else "else" Enum "enum" False "false" For "for"
        Foreach "foreach" Funcdef "funcdef" If "if" Import "import" In "in" Inout "inout" Interface "interface"
        Is "is" Mixin "mixin" Namespace "namespace" Null "null" Out "out" Private "private" Protected "protected"
        Return "return" Switch "switch" True "true" Try "try" Typedef "typedef" Using "using" While "while"
    }
}

/// The reserved words that are not the spelling of a kind of their own.
const OTHER_WORDS: &[(&str, Kind)] = &[
    ("and", Kind::AmpAmp),
    ("or", Kind::PipePipe),
    ("xor", Kind::CaretCaret),
    ("not", Kind::Bang),
    ("void", Kind::Primitive(Primitive::Void)),
    ("bool", Kind::Primitive(Primitive::Bool)),
    ("int8", Kind::Primitive(Primitive::Int8)),
    ("int16", Kind::Primitive(Primitive::Int16)),
    ("int", Kind::Primitive(Primitive::Int32)),
    ("int32", Kind::Primitive(Primitive::Int32)),
    ("int64", Kind::Primitive(Primitive::Int64)),
    ("uint8", Kind::Primitive(Primitive::Uint8)),
    ("uint16", Kind::Primitive(Primitive::Uint16)),
    ("uint", Kind::Primitive(Primitive::Uint32)),
    ("uint32", Kind::Primitive(Primitive::Uint32)),
    ("uint64", Kind::Primitive(Primitive::Uint64)),
    ("float", Kind::Primitive(Primitive::Float)),
    ("double", Kind::Primitive(Primitive::Double)),
];

/// The reserved words, each at its [`bucket`] or the next that was free. The rest are empty names.
static RESERVED: [(&str, Kind); 256] = {
    let mut table = [("", Kind::Name); 256];
    let mut index = 0;
    while index < KEYWORDS.len() + OTHER_WORDS.len() {
        let entry = if index < KEYWORDS.len() { KEYWORDS[index] } else { OTHER_WORDS[index - KEYWORDS.len()] };
        let mut at = bucket(entry.0.as_bytes());
        while !table[at as usize].0.is_empty() {
            at = at.wrapping_add(1);
        }
        table[at as usize] = entry;
        index += 1;
    }
    table
};

const fn bucket(word: &[u8]) -> u8 {
    (word[0] as usize * 31 + word[word.len() - 1] as usize * 7 + word.len() * 13) as u8
}

impl Kind {
    /// The kind of a word, which is not empty: a keyword's, or else `Name`.
    #[inline]
    pub fn of_word(word: &[u8]) -> Kind {
        let mut at = bucket(word);
        loop {
            let (reserved, kind) = RESERVED[usize::from(at)];
            if reserved.is_empty() || reserved.as_bytes() == word {
                return kind;
            }
            at = at.wrapping_add(1);
        }
    }
}

/// The operator that starts `tokens`, and how many tokens it takes.
///
/// The lexer gives each `>` on its own, because `>>` may close two templates. This joins them again.
#[inline]
pub(crate) fn operator(tokens: &[Token]) -> (Kind, usize) {
    if tokens[0].kind == Kind::Greater { joined_angles(tokens) } else { (tokens[0].kind, 1) }
}

fn joined_angles(tokens: &[Token]) -> (Kind, usize) {
    let joins =
        |at: usize, kind| tokens.get(at).is_some_and(|next| next.kind == kind && next.start == tokens[at - 1].end);
    let angles = 1 + (1..3).take_while(|&at| joins(at, Kind::Greater)).count();
    if joins(angles, Kind::Eq) {
        ([Kind::GreaterEq, Kind::ShrEq, Kind::SarEq][angles - 1], angles + 1)
    } else {
        ([Kind::Greater, Kind::Shr, Kind::Sar][angles - 1], angles)
    }
}
