//! The order in which a module's bodies are checked.
//!
//! After a change to the declarations every body is checked again, a slice at a time between requests. In a large
//! module the likeliest to be affected are *urgent*: diagnostics are sent once those are done, and again at the end.

use std::collections::VecDeque;

use ophan_check::analysis::Unit;
use rustc_hash::FxHashSet;

use super::{Location, Module};
use crate::features::property_name;

/// Below this many bytes a module is checked whole before anything is said about it.
pub(super) const LARGE_MODULE: usize = 256 << 10;
/// How many bytes of bodies are urgent in a larger one.
const URGENT_BYTES: usize = 32 << 10;
/// How many bytes are checked before the server looks for a request.
const SLICE_BYTES: usize = 16 << 10;
/// How many changed names are looked for in the bodies.
const TRACED_NAMES: usize = 6;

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

    /// The units beside an edit, then those that had mistakes, then those that name what is declared beside an edit.
    fn suspects(&self, previous: &Module) -> Vec<usize> {
        let units_at =
            |it: Location| self.file(&it.name).map(|file| self.units_in(file, &it.range)).unwrap_or_default();
        let edited: Vec<_> = previous.edited_lines().collect();
        let has_mistakes = |unit: &usize| previous.units[*unit].has_mistakes();
        let noisy = (0..previous.units.len())
            .filter(has_mistakes)
            .chain(previous.agenda.urgent.iter().copied())
            .filter_map(|unit| {
                let Unit { body, item, .. } = previous.analysis.units()[unit];
                previous.locate(None, body.unwrap_or(item))
            });
        let names =
            edited.iter().flat_map(|lines| [previous, self].into_iter().flat_map(move |it| it.declared_in(lines)));
        let users = names.take(TRACED_NAMES).flat_map(|name| {
            let users_in = move |file| self.text(file).find_word(name).filter_map(move |at| self.body_at(file, at));
            self.files().flat_map(move |(file, _)| users_in(file))
        });

        let (mut seen, mut bytes) = (FxHashSet::default(), 0);
        let fits = |&unit: &usize| {
            let before = bytes;
            bytes += self.cost(unit);
            before < URGENT_BYTES
        };
        let suspects = edited.iter().cloned().chain(noisy).flat_map(units_at).chain(users);
        suspects.filter(|&unit| seen.insert(unit)).take_while(fits).collect()
    }

    /// The names that were declared on these lines, or near them if the module has not been declared since the edit.
    fn declared_in<'a>(&'a self, lines: &Location) -> impl Iterator<Item = &'a str> + use<'a> {
        let mentions = self.file(&lines.name).map_or(&[][..], |file| self.outline_mentions(file, &lines.range));
        mentions.iter().filter(|mention| mention.is_declaration).map(move |mention| {
            let name = str::from_utf8(self.analysis.sources().text(mention.span)).unwrap_or_default();
            property_name(name).unwrap_or(name)
        })
    }
}
