//! The file format: JSON with a variable, a node, a link or a comment on each line, so that graphs diff and merge.

use std::{fmt, io};

use rustc_hash::FxHashMap;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::Formatter;

use crate::problem::did_you_mean;
use crate::{Comment, Graph, Link, Node, NodeId, Socket, Value, Variable, literal, mishap};

const VERSION: u32 = 1;
const BOM: char = '\u{feff}';

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a graph, such as {\"version\": 1, \"nodes\": []}")]
struct File {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    #[serde(default)]
    name: String,
    #[serde(default)]
    variables: Vec<Variable>,
    #[serde(default)]
    nodes: Vec<Node>,
    #[serde(default)]
    links: Vec<Link>,
    #[serde(default)]
    comments: Vec<Comment>,
}

/// Why some text is not a graph. `Display` gives `LINE:COL: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// Counted from one.
    pub line: u32,
    /// Counted from one.
    pub column: u32,
    /// What is wrong there.
    pub message: String,
}

impl Graph {
    /// Reads a file's text. Only its form is checked; [`Library::analyze`](crate::Library::analyze) does the rest.
    pub fn from_json(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches(BOM);
        let file = serde_json::from_str(text).map_err(|error| ParseError::new(&error, text))?;
        let File { name, variables, nodes, links, comments, .. } = file;
        Ok(Self { name, variables, nodes, links, comments })
    }

    /// Writes a file's text. Nodes and links are sorted, so it does not depend on the order of the edits.
    pub fn to_json(&self) -> String {
        let (mut nodes, mut links) = (Vec::from_iter(&self.nodes), Vec::from_iter(&self.links));
        nodes.sort_by_key(|node| node.id);
        links.sort();
        let mut members = vec![
            format!("\"version\": {VERSION}"),
            format!("\"name\": {}", one_line(&self.name)),
            list("variables", &self.variables),
            list("nodes", &nodes),
            list("links", &links),
        ];
        members.extend((!self.comments.is_empty()).then(|| list("comments", &self.comments)));
        format!("{{\n  {}\n}}\n", members.join(",\n  "))
    }
}

fn list(key: &str, items: &[impl Serialize]) -> String {
    let lines: Vec<_> = items.iter().map(|item| format!("\n    {}", one_line(item))).collect();
    format!("\"{key}\": [{}\n  ]", lines.join(","))
}

fn one_line(item: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    item.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Spaced)).expect("its keys are strings");
    String::from_utf8(bytes).expect("JSON is text")
}

/// Writes as people do: a space after each comma and colon, and a position without `.0`.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: io::Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        if is_first { Ok(()) } else { writer.write_all(b", ") }
    }

    fn begin_object_key<W: io::Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(writer, is_first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }

    fn write_f32<W: io::Write + ?Sized>(&mut self, writer: &mut W, value: f32) -> io::Result<()> {
        write!(writer, "{value}")
    }
}

pub(crate) fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let number = literal::whole(&value).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| D::Error::custom(format!("expected a whole number from 0 to {}, not {value}", u32::MAX)))
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match whole(deserializer)? {
        VERSION => Ok(()),
        other => Err(D::Error::custom(format!("this graph has version {other}, and Ophan reads version {VERSION}"))),
    }
}

impl Serialize for Link {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.from.to_string(), self.to.to_string()].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Link {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "a link, such as [\"1.Next\", \"2.In\"]")]
        struct Ends(#[serde(deserialize_with = "socket")] Socket, #[serde(deserialize_with = "socket")] Socket);

        Ends::deserialize(deserializer).map(|Ends(from, to)| Self { from, to })
    }
}

fn socket<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Socket, D::Error> {
    let text = String::deserialize(deserializer)?;
    let socket = text.split_once('.').and_then(|(node, pin)| Some(Socket::new(node.trim().parse().ok()?, pin)));
    socket.ok_or_else(|| D::Error::custom(format!("expected a node's id and a pin, such as \"2.In\", not {text:?}")))
}

impl ParseError {
    fn new(error: &serde_json::Error, file: &str) -> Self {
        let text = error.to_string();
        let mut message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message).to_owned();
        if error.is_syntax() || error.is_eof() {
            message = format!("this is not JSON: {message}{}", mishap::advice(file, error.line(), error.column()));
        }
        // These read "unknown field `given`, expected one of `a`, `b`".
        for (start, what) in [("unknown field ", "key"), ("unknown variant ", "role")] {
            if let Some(rest) = message.strip_prefix(start) {
                let mut quoted = rest.split('`').skip(1).step_by(2);
                let given = quoted.next().unwrap_or_default();
                let known: Vec<_> = quoted.collect();
                let hint = did_you_mean(given, known.iter().copied());
                let hint = if hint.is_empty() { format!("; expected one of {}", known.join(", ")) } else { hint };
                message = format!("unknown {what} `{given}`{hint}");
            }
        }
        Self { line: error.line().max(1) as u32, column: error.column().max(1) as u32, message }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}

/// Where a file has its nodes, for messages that an editor can follow.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct SourceLines(FxHashMap<NodeId, (u32, u32)>);

impl SourceLines {
    /// `graph` is what [`Graph::from_json`] made of `text`.
    pub fn new(text: &str, graph: &Graph) -> Self {
        let mut ids = graph.nodes.iter().map(|node| node.id);
        let mut places = FxHashMap::default();
        let (mut line, mut column, mut depth) = (1, 0, 0usize);
        // The last string of the outermost object is the key of the list that follows it.
        let (mut key, mut in_string, mut is_escaped) = (String::new(), false, false);
        for c in text.trim_start_matches(BOM).chars() {
            column += 1;
            match c {
                '\n' => (line, column) = (line + 1, 0),
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '"' => {
                    in_string = !in_string;
                    if in_string && depth == 1 {
                        key.clear();
                    }
                }
                _ if in_string => key.extend((depth == 1).then_some(c)),
                '{' | '[' => {
                    if depth == 2 && key == "nodes" {
                        places.extend(ids.next().map(|id| (id, (line, column))));
                    }
                    depth += 1;
                }
                '}' | ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        Self(places)
    }

    /// The line and the column at which a node starts; without one, those of the file.
    pub fn of(&self, node: Option<NodeId>) -> (u32, u32) {
        node.and_then(|node| self.0.get(&node).copied()).unwrap_or((1, 1))
    }
}
