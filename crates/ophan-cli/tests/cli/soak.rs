//! A game that spawns, fails and is reloaded takes no more memory as it goes on. `benches/soak` is the long form.

use std::fs;

use crate::running::Running;
use crate::{files_under, folder_with, repository};

const EDITIONS: usize = 12;
/// Each frame spawns scripts that hold 34 KB, and an edition lasts at least 25 frames.
const MOST_GROWTH_KIB: usize = 1536;

fn resident_kib(process: u32) -> usize {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn memory_stays_flat() {
    let (source, folder) = (repository().join("tests/soak"), folder_with(&[]));
    let save = |edition: usize| {
        for file in files_under(&source) {
            let text = fs::read_to_string(&file).unwrap().replace("edition 0", &format!("edition {edition}"));
            let copy = folder.path().join(file.strip_prefix(&source).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).and_then(|()| fs::write(&copy, text)).unwrap();
        }
    };
    save(0);
    let mut game = Running::play(folder.path(), &["--backend", "vm"]);
    game.wait_for("at frame 100");
    let play_edition = |edition| {
        save(edition);
        game.type_line("script_reload_all");
        game.wait_for(&format!("edition {edition} at frame"));
        game.wait_for("at frame");
        resident_kib(game.id())
    };
    let resident: Vec<_> = (1..=EDITIONS).map(play_edition).collect();
    let (early, late) = (resident[..EDITIONS / 2].iter().max(), resident[EDITIONS - 3..].iter().min());
    assert!(*late.unwrap() < early.unwrap() + MOST_GROWTH_KIB, "{resident:?}");
    game.type_line("quit");
    assert_eq!(game.end(), Some(70), "some instances should have failed");
}
