//! Reads a project's text files so that every complaint has a line and a column.

use std::borrow::Cow;
use std::fmt::Display;

use ophan_syntax::source::to_text;
use ophan_syntax::{FileId, SourceMap};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::console::LoadError;
use crate::names::nearest;

/// The version of the file formats that this build reads.
const FORMAT_VERSION: u64 = 1;
/// The keys whose values are paths, which people who use Windows write with single backslashes.
const PATH_KEYS: &[&str] = &["file", "start_scene", "parent", "entity", "model"];

pub(crate) struct Document {
    sources: SourceMap,
    file: FileId,
}

impl Document {
    /// Takes a file in any encoding and with any line endings that a script may have.
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        let mut sources = SourceMap::new();
        let mut file = sources.add(name, bytes);
        if str::from_utf8(sources.file(file).text()).is_err() {
            file = sources.add(name, to_text(sources.file(file).text()));
        }
        Self { sources, file }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(self.sources.file(self.file).text()).expect("`new` made it UTF-8")
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.sources.file(self.file).line(offset as u32)
    }

    /// `FILE:LINE:COL`
    pub fn place(&self, offset: usize) -> String {
        let file = self.sources.file(self.file);
        let position = file.line_column(offset as u32);
        format!("{}:{}:{}", file.name(), position.line, position.column)
    }

    pub fn error(&self, offset: usize, message: impl Display) -> LoadError {
        LoadError::at(Some(&self.place(offset)), message)
    }

    /// Parses `text`, which is the part of this document that starts at `base`, and gives its top table to `read`.
    pub fn with_toml<R>(
        &self,
        text: &str,
        base: usize,
        read: impl FnOnce(Table) -> Result<R, LoadError>,
    ) -> Result<R, LoadError> {
        let (table, errors) = DeTable::parse_recoverable(text);
        for error in errors {
            let offset = error.span().map_or(0, |span| span.start);
            if !is_backslash_in_path(text, offset) {
                return Err(self.error(base + offset, format_args!("{}{}", error.message(), mishap(text, offset))));
            }
        }
        read(Table { origin: Origin { document: self, text, base }, entries: table.get_ref(), offset: base })
    }
}

#[derive(Clone, Copy)]
struct Origin<'a> {
    document: &'a Document,
    /// The part of the document that was parsed, and where it starts.
    text: &'a str,
    base: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    origin: Origin<'a>,
    entries: &'a DeTable<'a>,
    offset: usize,
}

impl<'a> Table<'a> {
    pub fn offset(self) -> usize {
        self.offset
    }

