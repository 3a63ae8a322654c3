//! The code of a node type: AngelScript in which `$key` stands for a pin or for the node's state, and `$$` for `$`.

use crate::literal;

enum Part<'a> {
    Text(&'a str),
    Key(&'a str),
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Each part, with all that follows it.
fn parts(mut rest: &str) -> impl Iterator<Item = (Part<'_>, &str)> {
    std::iter::from_fn(move || {
        let part;
        if let Some(after) = rest.strip_prefix("$$") {
            (part, rest) = (Part::Text("$"), after);
        } else if let Some(after) = rest.strip_prefix('$') {
            let (key, after) = after.split_at(after.find(|c| !is_word(c)).unwrap_or(after.len()));
            (part, rest) = (Part::Key(key), after);
        } else {
            let (text, after) = rest.split_at(rest.find('$').or((!rest.is_empty()).then_some(rest.len()))?);
            (part, rest) = (Part::Text(text), after);
        }
        Some((part, rest))
    })
}

/// Each use of a key.
pub(crate) fn keys(template: &str) -> impl Iterator<Item = &str> {
    parts(template).filter_map(|(part, _)| if let Part::Key(key) = part { Some(key) } else { None })
}

/// The names that it takes from the scope around it.
pub(crate) fn free_words(template: &str) -> impl Iterator<Item = &str> {
    let texts = parts(template).filter_map(|(part, _)| if let Part::Text(text) = part { Some(text) } else { None });
    let paths = texts.flat_map(|text| text.split(|c| !is_word(c) && c != '.'));
    paths.filter_map(|path| path.split('.').next().filter(|word| !word.is_empty()))
}

/// Replaces each key, with parentheses wherever an operator could take the replacement apart.
pub(crate) fn expand(template: &str, mut value_of: impl FnMut(&str) -> String) -> String {
    let mut code = String::new();
    for (part, rest) in parts(template) {
        match part {
            Part::Text(text) => code += text,
            Part::Key(key) => {
                let starts = code.is_empty() || ["(", "[", "{", ", ", " = ", "\n"].iter().any(|it| code.ends_with(it));
                let ends = rest.is_empty() || rest.starts_with([')', ']', '}', ',', ';']);
                let value = value_of(key);
                code += &if starts && ends { value } else { grouped(value) };
            }
        }
    }
    code
}

/// A string literal for use in a template.
pub(crate) fn quote(text: &str) -> String {
    literal::quote(text).replace('$', "$$")
}

/// The expression as one operand.
pub(crate) fn grouped(expression: String) -> String {
    if has_operator(&expression) { format!("({expression})") } else { expression }
}

pub(crate) fn negated(condition: &str) -> String {
    let Some(rest) = condition.strip_prefix('!').filter(|rest| !has_operator(rest)) else {
        return format!("!{}", grouped(condition.into()));
    };
    let inside = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inside.filter(|_| outermost(rest).next().is_none()).unwrap_or(rest).into()
}

/// Whether evaluating it twice costs nothing: it is a name, a member of one, or a number.
pub(crate) fn is_trivial(expression: &str) -> bool {
    expression.trim_start_matches('-').chars().all(|c| is_word(c) || c == '.')
}

fn has_operator(expression: &str) -> bool {
    outermost(expression).any(|(_, c)| !is_word(c) && !matches!(c, '.' | ':'))
}

/// The items of a list with commas between them.
pub(crate) fn split_list(code: &str) -> impl Iterator<Item = &str> {
    let ends = outermost(code).filter(|&(_, c)| c == ',').map(|(at, _)| at).chain([code.len()]);
    ends.scan(0, |start, end| Some(&code[std::mem::replace(start, end + 1)..end]))
}

/// The characters that are outside all brackets and strings, and their places.
fn outermost(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    code.char_indices().filter(move |&(_, c)| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => return depth == 0,
        }
        false
    })
}
