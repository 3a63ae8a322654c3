//! Results as JUnit XML, which CI services read: a suite for each file.

use std::fmt::{self, Write};
use std::time::Duration;

use super::Record;

pub fn report(records: &[Record]) -> String {
    let mut xml = String::new();
    write_report(&mut xml, records).expect("a string takes any text");
    xml
}

fn write_report(xml: &mut String, records: &[Record]) -> fmt::Result {
    writeln!(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>", totals(records))?;
    for suite in records.chunk_by(|a, b| a.file == b.file) {
        writeln!(xml, "  <testsuite name=\"{}\" {}>", Text(&suite[0].file), totals(suite))?;
        suite.iter().try_for_each(|record| write_case(xml, record))?;
        writeln!(xml, "  </testsuite>")?;
    }
    writeln!(xml, "</testsuites>")
}

fn write_case(xml: &mut String, Record { file, test, failure, printed, time }: &Record) -> fmt::Result {
    let (name, file) = (Text(test.as_ref().map_or("(loading)", |test| &test.name)), Text(file));
    writeln!(xml, "    <testcase name=\"{name}\" classname=\"{file}\" time=\"{:.3}\">", time.as_secs_f64())?;
    if let Some(failure) = failure {
        let tag = if test.is_some() { "failure" } else { "error" };
        writeln!(xml, "      <{tag} message=\"{}\">{}</{tag}>", Text(&failure.message), Text(&failure.details))?;
    }
    if !printed.is_empty() {
        writeln!(xml, "      <system-out>{}</system-out>", Text(printed))?;
    }
    writeln!(xml, "    </testcase>")
}

fn totals(records: &[Record]) -> String {
    let errors = records.iter().filter(|record| record.test.is_none()).count();
    let failures = records.iter().filter(|record| record.failure.is_some()).count() - errors;
    let time = records.iter().map(|record| record.time).sum::<Duration>().as_secs_f64();
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{time:.3}\"", records.len())
}

/// Any text, within an element or an attribute. What XML cannot hold at all is written as a script would escape it.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => f.write_char(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => write!(f, "\\u{:04x}", u32::from(letter)),
            _ => f.write_char(letter),
        })
    }
}
