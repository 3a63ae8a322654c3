//! Finds where something is declared, and its documentation: a binding's, or the comment at its declaration.

use ophan_check::analysis::Target;

use super::describe::written;
use crate::workspace::{Location, Module};

/// How many lines a comment may have.
const MAX_LINES: usize = 200;

/// A property is declared either by its own name or by that of an accessor.
pub(super) fn spellings(module: &Module, target: &Target) -> Vec<Target> {
    match written(module.analysis.registry(), target) {
        Target::Property(id) | Target::Function(id) => vec![Target::Function(id), Target::Property(id)],
        other => vec![other],
    }
}

pub(super) fn definition(module: &Module, target: &Target, unit: Option<usize>) -> Option<Location> {
    spellings(module, target).iter().find_map(|target| module.declaration(target, unit))
}

pub(super) fn doc(module: &Module, target: &Target, unit: Option<usize>) -> Option<String> {
    let registry = module.analysis.registry();
    let bound = match written(registry, target) {
        Target::Local(local) if local.is_parameter => return None,
        Target::Function(id) | Target::Property(id) => &registry[id].doc,
        Target::Global(id) => &registry[id].doc,
        Target::Type(id) => &registry[id].doc,
        _ => "",
    };
    let commented = definition(module, target, unit).and_then(|location| comment(&location));
    commented.or_else(|| (!bound.is_empty()).then(|| bound.into()))
}

/// The comment just above the line of a name that is the first to be declared there, or else the one that ends it.
fn comment(Location { text, range, .. }: &Location) -> Option<String> {
    let number = text.line_of(range.start);
    let (before, after) = text.line(number).split_at_checked(range.start - text.line_start(number))?;
    let after_metadata = before.rsplit_once(']').map_or(before, |(_, rest)| rest);
    if after_metadata.contains(['{', '(', ';']) {
        return None;
    }
    let earlier = (0..number).rev().take(MAX_LINES).map(|line| text.line(line).trim());
    let mut earlier = earlier.skip_while(|line| line.starts_with('[') && line.ends_with(']')).peekable();
    let mut lines: Vec<_> = if earlier.peek().is_some_and(|line| line.ends_with("*/")) {
        let block: Vec<_> = earlier.collect();
        let first = block.iter().position(|line| line.contains("/*")).filter(|&first| block[first].starts_with("/*"));
        first.map_or(&[][..], |first| &block[..=first]).iter().map(|line| block_line(line)).collect()
    } else {
        earlier.map_while(|line| line.strip_prefix("//")).map(comment_line).collect()
    };
    if lines.is_empty() {
        lines.extend(
            after.split_once("//").filter(|(code, _)| !code.contains(['"', '{'])).map(|(_, it)| comment_line(it)),
        );
    }
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|doc| !doc.is_empty())
}

fn comment_line(line: &str) -> &str {
    let line = line.trim_start_matches(['/', '!', '<']);
    line.strip_prefix(' ').unwrap_or(line)
}

fn block_line(line: &str) -> &str {
    line.trim_end_matches("*/").trim_start_matches("/*").trim_start_matches(['*', '!']).trim()
}
