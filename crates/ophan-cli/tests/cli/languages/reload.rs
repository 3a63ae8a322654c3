//! Scripts in each language that are saved while `ophan play --watch` runs.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::project;

/// Far more than a reload needs. The game ends sooner, with the last line that is awaited.
const MOST_FRAMES: &str = "3600";

/// Plays, saves a file whenever the console shows the next cue, and gives the console.
fn play_and_save(files: &[(&str, &str)], saves: &[(&str, &str, &str)]) -> Vec<String> {
    let (folder, mut saves) = (project(files), saves.iter().peekable());
    let mut command = Command::new(env!("CARGO_BIN_EXE_ophan"));
    command.args(["play", ".", "--headless", "--watch", "--realtime", "--backend", "vm", "--frames", MOST_FRAMES]);
    let mut game = command.current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(game.stdout.take().unwrap()).lines().map(Result::unwrap);
    let entries = lines.filter(|line| line.starts_with('[')).inspect(|line| {
        if let Some((_, path, text)) = saves.next_if(|(cue, ..)| line.contains(cue)) {
            std::fs::write(folder.path().join(path), text).unwrap();
        }
    });
    let console = entries.map(|line| line.trim_start_matches("[info] ").to_owned()).collect();
    game.wait().unwrap();
    console
}

#[test]
fn a_lua_instance_keeps_its_state_and_properties() {
    let old = "local words = require 'lib.words'
        return { Start = function() state.gold = 42; rustic.set_property('speed', 3); print('ready') end,
                 OnReload = function() print(words.greeting, state.gold) end }";
    let new = "return { Start = function() print('again') end,
                        Update = function() print(state.gold, rustic.get_property('speed') == 3); rustic.quit() end }";
    let saves = [
        ("ready", "lib/words.lua", "return { greeting = 'hi' }"),
        ("hi", "a.lua", "\nerror('no')"),
        ("[error]", "a.lua", new),
    ];
    let console = play_and_save(&[("a.lua", old), ("lib/words.lua", "return {}")], &saves);
    assert_eq!(console, ["ready", "hi 42", "[error] a.lua:2: no", "42 true"]);
}

#[test]
fn a_javascript_instance_that_failed_runs_again_with_its_state() {
    let old = "globalThis.behavior = { Start() { state.gold = 42; }, Update() { throw new Error('broken'); } };";
    let new = "globalThis.behavior = { Start() { print('again'); }, Update() { print(state.gold); rustic.quit(); } };";
    let console = play_and_save(&[("a.js", old)], &[("broken", "a.js", new)]);
    assert_eq!(console[1..], ["42"]);
}
