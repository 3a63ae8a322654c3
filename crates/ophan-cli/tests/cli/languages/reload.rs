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

/// Saves two more versions of a script in which `#` is the version, and gives the console.
fn play_three_versions(path: &str, script: &str) -> Vec<String> {
    let [first, second, third] = ["1", "2", "3"].map(|version| script.replace('#', version));
    play_and_save(&[(path, first.as_str())], &[("heard 1", path, second.as_str()), ("heard 2", path, third.as_str())])
}

#[test]
fn lua_handlers_run_the_saved_code() {
    let script = "local M, heard = {}, {}
        local function named() heard.named = # end
        function M.Hit() heard.member = # end
        function M.Called() heard.called = # end
        function M.Start()
            local kept = 'kept'
            Events.on('a', M.Hit); Events.on('a', named); Events.on('a', function() M.Called() end)
            Events.on('b', function()
                print('heard #', heard.member, heard.named, heard.called, kept)
                if # == 3 then rustic.quit() end
            end)
        end
        function M.Update() if not heard.sent then heard.sent = true; Events.emit('a'); Events.emit('b') end end
        return M";
    let console = play_three_versions("a.lua", script);
    assert_eq!(console, ["heard 1 1 1 1 kept", "heard 2 2 2 2 kept", "heard 3 3 3 3 kept"]);
}

#[test]
fn a_lua_handler_is_not_taken_for_code_that_only_resembles_it() {
    let file = |top: &str, start: &str| {
        format!(
            "{top} return {{ Start = function() {start}; print('ready') end, OnReload = function() Events.emit('a') end }}"
        )
    };
    let listen = "Events.on('a', function() print(word); rustic.quit() end)";
    let old = file("local word = 'old'", listen);
    let another_call = file("", "pcall('a', function() print('new'); rustic.quit() end)");
    let another_variable = file("", &format!("local word = 'new'; {}", listen.replace("(word)", "(word, 'new')")));
    for new in [another_call, another_variable] {
        let console = play_and_save(&[("a.lua", &old)], &[("ready", "a.lua", &new)]);
        assert!(console[1].ends_with("goes on with its old code") && console[2..] == ["old"], "{console:?}");
    }
}

#[test]
fn javascript_handlers_run_the_saved_code() {
    let script = "const heard = []; let isSent = false;
        function named() { heard.push(#); }
        globalThis.behavior = {
            Start() {
                for (const handler of [this.Hit, named, () => named()]) Events.on('a', handler);
                Events.on('b', () => this.Tell());
            },
            Hit() { heard.push(#); },
            Tell() { print('heard', ...heard); if (# === 3) rustic.quit(); },
            Update() { if (!isSent) { isSent = true; Events.emit('a'); Events.emit('b'); } },
        };";
    assert_eq!(play_three_versions("a.js", script), ["heard 1 1 1", "heard 2 2 2", "heard 3 3 3"]);
}

#[test]
fn a_handler_that_stays_old_is_reported() {
    let lua = "return { Start = function() local function own() print(1) end; Events.on('a', own); print('ready') end,
                        OnReload = function() rustic.quit() end }";
    let js = "globalThis.behavior = { Start() { Events.on('a', () => print(1)); print('ready'); },
                                      OnReload() { rustic.quit(); } };";
    for (path, old) in [("a.lua", lua), ("a.js", js)] {
        let new = old.replace('1', "2");
        let console = play_and_save(&[(path, old)], &[("ready", path, new.as_str())]);
        assert_eq!(console.len(), 2, "{console:?}");
        assert!(
            console[1]
                .ends_with(&format!("{path}: a handler or a wait from before the reload goes on with its old code"))
        );
    }
}
