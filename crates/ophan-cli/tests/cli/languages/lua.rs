//! Lua: its library, its errors and its sandbox.

use super::{assert_contained, assert_plays, lines, play};

const BYSTANDER: &str = "return { Update = function() print(#('x'):rep(1 << 20) > 0 and 'alive') end }";

fn starting(statements: &str) -> String {
    format!("return {{ Start = function() {statements} end }}")
}

#[test]
fn the_rebuilt_library_behaves_as_luas_own() {
    let script = include_str!("library.lua");
    let plain = mlua::Lua::new().load(script).call::<String>(()).unwrap();
    let sandboxed = play(&[("a.lua", "print((require 'lib.cases')) return {}"), ("lib/cases.lua", script)], 1);
    assert_eq!(Vec::from_iter(lines(&sandboxed).iter().map(|line| line.trim_start())), Vec::from_iter(plain.lines()));
}

#[test]
fn nothing_depends_on_a_seeded_hash_or_an_address() {
    let script = starting(
        "local map, seen = { 'one', [7] = 1, pear = 1, apple = 1, fig = 1 }, {}
         for key in pairs(map) do seen[#seen + 1] = key end
         for key in next, map do seen[#seen + 1] = key; map[key] = nil end
         print(table.concat(seen, ' '), next(map), {})",
    );
    assert_plays(&[("a.lua", &script)], 1, &["1 7 apple fig pear 1 7 apple fig pear nil table: 0x00000001"]);
}

#[test]
fn instances_share_no_variable_library_or_module() {
    let script = "local counter = require 'lib.counter'
        print(global, state.mark, string.shout, math.pi > 3, counter.next(), Game.scene.Find('E1'), ('a'):upper())
        global, state.mark, math.pi, Game.scene.Find, string.upper = 1, 1, 0, nil, nil
        function string.shout(text) return text .. '!' end
        print(('hey'):shout(), getmetatable(''), getmetatable(_G), io, os, debug, string.dump, (load '\\27Lua'))
        return {}";
    let counter = "local count = 0 return { next = function() count = count + 1 return count end }";
    let expected = ["nil nil nil true 1 1 A", "hey! false false nil nil nil nil nil"].repeat(2);
    assert_plays(&[("a.lua", script), ("b.lua", script), ("lib/counter.lua", counter)], 1, &expected);
}

#[test]
fn require_reaches_only_the_projects_lua_files() {
    let script = "print(select(2, pcall(require, '../outside')))
        print(select(2, pcall(require, 'os')))
        print(require 'lib' == require 'lib/init.lua', require('lib').part)
        return {}";
    let files = [("a.lua", script), ("lib/init.lua", "return { part = require 'part' }"), ("lib/part.lua", "return 5")];
    let expected = [
        "a.lua:1: cannot require '../outside': it is outside the project",
        "a.lua:2: cannot require 'os': there is no such file",
        "true 5",
    ];
    assert_plays(&files, 1, &expected);
}

#[test]
fn an_error_has_its_place_and_its_stack() {
    let script = "local M = {}\nlocal function move()\n  rustic.set_position(99, { 0, 0, 0 })\nend\n\
        function M:Update(dt)\n  print(self == M, dt == rustic.delta_time())\n  move()\nend\nreturn M";
    let outcome =
        play(&[("a.lua", script), ("b.lua", "return { OnStart = print,\nStart = nil }"), ("c.lua", "\nerror {}")], 2);
    let console = lines(&outcome);
    assert_eq!(console[0], "[warn] b.lua:1: `OnStart` is never called; did you mean `Start`?");
    assert_eq!(console[1..4], ["[error] c.lua:2: table: 0x00000001", "    in the top level at c.lua:2", "true true"]);
    assert!(console[4].starts_with("[error] a.lua:3: ") && console[4].contains("99"), "{console:?}");
    assert_eq!(console[5..], ["    in move at a.lua:3", "    in Update at a.lua:7"]);
}

#[test]
fn a_syntax_error_keeps_the_project_from_loading() {
    let outcome = play(&[("a.lua", "\u{feff}require 'lib.bad'\r\nreturn {}"), ("lib/bad.lua", "\r\n\r\nlocal = 1")], 1);
    assert_eq!((outcome.code, lines(&outcome)), (Some(65), vec!["[error] lib/bad.lua:3: <name> expected near '='"]));
}

#[test]
fn no_loop_outlasts_its_budget() {
    let loops = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "coroutine.wrap(function() local _ <close> = setmetatable({}, { __close = function() while true do end end }) \
         while true do end end)()",
        "local function trap() local a <close> = setmetatable({}, { __close = trap }) while true do end end pcall(trap)",
        "local _ = ('a'):rep(60):find(('a*'):rep(30) .. 'b')",
        "pcall(string.gsub, ('a'):rep(60), ('a-'):rep(30) .. 'b', '')",
        "table.move({}, 1, 1 << 60, 2)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
        "table.sort(setmetatable({}, { __len = function() return 1 << 30 end, __index = rawlen }))",
        "local big = ('x'):rep(1 << 20) while true do local _ = big .. big end",
        "while true do pcall(rustic.get_position, 99) end",
        "local function again() rustic.start_coroutine(function() while true do end end) end while true do pcall(again) end",
    ];
    assert_contained("lua", &loops.map(starting), BYSTANDER, &["Instruction budget exhausted"]);
}

#[test]
fn runaways_stop_their_own_instance() {
    let runaways = [
        "local function deep() return 1 + deep() end deep()",
        "local function deep() return (('x'):gsub('x', deep)) end deep()",
        "while true do state[#state + 1] = ('x'):rep(1 << 20) end",
        "while true do pcall(function() state[#state + 1] = ('x'):rep(1 << 20) end) end",
        "local _ = ('x'):rep(1 << 30)",
        "setmetatable({}, { __gc = function() while true do end end }) collectgarbage()",
        "coroutine.yield()",
    ];
    let causes = ["Out of memory", "stack overflow", "budget exhausted", "`__gc`", "outside a coroutine"];
    assert_contained("lua", &runaways.map(starting), BYSTANDER, &causes);
}
