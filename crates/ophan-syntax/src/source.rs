//! Source files and positions in them.
//!
//! Sources are bytes: real scripts hold Latin-1 and other text that is not UTF-8. A file is normalised once, when it is
//! added, so that no later stage has to know about byte order marks or line endings.

use std::sync::{Arc, OnceLock};

/// Names one file of a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// Stands for the text of a [`crate::fragment`], which is in no map.
    pub const FRAGMENT: Self = Self(u32::MAX);

    /// The file's position in its map, counted from zero.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of bytes in the normalised text of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: u32, end: u32) -> Self {
        Self { file, start, end }
    }

    /// The smallest span that covers both, or `self` if they lie in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span::new(self.file, self.start.min(other.start), self.end.max(other.end))
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A position as an editor shows it. Both numbers count from one, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// One file: its name, and its text with no byte order mark and with `\n` as the only line ending.
#[derive(Debug)]
pub struct SourceFile {
    name: Arc<str>,
    /// As a string, if all of it is UTF-8.
    text: Result<String, Vec<u8>>,
    is_ascii: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// `text` is normalised already.
    pub(crate) fn new(name: Arc<str>, text: Vec<u8>) -> Self {
        let (is_ascii, text) = (text.is_ascii(), String::from_utf8(text).map_err(|error| error.into_bytes()));
        Self { name, is_ascii, text, line_starts: OnceLock::new() }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    pub fn text(&self) -> &[u8] {
        self.text.as_ref().map_or_else(Vec::as_slice, String::as_bytes)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.text.as_deref().ok()
    }

    /// The line, counted from one, that holds the byte at `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, counted from one, without its ending.
    pub fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let starts = self.line_starts();
        let start = starts.get(line.saturating_sub(1) as usize).map_or(self.text().len(), |&start| start as usize);
        start..starts.get(line.max(1) as usize).map_or(self.text().len(), |&next| next as usize - 1)
    }

    /// Unless the file is ASCII, this takes time in proportion to the column.
    pub fn line_column(&self, offset: u32) -> LineColumn {
        let line = self.line(offset);
        let before = &self.text()[self.line_range(line).start..self.text().len().min(offset as usize)];
        let count = |run: std::str::Utf8Chunk| run.valid().chars().count() + run.invalid().len();
        let characters = if self.is_ascii { before.len() } else { before.utf8_chunks().map(count).sum() };
        LineColumn { line, column: characters as u32 + 1 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text()).map(|at| at as u32 + 1)).collect()
        })
    }
}

/// The files that spans refer to. A clone shares their text.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<SourceFile>>,
}

impl SourceMap {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file as it was saved: in UTF-8, UTF-16 with a byte order mark or any 8-bit encoding, with any line endings.
    pub fn add(&mut self, name: impl Into<Arc<str>>, bytes: impl Into<Vec<u8>>) -> FileId {
        self.files.push(Arc::new(SourceFile::new(name.into(), normalise(bytes.into()))));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    /// The file with this [`FileId::index`].
    pub fn get(&self, index: usize) -> Option<&SourceFile> {
        self.files.get(index).map(|file| &**file)
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), &**file))
    }

    pub fn text(&self, span: Span) -> &[u8] {
        &self.file(span.file).text()[span.range()]
    }

    /// The line on which `span` starts.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line(span.start)
    }

    /// The position at which `span` starts.
    pub fn line_column(&self, span: Span) -> LineColumn {
        self.file(span.file).line_column(span.start)
    }
}

/// Drops a byte order mark, turns UTF-16 into UTF-8, and makes every line end in `\n`. Other bytes are kept.
pub fn normalise(mut bytes: Vec<u8>) -> Vec<u8> {
    match bytes.as_slice() {
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        [0xFF, 0xFE, rest @ ..] => bytes = from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => bytes = from_utf16(rest, u16::from_be_bytes),
        _ => {}
    }
    if memchr::memchr(b'\r', &bytes).is_none() {
        return bytes;
    }
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes.as_slice();
    while let Some(at) = memchr::memchr(b'\r', rest) {
        text.extend_from_slice(&rest[..at]);
        // Converting CRLF twice leaves CR CR LF, which is still one line ending.
        let run = rest[at..].iter().take_while(|&&byte| byte == b'\r').count();
        rest = &rest[at + run..];
        if rest.first() != Some(&b'\n') {
            text.resize(text.len() + run, b'\n');
        }
    }
    text.extend_from_slice(rest);
    text
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into()
}

/// Makes bytes printable, reading whatever is not UTF-8 as Latin-1.
pub fn to_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for run in bytes.utf8_chunks() {
        text.push_str(run.valid());
        text.extend(run.invalid().iter().copied().map(char::from));
    }
    text
}
