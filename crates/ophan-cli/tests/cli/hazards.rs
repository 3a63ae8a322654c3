//! Runs the cases in `tests/hazards`, whose README describes their form.

use std::fs;
use std::path::Path;

use crate::{RUN_MODES, check_all, folder_with, ophan};

/// Low enough that a case which fills the heap ends quickly.
const MAX_HEAP: &str = "256M";

#[test]
fn no_script_bug_hurts_the_host() {
    check_all("tests/hazards", check);
}

fn check(case: &Path) -> Result<(), String> {
    let source = fs::read_to_string(case).unwrap();
    let codes =
        source.lines().next().and_then(|line| line.strip_prefix("// expect: exit ")).ok_or("it states no exit")?;
    let name = case.file_name().unwrap().to_str().unwrap();
    let folder = folder_with(&[(name, &expand(&source))]);
    for mode in RUN_MODES {
        let outcome = ophan(folder.path(), &[&["run", "--max-heap", MAX_HEAP, name], mode].concat());
        let is_allowed = codes.split('|').any(|code| code.parse().ok() == outcome.code);
        let is_explained =
            outcome.code == Some(0) || ["error: ", "exception: "].iter().any(|word| outcome.stderr.contains(word));
        if !is_allowed || !is_explained || outcome.stderr.contains("panicked at") {
            return Err(format!(
                "with {}, exit {:?} instead of {codes}\n{:.500}",
                mode.join(" "),
                outcome.code,
                outcome.stderr
            ));
        }
    }
    Ok(())
}

/// Replaces each `/*repeat N:TEXT*/` with N copies of TEXT, in which `$` is the copy's number.
fn expand(source: &str) -> String {
    let mut pieces = source.split("/*repeat ");
    let mut expanded = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (count, rest) = piece.split_once(':').unwrap();
        let (text, after) = rest.split_once("*/").unwrap();
        expanded.extend((0..count.parse().unwrap()).map(|copy: u32| text.replace('$', &copy.to_string())));
        expanded.push_str(after);
    }
    expanded
}
