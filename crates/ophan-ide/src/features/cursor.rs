//! Asks the checker about half-typed code.
//!
//! The text is cut at the cursor, and the parser closes what is open there, so nothing after the cursor can get in the
//! way. If what is before it does, less and less of that is kept.

use std::ops::Range;

use ophan_check::analysis::{Candidate, Mention, Place};
use ophan_syntax::{FileId, fragment};

use super::Site;
use crate::text::is_word;
use crate::workspace::{Found, Freshness, Module};

/// The code up to a cursor: from the start of its body, or else from the end of the last body.
pub(super) struct Lead {
    text: String,
    tokens: Vec<Range<usize>>,
    pub unit: Option<usize>,
    pub place: Place,
}

/// What the last name of a lead means, and what could stand in its place.
#[derive(Default)]
pub(super) struct Probe {
    pub mention: Option<Mention>,
    pub candidates: Vec<Candidate>,
}

impl Lead {
    /// The code before `end`, followed by `tail`.
    pub fn new(module: &Module, file: FileId, end: usize, tail: &str) -> Self {
        let (unit, whole) = (module.body_at(file, end), module.text(file));
        let mut text = match unit {
            Some(unit) => {
                module.body_text(unit).get(..end - module.body_range(unit).start).unwrap_or_default().to_owned()
            }
            None => whole.as_str().get(module.after_body(file, end)..end).unwrap_or_default().to_owned(),
        };
        text += tail;
        // What has been typed on this line since the module was declared would push the offset too far.
        let anchor = if module.freshness() == Freshness::Fresh { end } else { whole.line_start(whole.line_of(end)) };
        let place = module.analysis.place(file, module.original_offset(file, anchor));
        Self { tokens: fragment::tokens(&text, &module.analysis.options().syntax).collect(), text, unit, place }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |range| &self.text[range.clone()])
    }

    /// The token `count` places before the last.
    pub fn back(&self, count: usize) -> &str {
        self.len().checked_sub(count + 1).map_or("", |index| self.token(index))
    }

    /// Whether the lead ends in a word of code, and not in a comment, a string or a number.
    pub fn ends_in_word(&self) -> bool {
        let is_number = |token: &str| token.starts_with(|first: char| first.is_ascii_digit());
        let follows_number =
            is_number(self.back(1)) && self.tokens[self.len() - 2].end == self.tokens[self.len() - 1].start;
        self.tokens.last().is_some_and(|last| last.end == self.text.len())
            && self.back(0).chars().all(is_word)
            && !is_number(self.back(0))
            && !follows_number
    }

    /// Keeps the tokens up to and including this one.
    pub fn truncate(&mut self, last: usize) {
        self.tokens.truncate(last + 1);
        self.text.truncate(self.tokens[last].end);
    }

    /// The first token of the statement or declaration that the lead ends in.
    pub fn statement_start(&self) -> usize {
        let is_boundary =
            |&index: &usize| matches!(self.token(index), ";" | "{" | "}") || self.token(index).starts_with('#');
        (0..self.len()).rev().find(is_boundary).map_or(0, |index| index + 1)
    }

    pub fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.text[self.tokens[index - 1].end..self.tokens[index].start].contains('\n')
    }

    /// The bracket that the one at `close` closes.
    pub fn opening(&self, close: usize, pair: [&str; 2]) -> Option<usize> {
        let mut depth = 0;
        (0..=close).rev().find(|&index| {
            depth += i32::from(self.token(index) == pair[1]) - i32::from(self.token(index) == pair[0]);
            depth == 0
        })
    }

    /// The first token of the chain, such as `a.b(c)[d].e`, that the last name ends.
    fn chain_start(&self) -> usize {
        let mut start = self.len().saturating_sub(1);
        // A dot that ends a line is more likely to be unfinished than to be continued.
        while start > 0
            && matches!(self.token(start - 1), "." | "::")
            && (start + 1 == self.len() || !self.starts_line(start))
        {
            start -= 1;
            while let Some(open) = start.checked_sub(1).and_then(|close| match self.token(close) {
                ")" => self.opening(close, ["(", ")"]),
                "]" => self.opening(close, ["[", "]"]),
                ">" => self.opening(close, ["<", ">"]),
                _ => None,
            }) {
                start = open;
            }
            let is_operand =
                |token: &str| token.starts_with(|it| is_word(it) || it == '"') && !matches!(token, "return" | "const");
            start -= usize::from(start > 0 && is_operand(self.token(start - 1)));
        }
        start
    }

    pub fn probe(&self, module: &mut Module) -> Probe {
        if self.tokens.is_empty() {
            return Probe::default();
        }
        let chain_start = self.chain_start();
        let chain = &self.text[self.tokens[chain_start].start..];
        let earlier = &self.text[..self.tokens[self.statement_start().min(chain_start)].start];
        let in_body = self
            .unit
            .into_iter()
            .flat_map(|unit| [self.text.clone(), [earlier, chain].concat()].map(|it| (Some(unit), it)));
        for (attempt, (unit, text)) in in_body.chain([(None, ["{", chain].concat())]).enumerate() {
            let (mention, candidates) = module.analysis.probe(unit, self.place, &text);
            // A name that seems to be declared at the start of a line follows one that is not finished.
            let mention = mention.filter(|it| !it.is_declaration || attempt == 0 && !self.starts_line(self.len() - 1));
            if mention.is_some() || candidates.is_some() {
                return Probe { mention, candidates: candidates.unwrap_or_default() };
            }
        }
        Probe::default()
    }
}

impl Site<'_> {
    /// The name at the site, even in a statement that does not parse.
    pub(super) fn name(&mut self) -> Option<Found> {
        let Self { file, offset, .. } = *self;
        self.module.names_in(file, offset..offset).pop().or_else(|| {
            let range = self.module.text(file).word_at(offset);
            let lead = Some(Lead::new(self.module, file, range.end, "")).filter(Lead::ends_in_word)?;
            let is_declared_here = lead.unit.is_none() && !matches!(lead.back(1), "." | "::" | "=");
            let Mention { target, is_declaration, .. } = lead.probe(self.module).mention?;
            let is_plausible = !is_declared_here || matches!(target, ophan_check::analysis::Target::Type(_));
            is_plausible.then_some(Found { range, target, is_declaration, unit: lead.unit })
        })
    }
}
