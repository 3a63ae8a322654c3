//! Finds and compiles a program's files.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, StdLib};
use ophan_game::LoadError;
use ophan_game::bridge::Program;

use crate::failure::{message_of, with_whole_path};

/// A chunk is called with its name, its path and its globals, so that all instances share its code.
const PROLOGUE: &str = "local _ENV, _ENV, _ENV = ...; ";

/// The latest version of each file that a state has compiled.
#[derive(Default)]
pub struct Chunks(RefCell<BTreeMap<String, (Rc<str>, Function)>>);

impl Chunks {
    pub fn get(&self, lua: &Lua, program: &Program, path: &str) -> mlua::Result<Function> {
        let source = program.source(path).map_err(mlua::Error::runtime)?;
        if let Some((_, chunk)) = self.0.borrow().get(path).filter(|(known, _)| *known == source) {
            return Ok(chunk.clone());
        }
        let chunk = compile(lua, path, &source)?;
        self.0.borrow_mut().insert(path.into(), (source, chunk.clone()));
        Ok(chunk)
    }
}

fn compile(lua: &Lua, path: &str, source: &str) -> mlua::Result<Function> {
    let chunk = lua.load([PROLOGUE, source].concat()).set_name(format!("@{path}")).set_mode(ChunkMode::Text);
    chunk.set_environment(lua.create_table()?).into_function().map_err(|error| match error {
        mlua::Error::SyntaxError { message, .. } => mlua::Error::runtime(with_whole_path(&message, path)),
        other => other,
    })
}

/// The project path of what `require(name)` means in the file `from`: `a.b` is `a/b.lua` or `a/b/init.lua`.
pub fn find_module(program: &Program, from: &str, name: &str) -> Result<String, String> {
    let stem = name.strip_suffix(".lua").unwrap_or(name);
    let stem = if stem.contains(['/', '\\']) { stem.into() } else { stem.replace('.', "/") };
    let names = [format!("{stem}.lua"), format!("{stem}/init.lua")];
    let found = program.find(from, &names, &["lua"]).or_else(|_| program.find(program.path(), &names, &["lua"]));
    found.map_err(|reason| format!("cannot require '{name:.80}': {reason}"))
}

/// Compiles the attached file, and those that it requires by a literal name.
pub fn check(program: &Program) -> Result<(), LoadError> {
    let failed = |error| LoadError::new(message_of(&error));
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).map_err(failed)?;
    let (mut pending, mut seen) = (vec![program.path().to_owned()], BTreeSet::new());
    while let Some(path) = pending.pop() {
        if seen.insert(path.clone()) {
            let source = program.source(&path).map_err(LoadError::new)?;
            compile(&lua, &path, &source).map_err(failed)?;
            pending.extend(required_names(&source).filter_map(|name| find_module(program, &path, name).ok()));
        }
    }
    Ok(())
}

/// A guess from the text. One that it misses is compiled when it is required.
fn required_names(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().map(|line| line.split("--").next().unwrap_or(line));
    code.flat_map(|line| line.split("require").skip(1)).filter_map(|after| {
        after.trim_start_matches([' ', '\t', '(']).strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    })
}
