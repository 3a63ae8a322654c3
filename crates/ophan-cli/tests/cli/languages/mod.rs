//! Lua and JavaScript behaviours, alone and beside AngelScript.

mod javascript;
mod lua;
mod reload;
mod together;

use tempfile::TempDir;

use crate::{Outcome, folder_with, ophan};

/// Low enough for a debug build to reach soon.
const LIMITS: &str = "[limits]\nfuel = 300_000\nmemory = 16_000_000\n";
const EVENTS: &str = "[events]\nping = ['String', 'Integer']\nhit = ['Vec3', 'Entity']\na = []\nb = []\n";

/// A project in which each file at the top is attached, in order, to an entity of its own, named `E1`, `E2`, ….
fn project(files: &[(&str, &str)]) -> TempDir {
    let manifest = format!("version = 1\nname = 'test'\nstart_scene = 'main'\n{LIMITS}{EVENTS}");
    let attached = files.iter().filter(|(path, _)| !path.contains('/') && !path.ends_with(".toml"));
    let entity = |(id, (path, _)): (u32, &(&str, &str))| {
        format!("[[entity]]\nname = 'E{id}'\n[[entity.script]]\nfile = '{path}'\nproperties.speed = 1.5\n")
    };
    let scene = format!("version = 1\n{}", (1..).zip(attached).map(entity).collect::<String>());
    folder_with(&[&[("ophan.toml", &*manifest), ("scenes/main.toml", &scene)], files].concat())
}

fn play(files: &[(&str, &str)], frames: u32) -> Outcome {
    ophan(project(files).path(), &["play", ".", "--headless", "--backend", "vm", "--frames", &frames.to_string()])
}

/// The console's lines, without `[info] `.
fn lines(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().map(|line| line.strip_prefix("[info] ").unwrap_or(line)).collect()
}

#[track_caller]
fn assert_plays(files: &[(&str, &str)], frames: u32, expected: &[&str]) {
    let outcome = play(files, frames);
    assert_eq!(lines(&outcome), expected, "{}", outcome.stderr);
}

/// Each of `scripts` must fail on its first line with one of the `causes`, and `bystander` then print `alive`.
#[track_caller]
fn assert_contained(extension: &str, scripts: &[String], bystander: &str, causes: &[&str]) {
    let names: Vec<_> = (0..=scripts.len()).map(|index| format!("s{index}.{extension}")).collect();
    let sources = scripts.iter().map(String::as_str).chain([bystander]);
    let outcome = play(&Vec::from_iter(names.iter().map(String::as_str).zip(sources)), 2);
    let entries: Vec<_> = lines(&outcome).into_iter().filter(|line| !line.starts_with(' ')).collect();
    for (index, script) in scripts.iter().enumerate() {
        let entry = entries.get(index).unwrap_or(&"");
        let is_as_expected = entry.starts_with(&format!("[error] {}:1", names[index]))
            && causes.iter().any(|cause| entry.contains(cause));
        assert!(is_as_expected, "{script}\ngave {entry:?}\n{}", outcome.stderr);
    }
    assert_eq!((outcome.code, &entries[scripts.len()..]), (Some(70), &["alive", "alive"][..]));
}
