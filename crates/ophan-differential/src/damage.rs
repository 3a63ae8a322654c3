//! Edits a text by words and lines, so that much of what comes out still parses.

use crate::Choices;

#[rustfmt::skip]
const KINDS: &[&[&str]] = &[
    &["int", "uint", "int8", "uint64", "float", "double", "bool", "string", "void", "auto", "ref", "any", "dictionary",
      "array<int>", "array<string>@", "Vector3", "complex"],
    &["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>>", "<", "==", "&&", "^^", " is ", "=", "+=", ","],
    &["0", "1", "2", "-1", "255", "1000000", "2147483648", "4294967295", "9223372036854775807", "0.5", "1e-40", "1e38",
      "1e308", "true", "false", "null", "\"\"", "{}", "[]", "this", "nan", "inf"],
    &["const", "shared", "private", "final", "abstract", "override", "explicit", "property", "mixin", "external"],
    &["in", "out", "inout"],
    &["class", "interface", "namespace", "enum"],
    &["break", "continue", "return"],
    &["if", "while", "switch"],
];
const DEBRIS: &[&str] = &[
    "@", "&", "const ", "[]", "()", "-", "!", "++", "::", ".", "{", "}", "(", ")", ";", "\"", "\\", "\n", "\r", "é",
    "#",
];

/// `text` after one edit. It may take a piece of `donor`.
pub fn damage(text: &[u8], donor: &[u8], choices: &mut Choices) -> Vec<u8> {
    let by_lines = choices.one_in(3);
    let (mut pieces, donated) = if by_lines { (lines(text), lines(donor)) } else { (words(text), words(donor)) };
    let solid: Vec<_> = (0..pieces.len()).filter(|&at| !pieces[at].trim_ascii().is_empty()).collect();
    if solid.is_empty() || donated.is_empty() {
        return [text, donor].concat();
    }
    let (at, other) = (choices.one_of(&solid), choices.one_of(&solid));
    let piece = pieces[at];
    match choices.below(if by_lines { 4 } else { 12 }) {
        0 => drop(pieces.remove(at)),
        1 => pieces.swap(at, other),
        2 | 3 => {
            let from = choices.below(donated.len());
            let taken = donated[from..].iter().take(1 + choices.below(if by_lines { 3 } else { 9 }));
            pieces.splice(at..at + choices.below(2), taken.copied());
        }
        4 => pieces.insert(at, choices.one_of(DEBRIS).as_bytes()),
        5 => {
            let word = choices.one_of(&solid);
            let replacement = like(piece, &pieces, choices);
            pieces.iter_mut().skip(word.min(at)).filter(|it| **it == piece).for_each(|it| *it = replacement);
        }
        _ => pieces[at] = like(piece, &donated, choices),
    }
    pieces.concat()
}

/// Another word that may fit where this one stands.
fn like<'a>(word: &'a [u8], known: &[&'a [u8]], choices: &mut Choices) -> &'a [u8] {
    let kind = KINDS.iter().find(|kind| kind.iter().any(|it| it.as_bytes() == word));
    if let Some(kind) = kind.or(word[0].is_ascii_digit().then_some(&KINDS[2])) {
        return choices.one_of(kind).as_bytes();
    }
    let class = |word: &[u8]| (word[0].is_ascii_uppercase(), word[0].is_ascii_lowercase(), word[0] == b'"');
    let alike: Vec<_> = known.iter().copied().filter(|it| class(it) == class(word)).chain([word]).collect();
    choices.one_of(&alike)
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Names, numbers and short quotations, and each other byte alone.
fn words(mut text: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    while let [first, rest @ ..] = text {
        let quoted = rest.iter().take(40).take_while(|&&byte| byte != b'\n').position(|byte| byte == first);
        let length = match quoted.filter(|_| *first == b'"') {
            Some(end) => end + 2,
            None => text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count().max(1),
        };
        words.push(text.split_off(..length).expect("it is that long"));
    }
    words
}
