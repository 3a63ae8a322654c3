//! Reads the stack of a JavaScript error, which the engine gives only as text.

use crate::rewrite::INDENT;

/// The frames of scripts, innermost first: each function, if it has a name, and its `FILE:LINE:COL`.
pub fn frames(stack: &str) -> impl Iterator<Item = (Option<String>, String)> {
    stack.lines().filter_map(|line| {
        let (function, file, line, column) = parse(line)?;
        let column = if line == 1 { column.saturating_sub(INDENT).max(1) } else { column };
        let is_script = [".js", ".mjs"].iter().any(|extension| file.to_lowercase().ends_with(extension));
        (is_script && function != Some("$link"))
            .then(|| (function.map(String::from), format!("{file}:{line}:{column}")))
    })
}

/// Splits `at function (file:line:column)`, or for a syntax error `at file:line:column`.
pub fn parse(frame: &str) -> Option<(Option<&str>, &str, usize, usize)> {
    let frame = frame.trim_start().strip_prefix("at ")?;
    let (function, place) =
        frame.strip_suffix(')').and_then(|it| it.split_once(" (")).unwrap_or(("<anonymous>", frame));
    let (rest, column) = place.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((Some(function).filter(|&name| name != "<anonymous>"), file, line.parse().ok()?, column.parse().ok()?))
}
