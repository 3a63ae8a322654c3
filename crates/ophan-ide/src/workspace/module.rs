//! One module, kept in step with its files.
//!
//! An edit inside a function's body costs the checking of that body. The declarations then keep their old spans, which
//! are moved by what the bodies before them have gained. Any other edit makes the module stale, to be declared anew.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use ophan_check::analysis::{Analysis, Findings, Mention, Target};
use ophan_syntax::{FileId, Span, fragment};
use rustc_hash::FxHashMap;

use super::agenda::Agenda;
use super::files::Files;
use super::outline::Bodies;
use super::{Location, Project, declarations};
use crate::text::{Edit, Text};
use crate::uri::Name;

/// The most bytes that an edit may replace or add, and still leave the old declarations good enough for completion.
const MINOR_EDIT: usize = 64;

pub struct Module {
    pub project: Rc<Project>,
    pub analysis: Analysis,
    pub(super) agenda: Agenda,
    freshness: Freshness,
    /// By [`FileId`]. The first is the root.
    files: Vec<File>,
    /// One for each of the analysis's units.
    pub(super) units: Vec<Unit>,
    declared: OnceCell<FxHashMap<Target, Span>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freshness {
    Fresh,
    /// A few letters have changed outside the bodies, which are still where they are thought to be.
    Touched,
    Stale,
}

struct File {
    name: Name,
    text: Rc<Text>,
    /// The units whose bodies are written in it.
    units: Range<usize>,
    /// Covers the edits that were not inside one body.
    edited: Option<Range<usize>>,
}

pub(super) struct Unit {
    /// Where its body is now.
    pub range: Range<usize>,
    pub findings: Option<Findings>,
}

impl Unit {
    pub fn has_mistakes(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| !findings.diagnostics.is_empty())
    }
}

/// A name in the current text.
#[derive(Clone)]
pub struct Found {
    pub range: Range<usize>,
    pub target: Target,
    pub is_declaration: bool,
    /// The unit that the target's spans may count from.
    pub unit: Option<usize>,
}

impl Module {
    /// `files` has the text that `analysis` was made from.
    pub(super) fn new(project: Rc<Project>, analysis: Analysis, files: &Files) -> Self {
        let before =
            |file: usize| analysis.units().partition_point(|it| it.body.is_some_and(|it| it.file.index() < file));
        let file = |(id, file): (FileId, &ophan_syntax::SourceFile)| File {
            name: file.name().clone(),
            text: files.get(file.name()).expect("the parser has just read it").clone(),
            edited: None,
            units: before(id.index())..before(id.index() + 1),
        };
        let files = analysis.sources().files().map(file).collect();
        let units =
            analysis.units().iter().map(|it| Unit { range: it.body.unwrap_or_default().range(), findings: None });
        let (units, (agenda, declared)) = (units.collect(), Default::default());
        Self { project, analysis, agenda, freshness: Freshness::Fresh, files, units, declared }
    }

    pub fn freshness(&self) -> Freshness {
        self.freshness
    }

    pub fn root(&self) -> &Name {
        &self.files[0].name
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &Name)> {
        self.analysis.sources().files().zip(&self.files).map(|((id, _), file)| (id, &file.name))
    }

    pub fn file(&self, name: &str) -> Option<FileId> {
        self.files().find(|(_, each)| &***each == name).map(|(id, _)| id)
    }

    pub fn text(&self, file: FileId) -> &Rc<Text> {
        &self.files[file.index()].text
    }

    pub(super) fn size(&self) -> usize {
        self.files.iter().map(|file| file.text.as_str().len()).sum()
    }

    /// Takes in what has changed in its files.
    pub(super) fn follow(&mut self, files: &Files) {
        for index in 0..self.files.len() {
            match files.get(&self.files[index].name) {
                Some(text) if Rc::ptr_eq(text, &self.files[index].text) => {}
                Some(text) => self.edit(index, text.clone()),
                None => self.freshness = Freshness::Stale,
            }
        }
    }

