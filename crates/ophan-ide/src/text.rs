//! The text of one file, and the protocol's positions in it, which count lines and UTF-16 units.

use std::borrow::Cow;
use std::ops::Range;

use lsp_types::Position;

/// Every line ends in `\n`, as the compiler's sources do, so that an offset means the same to both.
pub struct Text {
    content: String,
    line_starts: Vec<u32>,
    is_ascii: bool,
}

/// The one stretch in which two texts differ.
#[derive(Clone, Copy)]
pub struct Edit {
    pub start: usize,
    pub old_end: usize,
    pub new_end: usize,
}

impl Text {
    pub fn new(content: String) -> Self {
        let content = if let Cow::Owned(changed) = with_line_feeds(&content) { changed } else { content };
        let breaks = memchr::memchr_iter(b'\n', content.as_bytes()).map(|at| at as u32 + 1);
        Self { line_starts: std::iter::once(0).chain(breaks).collect(), is_ascii: content.is_ascii(), content }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The text as the compiler should read it. That would drop a byte order mark, which an editor's positions count.
    pub fn to_source(&self) -> Vec<u8> {
        let mut bytes = self.content.clone().into_bytes();
        if self.content.starts_with('\u{feff}') {
            bytes[..'\u{feff}'.len_utf8()].fill(b' ');
        }
        bytes
    }

    pub fn replaced(&self, range: lsp_types::Range, new: &str) -> Self {
        let Range { start, end } = self.offsets(range);
        Self::new([&self.content[..start], &with_line_feeds(new), &self.content[end..]].concat())
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset) - 1
    }

    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line).map_or(self.content.len(), |&start| start as usize)
    }

    /// Without its ending. A line past the end is empty.
    pub fn line(&self, line: usize) -> &str {
        self.content[self.line_start(line)..self.line_start(line + 1)].trim_end_matches('\n')
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let (text, mut units) = (self.line(line as usize), 0);
        let is_reached = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > character as usize
        };
        self.line_start(line as usize) + text.char_indices().find(is_reached).map_or(text.len(), |(at, _)| at)
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.content.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let before = &self.content[self.line_start(line)..offset];
        Position::new(line as u32, if self.is_ascii { before.len() as u32 } else { units(before) })
    }

    pub fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// The letters, digits and underscores on both sides of `offset`.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.content.split_at(self.content.floor_char_boundary(offset));
        before.trim_end_matches(is_word).len()..self.content.len() - after.trim_start_matches(is_word).len()
    }

    /// Where `word` stands, alone or after `get_` or `set_`.
    pub fn find_word(&self, word: &str) -> impl Iterator<Item = usize> {
        memchr::memmem::find_iter(self.content.as_bytes(), word).filter(move |&at| {
            let (before, after) = (&self.content[..at], &self.content[at + word.len()..]);
            let before = before.strip_suffix("get_").or(before.strip_suffix("set_")).unwrap_or(before);
            !before.ends_with(is_word) && !after.starts_with(is_word)
        })
    }

    pub fn edit_to(&self, new: &Text) -> Edit {
        /// Comparing slices is many times faster than comparing their bytes.
        const CHUNK: usize = 1024;
        let (old, new) = (self.content.as_bytes(), new.content.as_bytes());
        let start = CHUNK * equal_run(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
        let start = start + equal_run(old[start..].iter(), new[start..].iter());
        let same = CHUNK * equal_run(old[start..].rchunks_exact(CHUNK), new[start..].rchunks_exact(CHUNK));
        let (old, new) = (&old[start..old.len() - same], &new[start..new.len() - same]);
        let same = equal_run(old.iter().rev(), new.iter().rev());
        Edit { start, old_end: start + old.len() - same, new_end: start + new.len() - same }
    }
}

impl Edit {
    /// Where an offset is afterwards.
    pub fn moved(self, offset: usize) -> usize {
        if offset >= self.old_end { offset - self.old_end + self.new_end } else { offset.min(self.start) }
    }
}

pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The length of `text` as the protocol counts it.
pub fn units(text: &str) -> u32 {
    text.chars().map(char::len_utf16).sum::<usize>() as u32
}

fn equal_run<T: PartialEq>(left: impl Iterator<Item = T>, right: impl Iterator<Item = T>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).count()
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
