//! The order in which a module's bodies are checked.
//!
//! After a change to the declarations every body is checked again, a slice at a time between requests. In a large
//! module the likeliest to be affected are *urgent*: diagnostics are sent once those are done, and again at the end.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use ophan_syntax::Span;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Module;

/// Below this many bytes a module is checked whole before anything is said about it.
pub(super) const LARGE_MODULE: usize = 256 << 10;
/// How many bytes of bodies are urgent in a larger one.
const URGENT_BYTES: usize = 48 << 10;
/// How many bytes are checked before the server looks for a request.
const SLICE_BYTES: usize = 16 << 10;
/// How many changed names are looked for in the bodies.
const TRACED_NAMES: usize = 8;
/// How much of the text after a name stands for its declaration.
const DECLARATION_BYTES: usize = 160;

#[derive(Default)]
pub(super) struct Agenda {
    urgent: Vec<usize>,
    later: VecDeque<usize>,
}

impl Agenda {
    pub fn add_urgent(&mut self, unit: usize) {
        self.urgent.push(unit);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Urgent,
    /// Its diagnostics are worth showing, though more may come.
    Presentable,
    Complete,
}

impl Module {
    pub fn progress(&self) -> Progress {
        match (&self.agenda.urgent[..], self.agenda.later.is_empty()) {
            ([], true) => Progress::Complete,
            ([], false) => Progress::Presentable,
            _ => Progress::Urgent,
        }
    }

    /// Checks a slice of what is waiting. A slice ends with the last urgent unit, so that nothing delays those.
    pub fn work(&mut self) {
        let (is_urgent, mut bytes) = (self.progress() == Progress::Urgent, 0);
        while bytes < SLICE_BYTES {
            let next = if is_urgent { self.agenda.urgent.pop() } else { self.agenda.later.pop_front() };
            let Some(unit) = next else { break };
            bytes += self.check(unit);
        }
    }

    /// Orders the units of a module that has just been declared, in place of `previous`.
    pub(super) fn plan(&mut self, previous: Option<&Module>) {
        let all = 0..self.units.len();
        self.agenda = match previous.filter(|_| self.size() > LARGE_MODULE) {
            Some(previous) => Agenda { urgent: self.suspects(previous), later: all.collect() },
            None => Agenda { urgent: all.collect(), later: VecDeque::new() },
        };
    }

    /// The units that are new or had mistakes, then those beside a changed declaration, then those that name one.
    fn suspects(&self, previous: &Module) -> Vec<usize> {
        let is_quiet =
            |&unit: &usize| previous.units[unit].findings.as_ref().is_none_or(|it| it.diagnostics.is_empty());
        let (quiet, noisy): (Vec<_>, Vec<_>) = (0..previous.units.len()).partition(is_quiet);
        let [quiet, noisy] =
            [quiet, noisy].map(|it| it.into_iter().map(|unit| previous.fingerprint(unit)).collect::<FxHashSet<_>>());
        let is_suspect = |&unit: &usize| {
            let fingerprint = self.fingerprint(unit);
            !quiet.contains(&fingerprint) || noisy.contains(&fingerprint)
        };

        let (added, removed) = (self.declared_unlike(previous), previous.declared_unlike(self));
        let around = added.iter().flat_map(|span| self.units_in(span.file, &span.range()));
        let names = added.iter().map(|&span| self.name(span)).chain(removed.iter().map(|&span| previous.name(span)));
        let users = names.take(TRACED_NAMES).flat_map(|name| {
            self.files()
                .flat_map(move |(file, _)| self.text(file).find_word(name).filter_map(move |at| self.body_at(file, at)))
        });

        let (mut seen, mut bytes) = (FxHashSet::default(), 0);
        let suspects =
            (0..self.units.len()).filter(is_suspect).chain(around).chain(users).filter(|&unit| seen.insert(unit));
        let fits = |&unit: &usize| {
            let before = bytes;
            bytes += self.cost(unit);
            before < URGENT_BYTES
        };
        suspects.take_while(fits).collect()
    }

    /// Tells a unit from others by its text, or by the start of its class.
    fn fingerprint(&self, unit: usize) -> u64 {
        let unit_of_outline = &self.analysis.units()[unit];
        match unit_of_outline.body {
            Some(_) => FxBuildHasher.hash_one(self.body_text(unit)),
            None => self.line_from(unit_of_outline.item),
        }
    }

    /// The names that are declared on a line that `other` does not have.
    fn declared_unlike(&self, other: &Module) -> Vec<Span> {
        let known: FxHashSet<_> = other.declared_names().map(|span| other.line_from(span)).collect();
        self.declared_names().filter(|&span| !known.contains(&self.line_from(span))).collect()
    }

    fn declared_names(&self) -> impl Iterator<Item = Span> {
        self.analysis.declarations().mentions.iter().filter(|it| it.is_declaration).map(|mention| mention.span)
    }

    fn name(&self, span: Span) -> &str {
        let name = str::from_utf8(self.analysis.sources().text(span)).unwrap_or_default();
        crate::features::property_name(name).unwrap_or(name)
    }

    /// A hash of the line on which `span` starts, as far as that is near.
    fn line_from(&self, span: Span) -> u64 {
        let (before, after) = self.analysis.sources().file(span.file).text().split_at(span.start as usize);
        let before = &before[before.len().saturating_sub(DECLARATION_BYTES)..];
        let after = &after[..after.len().min(DECLARATION_BYTES)];
        let start = memchr::memrchr(b'\n', before).unwrap_or(0);
        FxBuildHasher.hash_one((&before[start..], &after[..memchr::memchr(b'\n', after).unwrap_or(after.len())]))
    }
}