    fn edit(&mut self, file: usize, new: Rc<Text>) {
        let old = std::mem::replace(&mut self.files[file].text, new.clone());
        let (edit, units) = (old.edit_to(&new), self.files[file].units.clone());
        let is_self_contained = |text: &Text, range: Range<usize>| {
            text.as_str()
                .get(range)
                .is_some_and(|body| fragment::is_self_contained(body, &self.analysis.options().syntax))
        };
        let edited = self.body_around(file, edit.start).filter(|&unit| {
            let Range { start, end } = self.units[unit].range;
            edit.old_end < end
                && is_self_contained(&old, start..end)
                && is_self_contained(&new, start..edit.moved(end))
                && keeps_margins(&old.as_str()[start..end], &new.as_str()[start..edit.moved(end)])
        });
        let earlier = self.files[file].edited.take().map(|range| edit.moved(range.start)..edit.moved(range.end));
        let both = [earlier, edited.is_none().then_some(edit.start..edit.new_end)].into_iter().flatten();
        self.files[file].edited = both.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        if let Some(unit) = edited {
            self.units[unit].findings = None;
            self.agenda.add_urgent(unit);
        } else {
            self.freshness =
                self.freshness.max(if is_minor(edit, &old, &new) { Freshness::Touched } else { Freshness::Stale });
        }
        for Unit { range, .. } in &mut self.units[units] {
            // What is typed just after a body's `}` is not part of it.
            let is_before = range.end <= edit.start && old.as_str().as_bytes()[..range.end].ends_with(b"}");
            if !is_before {
                *range = edit.moved(range.start)..edit.moved(range.end);
            }
        }
    }

    /// The lines, in each file, that the declarations no longer match.
    pub(super) fn edited_lines(&self) -> impl Iterator<Item = Location> {
        self.files.iter().filter_map(|File { name, text, edited, .. }| {
            let Range { start, end } = edited.clone()?;
            let range = text.line_start(text.line_of(start))..text.line_start(text.line_of(end) + 1);
            Some(Location { name: name.clone(), text: text.clone(), range })
        })
    }

    /// In each file, the bodies that no edit has broken and that cannot affect the declarations around them.
    pub(super) fn settled_bodies(&self) -> Bodies {
        let of_file = |File { name, text, units, edited }: &File| {
            let is_settled = |unit: &&Unit| {
                let body = text.as_str().as_bytes().get(unit.range.clone()).unwrap_or_default();
                let count = |sign| memchr::memchr_iter(sign, body).count();
                edited.as_ref().is_none_or(|it| it.end <= unit.range.start || unit.range.end <= it.start)
                    && !unit.has_mistakes()
                    && body.ends_with(b"}")
                    && (count(b'{'), count(b'#')) == (count(b'}'), 0)
            };
            (
                name.clone(),
                self.units[units.clone()].iter().filter(is_settled).map(|unit| unit.range.clone()).collect::<Vec<_>>(),
            )
        };
        self.files.iter().map(of_file).collect()
    }

    /// The unit whose braces are around `offset`.
    pub fn body_at(&self, file: FileId, offset: usize) -> Option<usize> {
        let text = self.text(file).as_str().as_bytes();
        self.body_around(file.index(), offset).filter(|&unit| {
            let end = self.units[unit].range.end;
            offset < end || !text[..end].ends_with(b"}")
        })
    }

    fn body_around(&self, file: usize, offset: usize) -> Option<usize> {
        self.last_unit(file, |unit| self.units[unit].range.start < offset)
            .filter(|&unit| offset <= self.units[unit].range.end)
    }

    /// Where the last body before `offset` ends, or else the start of the file.
    pub fn after_body(&self, file: FileId, offset: usize) -> usize {
        self.last_unit(file.index(), |unit| self.units[unit].range.end <= offset)
            .map_or(0, |unit| self.units[unit].range.end)
    }

