//! One owner's Lua state, and the calls into its prelude.

use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, ObjectLike, Table, Thread, Value};
use ophan_game::LoadError;
use ophan_game::bridge::{Bridge, Data, Fault, Halt, HandlerId, Interpreter, Made, Program};
use ophan_game::scheduler::Callback;

use crate::chunks::{self, Chunks};
use crate::convert::to_values;
use crate::failure::{OUT_OF_MEMORY, message_of, split_place, with_whole_path};
use crate::guard::GuardedLua;
use crate::host::{api_tables, host_table};

/// Each is called with `host` and `shared`, and the last returns the entry points.
const PRELUDE: [&str; 9] = [
    include_str!("prelude/start.lua"),
    include_str!("prelude/errors.lua"),
    include_str!("prelude/order.lua"),
    include_str!("prelude/strings.lua"),
    include_str!("prelude/tables.lua"),
    include_str!("prelude/globals.lua"),
    include_str!("prelude/inline.lua"),
    include_str!("prelude/reload.lua"),
    include_str!("prelude/instances.lua"),
];

pub struct Machine {
    entry: Table,
    /// `entry.call`, which is too common to look up.
    call: Function,
    chunks: Rc<Chunks>,
    bridge: Rc<Bridge>,
    state: GuardedLua,
}

impl Interpreter for Machine {
    const EXTENSIONS: &[&str] = &["lua"];

    type Object = Table;

    fn check(program: &Program) -> Result<(), LoadError> {
        chunks::check(program)
    }

    fn new(bridge: &Rc<Bridge>) -> Result<Self, Fault> {
        Self::start(bridge).map_err(own_fault)
    }

    fn instantiate(&self, program: &Program) -> Result<Made<Table>, Fault> {
        let chunk = self.chunks.get(&self.state.lua, program, program.path()).map_err(own_fault)?;
        let object: Table = self.entry.call_function("new", program.path()).map_err(own_fault)?;
        let found = self.run(&object, &self.entry.get("initialise").map_err(own_fault)?, chunk)?;
        let read = || -> mlua::Result<(Vec<bool>, Vec<mlua::LuaString>)> {
            let found: Table = self.state.lua.unpack(found)?;
            Ok((found.get(1)?, found.get(2)?))
        };
        let (defined, names) = read().map_err(own_fault)?;
        let callbacks = Callback::ALL.iter().copied().filter(|&callback| defined[callback as usize]).collect();
        Ok(Made { object, callbacks, function_names: names.iter().map(|name| name.to_string_lossy()).collect() })
    }

    fn call(&self, object: &Table, callback: Callback, arguments: &[Data]) -> Result<(), Fault> {
        let index = callback as usize + 1;
        match *arguments {
            [Data::Number(seconds)] => self.run(object, &self.call, (index, seconds)),
            _ => self.run(object, &self.call, (index, to_values(&self.state.lua, arguments).map_err(own_fault)?)),
        }
        .map(drop)
    }

    fn handle(&self, object: &Table, handler: HandlerId, arguments: &[Data]) -> Result<(), Fault> {
        let arguments = to_values(&self.state.lua, arguments).map_err(own_fault)?;
        self.run(object, &self.entry.get("handle").map_err(own_fault)?, (handler, arguments)).map(drop)
    }

    fn forget(&self, handlers: &[HandlerId]) {
        // It can fail only inside a callback that is halted, and then they are merely kept for longer.
        _ = self.entry.call_function::<()>("forget", handlers);
    }

    fn inherit(&self, object: &Table, old: &Table) -> Result<(), Fault> {
        self.entry.call_function("inherit", (object, old)).map_err(own_fault)
    }

    fn collect_garbage(&self) {
        // There are no finalisers that could fail.
        _ = self.state.lua.gc_collect();
    }
}

impl Machine {
    fn start(bridge: &Rc<Bridge>) -> mlua::Result<Self> {
        let (state, chunks) = (GuardedLua::new(bridge.budget().clone())?, Rc::<Chunks>::default());
        let lua = &state.lua;
        let (host, shared) = (host_table(lua, bridge, chunks.clone())?, api_tables(lua, bridge)?);
        let mut last = Value::Nil;
        for source in PRELUDE {
            // Without lines, the prelude is passed over wherever an error's place is looked for.
            let stripped = lua.load(source).set_name("=prelude").into_function()?.dump(true);
            last = lua.load(stripped).set_mode(ChunkMode::Binary).call((&host, &shared))?;
        }
        let entry: Table = lua.unpack(last)?;
        Ok(Self { call: entry.get("call")?, entry, chunks, bridge: bridge.clone(), state })
    }

    /// Calls an entry point that runs a script's code.
    fn run(&self, object: &Table, entry: &Function, arguments: impl IntoLuaMulti) -> Result<Value, Fault> {
        let call = || entry.call::<(Option<Thread>, Value)>((object, arguments));
        match self.bridge.budget().enforce(call) {
            (Ok((None, result)), None) => Ok(result),
            (Ok((Some(thread), problem)), halt) => Err(self.fault(object, thread, problem, halt)),
            (Ok((None, _)), halt) => Err(Fault::new("").or_halt(halt)),
            (Err(error), halt) => Err(own_fault(error).or_halt(halt)),
        }
    }

    #[cold]
    fn fault(&self, object: &Table, thread: Thread, problem: Value, halt: Option<Halt>) -> Fault {
        let message = if halt.is_some() { String::new() } else { self.describe(object, problem) };
        let frames: Vec<Table> = self.entry.call_function("frames", (thread, Fault::MAX_FRAMES)).unwrap_or_default();
        let read = |frame: &Table| {
            let source = frame.get::<mlua::LuaString>(2).ok()?.to_string_lossy();
            Some((frame.get::<String>(1).ok(), source.strip_prefix('@')?.to_owned(), frame.get::<u32>(3).ok()?))
        };
        let frames: Vec<_> = frames.iter().filter_map(read).collect();
        let (place, text) = split_place(&message);
        let mut fault = Fault::new(text);
        if let Some(place) = place {
            fault = fault.at(frames.iter().fold(place.into(), |place, (_, path, _)| with_whole_path(&place, path)));
        }
        let stack = frames.into_iter().map(|(name, path, line)| (name, format!("{path}:{line}")));
        fault.with_stack(stack).or_halt(halt.or((message == OUT_OF_MEMORY).then_some(Halt::Memory)))
    }

    /// An error can be any value, whose `__tostring` is more of the script's code.
    fn describe(&self, object: &Table, problem: Value) -> String {
        let kind = problem.type_name();
        let described = match problem {
            Value::Error(error) => return message_of(&error),
            Value::String(_) => Ok((None, problem)),
            _ => self.bridge.budget().enforce(|| self.entry.call_function("describe", (object, problem))).0,
        };
        match described {
            Ok((None::<Thread>, Value::String(text))) => text.to_string_lossy(),
            _ => format!("an error that is a {kind}"),
        }
    }
}

/// An error outside any script's code.
fn own_fault(error: mlua::Error) -> Fault {
    let message = message_of(&error);
    Fault::new(&message).or_halt((message == OUT_OF_MEMORY).then_some(Halt::Memory))
}
