//! Describes the Script API to the Lua language server.

use std::collections::BTreeSet;
use std::fmt::Write;

use ophan_game::Game;
use ophan_game::bridge::{Api, Signature, Type, callback_parameter};
use ophan_game::scheduler::Callback;

const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];

const OPENING: &str = "---@meta
-- The Script API for Lua. `ophan types` writes this file.

---An entity's id. Where there is no entity, it is nil.
---@alias Entity integer

---What a reload keeps. Each instance has its own.
---@type table
state = {}
";

/// A LuaLS definition file for all that scripts have.
pub fn annotations(game: &Game) -> String {
    let api = &Api::new(game.engine());
    let mut text = format!("{OPENING}\n---What a script returns.\n---@class Behaviour\n");
    for callback in Callback::ALL {
        let parameter = callback_parameter(*callback);
        callback.names().iter().for_each(|name| _ = writeln!(text, "---@field {name}? fun({parameter})"));
    }
    for (name, structure) in api.structures() {
        _ = writeln!(text, "\n{}---@class {name}", comment(structure.doc()));
        structure.fields().iter().for_each(|it| _ = writeln!(text, "---@field {} {}", it.name(), Type::of(it.shape())));
    }
    for (name, enumeration) in api.enumerations() {
        _ = writeln!(text, "\n{}---@enum {name}\n{name} = {{", comment(enumeration.doc()));
        enumeration.values().iter().for_each(|(name, value)| _ = writeln!(text, "  [\"{name}\"] = {value},"));
        text += "}\n";
    }
    let mut tables = BTreeSet::new();
    for function in api.functions() {
        let path = function.path();
        for table in path.match_indices('.').map(|(end, _)| &path[..end]).filter(|&table| tables.insert(table)) {
            _ = writeln!(text, "\n{table} = {{}}");
        }
        function.signatures().iter().for_each(|signature| text += &definition(path, signature));
    }
    text + "\nophan = rustic\n"
}

fn comment(doc: &str) -> String {
    doc.lines().map(|line| format!("---{line}\n")).collect()
}

fn definition(path: &str, signature: &Signature) -> String {
    let (mut text, mut names) = (format!("\n{}", comment(&signature.doc)), Vec::new());
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let name = match &*parameter.name {
            _ if signature.is_variadic && index + 1 == signature.parameters.len() => "...".into(),
            name if KEYWORDS.contains(&name) => format!("{name}_"),
            name => name.into(),
        };
        let alternative = match parameter.ty {
            Type::Record(_) => "|number[]",
            Type::Entity => "|nil",
            _ => "",
        };
        let mark = if parameter.is_optional { "?" } else { "" };
        _ = writeln!(text, "---@param {name}{mark} {}{alternative}", parameter.ty);
        names.push(name);
    }
    signature.results.iter().filter(|ty| **ty != Type::Wait).for_each(|ty| _ = writeln!(text, "---@return {ty}"));
    text + &format!("function {path}({}) end\n", names.join(", "))
}
