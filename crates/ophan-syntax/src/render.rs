//! Diagnostics as people and tools read them: on one line, with the marked source, or as JSON.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::source::to_text;
use crate::{Diagnostic, Label, LineColumn, Severity, SourceMap};

/// How many bytes of a line are kept on either side of a marker, and under it.
const EXCERPT_REACH: usize = 200;

/// A diagnostic with its positions looked up and its lines copied, so that it outlives the sources.
///
/// `Display` gives the short form, `FILE:LINE:COL: error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Report {
    pub severity: Severity,
    pub message: String,
    #[serde(flatten)]
    pub primary: Mark,
    pub secondary: Vec<Mark>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

/// A marked piece of source. Lines and columns count from one, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Mark {
    #[serde(serialize_with = "serialize_str")]
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub label: String,
    #[serde(skip)]
    excerpt: Excerpt,
}

/// The first line of a mark, or as much of it as is worth showing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Excerpt {
    text: String,
    marked: Range<usize>,
    starts_line: bool,
}

fn serialize_str<S: serde::Serializer>(text: &Arc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

impl Mark {
    fn new(label: &Label, sources: &SourceMap) -> Self {
        let file = sources.file(label.span.file);
        let (start, end) = (file.line_column(label.span.start), file.line_column(label.span.end));
        let LineColumn { line, column } = start;
        Self {
            file: file.name().clone(),
            line,
            column,
            end_line: end.line,
            end_column: end.column,
            label: label.message.clone(),
            excerpt: Excerpt::new(file.text(), file.line_range(line), label.span.range()),
        }
    }

    fn shares_excerpt(&self, other: &Mark) -> bool {
        (&self.file, self.line, &self.excerpt.text) == (&other.file, other.line, &other.excerpt.text)
    }
}

impl Excerpt {
    fn new(text: &[u8], line: Range<usize>, span: Range<usize>) -> Self {
        let start = span.start.min(line.end);
        let end = span.end.clamp(start, line.end.min(start + EXCERPT_REACH));
        let shown = line.start.max(start.saturating_sub(EXCERPT_REACH))..line.end.min(end + EXCERPT_REACH);
        let (before, marked) = (to_text(&text[shown.start..start]), to_text(&text[start..end]));
        Self {
            text: format!("{before}{marked}{}\n", to_text(&text[end..shown.end])),
            marked: before.len()..before.len() + marked.len(),
            starts_line: shown.start == line.start,
        }
    }
}

impl Report {
    #[doc(hidden)]
    pub fn new(diagnostic: &Diagnostic, sources: &SourceMap) -> Self {
        Self {
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            primary: Mark::new(&diagnostic.primary, sources),
            secondary: diagnostic.secondary.iter().map(|label| Mark::new(label, sources)).collect(),
            notes: diagnostic.notes.clone(),
            hint: diagnostic.hint.clone(),
        }
    }

    /// One JSON object, on one line.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a report holds only strings and numbers")
    }

    /// The message above the marked source, with terminal colours if `styled`.
    pub fn marked(&self, styled: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let hint = self.hint.iter().map(|hint| Level::HELP.message(hint));
        render(level.primary_title(&self.message).elements(self.snippets()).elements(notes).elements(hint), styled)
    }

    /// The marked source of an error alone, for a caller that writes its own heading.
    pub fn excerpt(&self, styled: bool) -> String {
        render(Group::with_level(Level::ERROR).elements(self.snippets()), styled)
    }

    /// One snippet for each line that has marks.
    fn snippets(&self) -> Vec<Element<'_>> {
        let mut marks = vec![(AnnotationKind::Primary, &self.primary)];
        marks.extend(self.secondary.iter().map(|mark| (AnnotationKind::Context, mark)));
        let mut elements = Vec::new();
        while let Some(&(_, first)) = marks.first() {
            let annotations = marks.extract_if(.., |(_, mark)| mark.shares_excerpt(first)).map(|(kind, mark)| {
                kind.span(mark.excerpt.marked.clone()).label((!mark.label.is_empty()).then_some(&*mark.label))
            });
            let snippet = Snippet::source(&first.excerpt.text).line_start(first.line as usize).annotations(annotations);
            if first.excerpt.starts_line {
                elements.push(snippet.path(&*first.file).into());
            } else {
                // The renderer would count the column from the start of the excerpt.
                let origin = Origin::path(&*first.file).line(first.line as usize).char_column(first.column as usize);
                elements.extend([origin.into(), snippet.into()]);
            }
        }
        elements
    }
}

fn render(group: Group, styled: bool) -> String {
    if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Mark { file, line, column, .. } = &self.primary;
        write!(f, "{file}:{line}:{column}: {}: {}", self.severity.as_str(), self.message)
    }
}
