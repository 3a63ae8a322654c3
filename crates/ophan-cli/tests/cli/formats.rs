//! The files of every released format still open, however they were saved.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Outcome, files_under, ophan, repository};

fn fixture() -> PathBuf {
    repository().join("tests/formats/v1")
}

/// A copy of the fixture, in which `save` has given each file its path and its bytes.
fn copy_with(save: impl Fn(&str, &str) -> (String, Vec<u8>)) -> TempDir {
    let folder = tempfile::Builder::new().prefix("Zoë's game ").tempdir().unwrap();
    for file in files_under(&fixture()) {
        let path = file.strip_prefix(fixture()).unwrap().to_str().unwrap().replace('\\', "/");
        let (path, bytes) = save(&path, &fs::read_to_string(&file).unwrap());
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, bytes)).unwrap();
    }
    folder
}

/// A copy in whose files each first text is replaced by its second.
fn copy_replacing(pairs: &[(&str, &str)]) -> TempDir {
    let all = String::from_iter(files_under(&fixture()).iter().map(|file| fs::read_to_string(file).unwrap()));
    assert_eq!(pairs.iter().find(|(old, _)| !all.contains(old)), None);
    copy_with(|path, text| {
        (path.into(), pairs.iter().fold(text.to_owned(), |it, (old, new)| it.replace(old, new)).into())
    })
}

fn play(folder: &Path) -> Outcome {
    let flags = ["--frames", "5", "--context", "server", "--input", "input.txt", "--save", "save.toml"];
    ophan(folder, &[&["play", ".", "--headless"][..], &flags].concat())
}

#[track_caller]
fn assert_plays_as_ever(folder: &TempDir) {
    let (outcome, console) = (play(folder.path()), fs::read_to_string(fixture().join("console.txt")).unwrap());
    assert_eq!((outcome.stdout, &*outcome.stderr, outcome.code), (console, "", Some(0)));
}

#[test]
fn version_1_plays_as_ever() {
    assert_plays_as_ever(&copy_replacing(&[]));
    assert_plays_as_ever(&copy_replacing(&[("seed 7\n", "version 1\n"), ("seed = 3", "seed = 7")]));
}

#[test]
fn a_later_version_is_refused_and_left_alone() {
    let versions = [
        ("ophan.toml", "version = 1"),
        ("scenes/hall.toml", "version = 1"),
        ("graphs/bell.graph", "\"version\": 1"),
        ("mods/extra/mod.toml", "format = 1"),
        ("scripts/b.js.rmeta", "version = 1"),
        ("save.toml", "version = 1"),
        ("input.txt", "# A recording."),
    ];
    for (file, version) in versions {
        let later = if version.ends_with('1') { version.replace('1', "2") } else { "version 2".into() };
        let folder =
            copy_with(|path, text| (path.into(), text.replacen(version, &later, (path == file).into()).into()));
        let outcome = play(folder.path());
        let complaint = outcome.stdout.lines().next().unwrap();
        assert!(complaint.contains(file) && complaint.contains("version 2"), "{outcome:?}");
        assert!(fs::read_to_string(folder.path().join(file)).unwrap().contains(&later));
    }
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r").chars().map(|letter| letter.try_into().unwrap()).collect(),
    ];
    for encode in encodings {
        assert_plays_as_ever(&copy_with(|path, text| (path.into(), encode(text))));
    }
}

#[test]
fn a_number_may_be_written_with_a_point_or_without() {
    assert_plays_as_ever(&copy_replacing(&[
        (".0, ", ", "),
        ("= 12.0", "= 12"),
        ("version = 1\n", "version = 1.0\n"),
        ("count = 3", "count = 3.0"),
        ("count = 7", "count = 7.0"),
        ("fixed_rate = 20", "fixed_rate = 20.0"),
        ("priority = 5", "priority = 5.0"),
        ("\"id\": 2", "\"id\": 2.0"),
        ("\"first\": 1", "\"first\": 1.0"),
        ("seed 7", "seed 7.0"),
        ("3 press", "3.0 press"),
    ]));
}

#[test]
fn the_order_of_keys_does_not_matter() {
    assert_plays_as_ever(&copy_with(|path, text| {
        let reordered = match path.rsplit('.').next().unwrap() {
            "graph" => format!("{:#}", serde_json::from_str::<serde_json::Value>(text).unwrap()),
            "toml" | "rmeta" => {
                let mut lines = Vec::from_iter(text.lines());
                lines.split_mut(|line| line.starts_with('[')).for_each(<[_]>::reverse);
                lines.join("\n")
            }
            _ => text.into(),
        };
        (path.into(), reordered.into())
    }));
}

#[test]
fn names_may_have_spaces_and_accents_however_those_are_composed() {
    let renamed = |text: &str, accent: &str| {
        let text = text.replace("scripts/", &format!("mes sc{accent}nes/")).replace("mods/base", "mods/la base");
        text.replace("attributes.as", &format!("d{accent}s que.as")).replace("bell.graph", &format!("{accent} b.graph"))
    };
    let folder = copy_with(|path, text| {
        let text = renamed(text, "è").replace("last ring", "dernière fois").replace("\"Bell\"", "\"Cloche fêlée\"");
        (renamed(path, "e\u{300}"), text.into())
    });
    assert_plays_as_ever(&folder);
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let mishaps = [
        ("jump =", "élan =", "quotes around a key"),
        ("  \"nodes\"", "  // The nodes\n  \"nodes\"", "no comments"),
        ("\"Bell\"", "“Bell”", "curly quotes"),
        ("\"Bell\"", "'Bell'", "double quotes"),
        ("{\n  \"version\"", "```json\n{\n  \"version\"", "Markdown"),
    ];
    for (right, wrong, cause) in mishaps {
        let outcome = play(copy_replacing(&[(right, wrong)]).path());
        assert!(outcome.code == Some(65) && outcome.stdout.contains(cause), "{outcome:?}");
    }
}
