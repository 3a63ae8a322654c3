//! Names the likely cause of a syntax error in JSON that a person has typed or pasted.

/// What to add to the message for an error at this line and this byte of it, both counted from one.
pub(crate) fn advice(text: &str, line: usize, column: usize) -> &'static str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    match line[line.floor_char_boundary(column.saturating_sub(1))..].chars().next() {
        Some('/' | '#') => "; JSON has no comments, but a node can have a `comment`",
        Some('\'') => "; JSON needs double quotes",
        Some('“' | '”' | '‘' | '’') => "; this line has curly quotes",
        Some('`') => "; remove this line, which is Markdown",
        Some(space) if !space.is_ascii() && space.is_whitespace() => {
            "; this line has a no-break or other special space"
        }
        _ => "",
    }
}