    /// The last of the units of a file that `is_before` holds for.
    fn last_unit(&self, file: usize, is_before: impl Fn(usize) -> bool) -> Option<usize> {
        let Range { start: first, mut end } = self.files[file].units;
        let mut start = first;
        while start < end {
            let middle = start.midpoint(end);
            if is_before(middle) { start = middle + 1 } else { end = middle }
        }
        (start > first).then(|| start - 1)
    }

    pub fn body_range(&self, unit: usize) -> Range<usize> {
        self.units[unit].range.clone()
    }

    /// The text of a body, with spaces in place of what the preprocessor leaves out.
    pub fn body_text(&self, unit: usize) -> Cow<'_, str> {
        let Some(span) = self.analysis.units()[unit].body else { return "".into() };
        let text = self.text(span.file).as_str().get(self.units[unit].range.clone()).unwrap_or_default();
        let skipped = &self.analysis.parsed().skipped;
        let inside = skipped[skipped.partition_point(|&it| it < span)..].iter();
        let mut inside = inside.take_while(|it| it.file == span.file && it.end <= span.end).peekable();
        if inside.peek().is_none() || text.len() != span.range().len() {
            return text.into();
        }
        let mut bytes = text.as_bytes().to_vec();
        for skipped in inside {
            bytes[(skipped.start - span.start) as usize..(skipped.end - span.start) as usize].fill(b' ');
        }
        String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
    }

    fn original_end(&self, unit: usize) -> usize {
        self.analysis.units()[unit].body.map_or(0, |body| body.end as usize)
    }

    /// Where an offset of the current text was when the module was declared, or near there if it is in a body.
    pub fn original_offset(&self, file: FileId, offset: usize) -> u32 {
        let original = match self.last_unit(file.index(), |unit| self.units[unit].range.start < offset) {
            Some(unit) if offset < self.units[unit].range.end => self.original_end(unit) - 1,
            Some(unit) => offset - self.units[unit].range.end + self.original_end(unit),
            None => offset,
        };
        original as u32
    }

    /// Where a span that was found in `unit`, or among the declarations, is now.
    pub fn locate(&self, unit: Option<usize>, span: Span) -> Option<Location> {
        let (file, range) = self.place(unit, span)?;
        let File { name, text, .. } = &self.files[file.index()];
        Some(Location { name: name.clone(), text: text.clone(), range })
    }

    fn place(&self, unit: Option<usize>, span: Span) -> Option<(FileId, Range<usize>)> {
        if span.file == FileId::FRAGMENT {
            let (file, start) = (self.analysis.units()[unit?].body?.file, self.body_range(unit?).start);
            return Some((file, start + span.start as usize..start + span.end as usize));
        }
        let moved = |offset: usize| {
            let before = self.last_unit(span.file.index(), |unit| self.original_end(unit) <= offset);
            before.map_or(offset, |unit| offset - self.original_end(unit) + self.units[unit].range.end)
        };
        Some((span.file, moved(span.start as usize)..moved(span.end as usize)))
    }

    /// Where this module declares it, or else where the `as.predefined` file does.
    pub fn declaration(&self, target: &Target, unit: Option<usize>) -> Option<Location> {
        self.own_declaration(target, unit).or_else(|| self.project.declaration(target))
    }

    pub fn own_declaration(&self, target: &Target, unit: Option<usize>) -> Option<Location> {
        let declared = self.declared.get_or_init(|| declarations(&self.analysis.declarations().mentions));
        self.locate(unit, if let Target::Local(local) = target { local.name } else { *declared.get(target)? })
    }

    /// Checks a unit unless that has been done, and returns how many bytes that took.
    pub(super) fn check(&mut self, unit: usize) -> usize {
        if self.units[unit].findings.is_some() {
            return 0;
        }
        let text = self.body_text(unit).into_owned();
        self.units[unit].findings = Some(self.analysis.check(unit, &text));
        self.cost(unit)
    }

    /// What checking a unit takes, as a number of bytes of source.
    pub(super) fn cost(&self, unit: usize) -> usize {
        const OVERHEAD: usize = 64;
        self.units[unit].range.len() + OVERHEAD
    }

    /// The units that may hold a name in `range`. A parameter's is found by its function, and one in the initialiser
    /// of a field by each constructor.
    pub(super) fn units_in(&self, file: FileId, range: &Range<usize>) -> Vec<usize> {
        let holds = |&unit: &usize| range.end <= self.units[unit].range.end;
        if let Some(unit) = self.body_around(file.index(), range.start + 1).filter(holds) {
            return vec![unit];
        }
        let [start, end] = [range.start, range.end].map(|offset| (file, self.original_offset(file, offset)));
        let all = self.analysis.units();
        let written = all.partition_point(|unit| unit.body.is_some());
        let overlapping = |part: Range<usize>| {
            let first = all[part.clone()].partition_point(|unit| (unit.item.file, unit.item.end) < start);
            let last = all[part.clone()].partition_point(|unit| (unit.item.file, unit.item.start) <= end);
            part.start + first..part.start + last
        };
        overlapping(0..written).chain(overlapping(written..all.len())).collect()
    }

    /// The names outside the bodies that touch `range`.
    pub(super) fn outline_mentions(&self, file: FileId, range: &Range<usize>) -> &[Mention] {
        let [start, end] = [range.start, range.end].map(|offset| (file, self.original_offset(file, offset)));
        let all = &self.analysis.declarations().mentions;
        let rest = &all[all.partition_point(|it| (it.span.file, it.span.end) < start)..];
        &rest[..rest.partition_point(|it| (it.span.file, it.span.start) <= end)]
    }

    /// The names that touch `range`, in order.
    pub fn names_in(&mut self, file: FileId, range: Range<usize>) -> Vec<Found> {
        let units = self.units_in(file, &range);
        units.iter().for_each(|&unit| _ = self.check(unit));
        let outside = self.outline_mentions(file, &range).iter().map(|mention| (None, mention));
        let inside = units.iter().flat_map(|&unit| {
            self.units[unit].findings.iter().flat_map(|it| &it.mentions).map(move |mention| (Some(unit), mention))
        });
        let found = |(unit, mention): (Option<usize>, &Mention)| {
            let (own_file, own) = self.place(unit, mention.span)?;
            let Mention { target, is_declaration, .. } = mention;
            let touches = own_file == file && own.start <= range.end && range.start <= own.end;
            touches.then(|| Found { range: own, target: target.clone(), is_declaration: *is_declaration, unit })
        };
        let mut names: Vec<_> = outside.chain(inside).filter_map(found).collect();
        names.sort_by_key(|name| name.range.start);
        names.dedup_by_key(|name| name.range.start);
        names
    }

    /// All that has been found so far, with the unit that found it.
    pub fn findings(&self) -> impl Iterator<Item = (Option<usize>, &Findings)> {
        let units =
            self.units.iter().enumerate().filter_map(|(index, unit)| Some((Some(index), unit.findings.as_ref()?)));
        std::iter::once((None, self.analysis.declarations())).chain(units)
    }
}

fn is_minor(edit: Edit, old: &Text, new: &Text) -> bool {
    [(old, edit.old_end), (new, edit.new_end)].into_iter().all(|(text, end)| {
        let changed = &text.as_str().as_bytes()[edit.start..end];
        changed.len() <= MINOR_EDIT && !changed.iter().any(|byte| b"{}#".contains(byte))
    })
}

/// Where a file lacks a brace, a line that is too far left ends a body. So an edit that moves one there, or that moves
/// the closing brace, may change where the body ends.
fn keeps_margins(old: &str, new: &str) -> bool {
    let margins = |body: &str| {
        let rest = body.split_once('\n').map_or("", |(_, rest)| rest);
        let code = rest.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"));
        let width = |blank| if blank == b'\t' { 4 } else { 1 };
        let mut indents = code.map(|line| line.bytes().take_while(u8::is_ascii_whitespace).map(width).sum::<usize>());
        (indents.next_back(), indents.min().unwrap_or(usize::MAX))
    };
    let ((old_last, old_least), (new_last, new_least)) = (margins(old), margins(new));
    new_last == old_last && new_least >= old_least
}
