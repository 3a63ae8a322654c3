//! The manual's examples work, and its links lead somewhere.

mod blocks;
mod reader;
mod rust;

use std::fs;
use std::path::{Path, PathBuf};

use self::blocks::{Block, blocks};
use self::reader::Reader;
use crate::running::Running;
use crate::{files_under, repository};

fn pages() -> Vec<PathBuf> {
    let mut pages = [files_under(&repository().join("docs")), files_under(&repository().join("examples"))].concat();
    pages.retain(|file| file.extension().is_some_and(|it| it == "md"));
    pages.extend(["README.md", "SECURITY.md"].map(|name| repository().join(name)));
    pages
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// Follows a page, between the two halves of its companion in `tests/manual`.
fn follow(page: &str, companion: &str) -> Result<(), String> {
    let (before, after) = companion.split_once("# After").unwrap_or((companion, ""));
    let mut reader = Reader::new();
    for block in [before, page, after].into_iter().flat_map(blocks) {
        reader.follow(&block).map_err(|reason| format!("```{}\n{}```\n{reason}", block.label, block.text))?;
    }
    reader.unused.map_or(Ok(()), |file| Err(format!("no command uses `{file}`")))
}

#[test]
fn every_example_works() {
    let failures = pages().into_iter().filter_map(|page| {
        let name = page.strip_prefix(repository().join("docs")).ok();
        let companion = name.and_then(|name| fs::read_to_string(repository().join("tests/manual").join(name)).ok());
        let reason = follow(&read(&page), &companion.unwrap_or_default()).err()?;
        Some(format!("{}:\n{reason}", page.display()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn an_example_that_is_wrong_or_untested_fails() {
    let pages = [
        ("```angelscript\nvoid main() {}\n```", "does not say how it is tested"),
        ("```angelscript a.as\nvoid main() {}\n```", "no command uses `a.as`"),
        ("```rust\nlet untried = Engine::old();\n```", "neither in a crate's examples"),
        ("```console\n$ ophan --version\nophan …!\n```", "says:"),
        ("    ophan play arena --hedless", "--hedless"),
        ("    GetPosition(1)", "not a command"),
    ];
    for (page, reason) in pages {
        assert!(follow(page, "").is_err_and(|it| it.contains(reason)), "{page}");
    }
}

#[test]
fn the_reload_in_the_tutorial_keeps_the_count() {
    let tutorial = read(&repository().join("docs/tutorial.md"));
    let (before, after) = tutorial.split_once("## A reload").unwrap();
    let mut reader = Reader::new();
    let is_step = |block: &Block| block.label.contains(' ') || block.text.starts_with("$ ophan new");
    blocks(before).into_iter().filter(is_step).for_each(|block| reader.follow(&block).unwrap());

    // The ghost is put on the player to save time, and the clock stands still during the edit.
    let mut game = Running::play(&reader.folder, &["--watch", "--realtime"]);
    let catch = r#"SetPosition(FindEntity("Ghost"), GetPosition(FindEntity("Player"))); SetTimeScale(1);"#;
    game.type_line(catch);
    game.wait_for("Boo! Catches: 1");
    // Physics must see the two apart, or they cannot meet again.
    let mut time = || {
        game.type_line(r#""time " + GetGameTime()"#);
        game.wait_for("time ").rsplit(' ').next().unwrap().trim_matches('"').parse::<f32>().unwrap()
    };
    let caught_at = time();
    while time() < caught_at + 0.05 {}
    game.type_line("SetTimeScale(0);");
    blocks(after).iter().filter(|it| it.label.starts_with("diff")).for_each(|block| reader.follow(block).unwrap());
    game.wait_for("reloaded scripts/ghost.as");
    game.type_line(r#"GetProperty("speed", FindEntity("Ghost")) + " m/s""#);
    assert!(game.wait_for("m/s").contains("4 m/s"));
    game.type_line(catch);
    let said = game.wait_for("Catches");
    assert!(after.contains(&format!("`{}`", said.trim_start_matches("[info] "))), "{said}");
    game.type_line("quit");
    assert_eq!(game.end(), Some(0));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for page in pages().into_iter().chain(["ARCHITECTURE.md", "benches/README.md"].map(|it| repository().join(it))) {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains([':', ' '])) {
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if path.is_empty() { page.clone() } else { page.parent().unwrap().join(path) };
            let has_heading = || read(&file).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !(file.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
