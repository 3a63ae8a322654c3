//! The Rust functions of a Lua state: the Script API, and those that only the prelude sees.

use std::convert::Infallible;
use std::fmt::Display;
use std::rc::Rc;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, LuaString, MultiValue, Table, Value};
use ophan_game::Level;
use ophan_game::bridge::{Bridge, Halt, HandlerId};
use ophan_game::scheduler::{Callback, Wait};

use crate::chunks::{Chunks, find_module};
use crate::convert::{to_data, to_results};
use crate::failure::{NO_PLACE, OUT_OF_MEMORY, message_of, raise};
use crate::search::{search, search_text};

/// Of a list or a string, for a function that only moves or reads them.
const ELEMENTS_PER_FUEL: f64 = 4.0;
/// An error of the host's has had its stack collected.
const HOST_ERROR_FUEL: usize = 100;
const CATCH_FUEL: usize = 4;
const REQUIRE_FUEL: usize = 40;

/// The tables of the Script API, and its enums.
pub fn api_tables(lua: &Lua, bridge: &Rc<Bridge>) -> mlua::Result<Table> {
    let globals = lua.create_table()?;
    for function in bridge.api().functions() {
        let (path, name) = function.table_and_name();
        let table = path.split_terminator('.').try_fold(globals.clone(), |outer, name| -> mlua::Result<Table> {
            let inner = outer.get::<Option<Table>>(name)?.map_or_else(|| lua.create_table(), Ok)?;
            outer.set(name, &inner).map(|()| inner)
        })?;
        if !function.is_adapters() {
            let (bridge, function) = (bridge.clone(), function.clone());
            let call = move |lua: &Lua, values: MultiValue| {
                let arguments = values.iter().map(|value| to_data(lua, bridge.budget(), value, 0));
                let result = bridge.call(&function, &arguments.collect::<mlua::Result<Vec<_>>>()?);
                to_results(lua, &result.map_err(|exception| raise(lua, exception))?)
            };
            table.set(name, lua.create_function(call)?)?;
        }
    }
    for (name, enumeration) in bridge.api().enumerations() {
        globals.set(name, lua.create_table_from(enumeration.values().iter().cloned())?)?;
    }
    Ok(globals)
}

/// What the prelude calls `host`.
pub fn host_table(lua: &Lua, bridge: &Rc<Bridge>, chunks: Rc<Chunks>) -> mlua::Result<Table> {
    let host = Host { lua, bridge, table: lua.create_table()? };
    host.table.set("callback_names", Vec::from_iter(Callback::ALL.iter().map(|callback| callback.names())))?;

    host.add("fail", |_, message: LuaString| Err::<(), _>(message.to_string_lossy()))?;
    host.add("charge", |bridge, elements: f64| bridge.budget().spend((elements / ELEMENTS_PER_FUEL) as usize))?;
    host.tell("is_halted", |bridge| bridge.budget().halted().is_some())?;
    host.add_raw("caught", caught)?;
    host.add_raw("search", |lua, bridge, arguments| search(lua, bridge.budget(), arguments))?;
    host.add_raw("search_text", |lua, bridge, arguments| search_text(lua, bridge.budget(), arguments))?;

    host.add("print", |bridge, text: LuaString| bridge.say(Level::Info, &text.to_string_lossy()))?;
    host.add("warn", |bridge, text: LuaString| bridge.say(Level::Warning, &text.to_string_lossy()))?;
    host.tell("random_bits", |bridge| bridge.random_bits().cast_signed())?;

    host.add("subscribe", |bridge, (event, is_for_once): (String, bool)| bridge.subscribe(&event, is_for_once))?;
    host.add("own_handlers", |bridge, ()| bridge.own_handlers())?;
    host.add("unsubscribe", |bridge, (event, ids): (String, Vec<HandlerId>)| bridge.unsubscribe(&event, &ids))?;
    host.tell("may_wait", Bridge::may_wait)?;
    host.add("wait_seconds", |bridge, (seconds, is_first)| bridge.wait(Wait::Seconds(seconds), is_first))?;
    host.add("wait_frames", |bridge, (frames, is_first): (i64, _)| {
        bridge.wait(Wait::Frames(frames.max(1) as u64), is_first)
    })?;

    host.add_raw("find_module", move |lua, bridge, (name, caller): (String, String)| {
        bridge.budget().spend(REQUIRE_FUEL + name.len()).map_err(|halt| raise(lua, halt))?;
        let program = bridge.program().map_err(|exception| raise(lua, exception))?;
        let from = caller.strip_prefix('@').unwrap_or(program.path());
        let path = find_module(&program, from, &name).map_err(|message| raise(lua, message))?;
        Ok((chunks.get(lua, &program, &path)?, path))
    })?;
    Ok(host.table)
}

/// An error as a script should see it. Running out of fuel or of memory is raised again.
fn caught(lua: &Lua, bridge: &Rc<Bridge>, problem: Value) -> mlua::Result<Value> {
    let (problem, fuel) = match problem {
        Value::Error(error) => (Value::String(lua.create_string(message_of(&error))?), HOST_ERROR_FUEL),
        Value::String(text) => match NO_PLACE.iter().find(|prefix| text.as_bytes().starts_with(prefix.as_bytes())) {
            Some(prefix) => (Value::String(lua.create_string(&text.as_bytes()[prefix.len()..])?), CATCH_FUEL),
            None => (Value::String(text), CATCH_FUEL),
        },
        other => (other, CATCH_FUEL),
    };
    if problem.as_string().is_some_and(|text| *text == OUT_OF_MEMORY) {
        bridge.budget().halt(Halt::Memory);
    }
    bridge.budget().spend(fuel).map(|()| problem).map_err(|halt| raise(lua, halt))
}

struct Host<'a> {
    lua: &'a Lua,
    bridge: &'a Rc<Bridge>,
    table: Table,
}

impl Host<'_> {
    fn add_raw<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &Rc<Bridge>, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let bridge = self.bridge.clone();
        self.table.set(name, self.lua.create_function(move |lua, arguments| function(lua, &bridge, arguments))?)
    }

    /// Adds a function whose error is raised at the script's line.
    fn add<A: FromLuaMulti, R: IntoLuaMulti, E: Display>(
        &self,
        name: &str,
        function: impl Fn(&Rc<Bridge>, A) -> Result<R, E> + 'static,
    ) -> mlua::Result<()> {
        self.add_raw(name, move |lua, bridge, arguments| function(bridge, arguments).map_err(|error| raise(lua, error)))
    }

    fn tell<R: IntoLuaMulti + 'static>(&self, name: &str, answer: fn(&Bridge) -> R) -> mlua::Result<()> {
        self.add(name, move |bridge, ()| Ok::<_, Infallible>(answer(bridge)))
    }
}