    pub fn error(self, message: impl Display) -> LoadError {
        self.origin.document.error(self.offset, message)
    }

    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        self.entries.iter().map(move |(key, value)| Field { origin: self.origin, key: key.get_ref(), value })
    }

    fn field(self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { origin: self.origin, key, value })
    }

    pub fn optional<T>(
        self,
        key: &'a str,
        read: impl FnOnce(Field<'a>) -> Result<T, LoadError>,
    ) -> Result<Option<T>, LoadError> {
        self.field(key).map(read).transpose()
    }

    pub fn required(self, key: &'a str) -> Result<Field<'a>, LoadError> {
        self.field(key).ok_or_else(|| self.error(format_args!("the key `{key}` is missing")))
    }

    /// Reads each table of the array `key`, which may be absent.
    pub fn each<T>(
        self,
        key: &'a str,
        mut read: impl FnMut(Table<'a>) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        let Some(field) = self.field(key) else { return Ok(Vec::new()) };
        let elements = field.elements().ok_or_else(|| field.expected("a list of tables, each under `[[…]]`"))?;
        elements.map(|element| read(element.table()?)).collect()
    }

    /// Refuses a key that is not in `read`.
    pub fn allow_keys(self, read: &[&'static str]) -> Result<(), LoadError> {
        let Some(key) = self.entries.keys().find(|key| !read.contains(&&**key.get_ref())) else { return Ok(()) };
        let (name, offset) = (&**key.get_ref(), self.origin.base + key.span().start);
        let advice = match nearest(name, read.iter().copied()) {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("the keys here are `{}`", read.join("`, `")),
        };
        Err(self.origin.document.error(offset, format_args!("unknown key `{name}`; {advice}")))
    }

    /// Refuses a file that gives a later format version under `key`.
    pub fn check_version(self, key: &'a str) -> Result<(), LoadError> {
        let Some(field) = self.field(key) else { return Ok(()) };
        check_format_version(field.integer_in(1, i64::MAX)?).map_err(|message| field.error(message))
    }

    /// Checks the keys of a file's top table. A later version comes first, because it may explain an unknown key.
    pub fn allow_top_keys(self, read: &[&'static str]) -> Result<(), LoadError> {
        self.check_version("version")?;
        self.allow_keys(read)?;
        let missing = || self.error(format_args!("the file must start with `version = {FORMAT_VERSION}`"));
        self.field("version").map(drop).ok_or_else(missing)
    }
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    origin: Origin<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn offset(self) -> usize {
        self.origin.base + self.value.span().start
    }

    pub fn error(self, message: impl Display) -> LoadError {
        self.origin.document.error(self.offset(), message)
    }

    pub fn expected(self, what: impl Display) -> LoadError {
        let is_quoted =
            self.value().as_str().is_some_and(|text| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok());
        self.error(format_args!("`{}` must be {what}{}", self.key, if is_quoted { ", without quotes" } else { "" }))
    }

    pub fn boolean(self) -> Result<bool, LoadError> {
        self.value().as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn string(self) -> Result<&'a str, LoadError> {
        self.value().as_str().ok_or_else(|| self.expected("a string"))
    }

    /// A path to a file or an entity. A backslash in it is a separator, even where TOML would see `\n` or `\t`.
    pub fn path(self) -> Result<Cow<'a, str>, LoadError> {
        let (text, written) = (self.string()?, &self.origin.text[self.value.span()]);
        let is_escaped = written.starts_with('"') && written.contains('\\') && !has_only_path_escapes(written);
        Ok(if is_escaped { written.trim_matches('"').replace("\\\\", "\\").into() } else { text.into() })
    }

    pub fn table(self) -> Result<Table<'a>, LoadError> {
        let entries = self.value().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Table { origin: self.origin, entries, offset: self.offset() })
    }

    pub fn elements(self) -> Option<impl Iterator<Item = Field<'a>>> {
        Some(self.value().as_array()?.iter().map(move |value| Field { value, ..self }))
    }

    fn as_integer(self) -> Option<i64> {
        match self.value() {
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix()).ok(),
            _ => whole(self.as_number()?),
        }
    }

    fn as_number(self) -> Option<f64> {
        match self.value() {
            DeValue::Integer(_) => self.as_integer().map(|integer| integer as f64),
            DeValue::Float(float) => float.as_str().parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    /// A whole number, which may be written `60.0`.
    pub fn integer_in<T: TryFrom<i64>>(self, least: i64, most: i64) -> Result<T, LoadError> {
        let integer = self.as_integer().filter(|integer| (least..=most).contains(integer));
        integer.and_then(|integer| integer.try_into().ok()).ok_or_else(|| match (least, most) {
            (i64::MIN, _) => self.expected("a whole number of at most 64 bits"),
            (_, i64::MAX) => self.expected(format_args!("a whole number, at least {least}")),
            _ => self.expected(format_args!("a whole number from {least} to {most}")),
        })
    }

    /// A number of bytes, or a string such as `"64 MiB"`.
    pub fn size(self) -> Result<usize, LoadError> {
        let Some(text) = self.value().as_str() else { return self.integer_in(1, i64::MAX) };
        crate::size::parse_size(text)
            .filter(|&bytes| bytes > 0)
            .ok_or_else(|| self.expected("a number of bytes, or a size such as `\"64 MiB\"`"))
    }

    /// A finite number, which may be written `1`.
    pub fn number(self) -> Result<f64, LoadError> {
        self.as_number().ok_or_else(|| self.expected("a finite number"))
    }

    pub fn vector<const N: usize>(self) -> Result<[f32; N], LoadError> {
        let component =
            |field: Field| field.as_number().map(|number| number as f32).filter(|number| number.is_finite());
        let components = self.elements().and_then(|elements| elements.map(component).collect::<Option<Vec<_>>>());
        let vector = components.and_then(|components| components.try_into().ok());
        vector.ok_or_else(|| self.expected(format_args!("a list of {N} finite numbers")))
    }
}

/// Refuses a version that is later than this build's.
pub(crate) fn check_format_version(version: u64) -> Result<(), String> {
    if version > FORMAT_VERSION {
        return Err(format!("format version {version} needs a newer Ophan; this one reads version {FORMAT_VERSION}"));
    }
    Ok(())
}

/// The likely cause of a syntax error in a line that was typed or pasted, as the end of its message.
fn mishap(text: &str, offset: usize) -> &'static str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    if line.starts_with("```") {
        "; remove this line, which is Markdown"
    } else if line.contains(|letter: char| !letter.is_ascii() && (letter.is_whitespace() || letter == '\u{200B}')) {
        "; this line has a no-break or other special space"
    } else if line.contains(['“', '”', '‘', '’']) {
        "; this line has curly quotes"
    } else if line.split_once('=').is_some_and(|(key, _)| !key.is_ascii() && !key.contains(['"', '\''])) {
        "; put quotes around a key that has accents"
    } else {
        ""
    }
}

/// Whether the error at `offset` is a backslash that TOML takes for a bad escape, in the value of a key that takes a path.
fn is_backslash_in_path(text: &str, offset: usize) -> bool {
    let before = &text[..text.floor_char_boundary(offset)];
    let Some((key, value)) = before.rsplit_once('"') else { return false };
    let key = key.trim_end().strip_suffix('=').unwrap_or_default().trim_end();
    let key = key.rsplit(|letter: char| !letter.is_ascii_alphabetic() && letter != '_').next().unwrap_or_default();
    PATH_KEYS.contains(&key) && value.contains('\\') && !value.contains('\n')
}

/// Whether each backslash of a quoted path is one that a TOML writer could have put there: `\\`, `\"` or `\u00e9`.
fn has_only_path_escapes(written: &str) -> bool {
    written.replace("\\\\", "").split('\\').skip(1).all(|escape| {
        let is_code = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        escape.starts_with('"') || (escape.starts_with('u') && escape.get(1..5).is_some_and(is_code))
    })
}

/// The integer that `number` is, if it is exactly one.
pub(crate) fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() <= (1u64 << f64::MANTISSA_DIGITS) as f64).then_some(number as i64)
}
