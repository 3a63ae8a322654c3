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
            pub fn as_str(self) -> &'static str {
                match self {
                    Kind::Primitive(primitive) => primitive.as_str(),
                    $(Kind::$varying => $description,)*
                    $(Kind::$sign => $sign_text,)*
                    $(Kind::$keyword => $keyword_text,)*
                }
            }

            /// The kind of a word: a keyword's, or else `Name`.
            pub fn of_word(word: &str) -> Kind {
                match word {
                    $($keyword_text => Kind::$keyword,)*
                    "and" => Kind::AmpAmp,
                    "or" => Kind::PipePipe,
                    "xor" => Kind::CaretCaret,
                    "not" => Kind::Bang,
                    _ => primitive(word).map_or(Kind::Name, Kind::Primitive),
                }
            }
        }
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

fn primitive(word: &str) -> Option<Primitive> {
    Some(match word {
        "void" => Primitive::Void,
        "bool" => Primitive::Bool,
        "int8" => Primitive::Int8,
        "int16" => Primitive::Int16,
        "int" | "int32" => Primitive::Int32,
        "int64" => Primitive::Int64,
        "uint8" => Primitive::Uint8,
        "uint16" => Primitive::Uint16,
        "uint" | "uint32" => Primitive::Uint32,
        "uint64" => Primitive::Uint64,
        "float" => Primitive::Float,
        "double" => Primitive::Double,
        _ => return None,
    })
}

/// The operator that starts `tokens`, and how many tokens it takes.
///
/// The lexer gives each `>` on its own, because `>>` may close two templates. This joins them again.
pub(crate) fn operator(tokens: &[Token]) -> (Kind, usize) {
    if tokens[0].kind != Kind::Greater {
        return (tokens[0].kind, 1);
    }
    let joins =
        |at: usize, kind| tokens.get(at).is_some_and(|next| next.kind == kind && next.start == tokens[at - 1].end);
    let angles = 1 + (1..3).take_while(|&at| joins(at, Kind::Greater)).count();
    if joins(angles, Kind::Eq) {
        ([Kind::GreaterEq, Kind::ShrEq, Kind::SarEq][angles - 1], angles + 1)
    } else {
        ([Kind::Greater, Kind::Shr, Kind::Sar][angles - 1], angles)
    }
}
