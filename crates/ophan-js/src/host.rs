//! The Rust functions of a JavaScript context: the Script API, and those that only the prelude sees.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use ophan_game::Level;
use ophan_game::bridge::{self, Bridge, Change, HandlerId};
use ophan_game::scheduler::{Callback, Wait};
use rquickjs::function::{IntoJsFunc, Rest};
use rquickjs::{Ctx, Exception, Function, Object, Result, Value};

use crate::convert::{throw, to_data, to_value};
use crate::modules;

/// Of an array, for a method that only moves or reads them.
const ELEMENTS_PER_FUEL: f64 = 8.0;
const STACK_BYTES_PER_FUEL: usize = 8;
const IMPORT_FUEL: usize = 40;

/// What the running callback has asked for, each with the stack that asked.
pub type Changes = Rc<RefCell<Vec<(Change, String)>>>;

/// The objects of the Script API, and its enums.
pub fn api_objects<'js>(ctx: &Ctx<'js>, bridge: &Rc<Bridge>, changes: &Changes) -> Result<Object<'js>> {
    let globals = Object::new(ctx.clone())?;
    for function in bridge.api().functions() {
        let (path, name) = function.table_and_name();
        let object = path.split_terminator('.').try_fold(globals.clone(), |outer, name| -> Result<Object> {
            let inner = outer.get::<_, Option<Object>>(name)?.map_or_else(|| Object::new(ctx.clone()), Ok)?;
            outer.set(name, inner.clone()).map(|()| inner)
        })?;
        if !function.is_adapters() {
            let (bridge, changes, function) = (bridge.clone(), changes.clone(), function.clone());
            add(&object, name, move |ctx: Ctx<'js>, Rest(values)| call(&ctx, &bridge, &changes, &function, &values))?;
        }
    }
    for (name, enumeration) in bridge.api().enumerations() {
        globals.set(name, BTreeMap::from_iter(enumeration.values().iter().cloned()))?;
    }
    Ok(globals)
}

fn call<'js>(
    ctx: &Ctx<'js>,
    bridge: &Bridge,
    changes: &Changes,
    function: &bridge::Function,
    values: &[Value<'js>],
) -> Result<Value<'js>> {
    let arguments = values.iter().map(|value| to_data(bridge.budget(), value, 0)).collect::<Result<Vec<_>>>()?;
    let defer = |change: Change| {
        let origin = change.can_fail().then(|| Exception::from_message(ctx.clone(), "").ok()?.stack());
        let origin = origin.flatten().unwrap_or_default();
        // A halt stays, and the next call or tick raises it.
        _ = bridge.budget().spend(origin.len() / STACK_BYTES_PER_FUEL);
        changes.borrow_mut().push((change, origin));
    };
    to_value(ctx, &or_throw(ctx, bridge.call_or_defer(function, &arguments, &defer))?)
}

/// What the prelude calls `host`.
pub fn host_object<'js>(ctx: &Ctx<'js>, bridge: &Rc<Bridge>) -> Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    macro_rules! add {
        ($name:expr, $closure:expr, $bridge:ident) => {{
            let $bridge = $bridge.clone();
            add(&host, $name, $closure)?;
        }};
    }
    host.set("callbackNames", Vec::from_iter(Callback::ALL.iter().map(|callback| callback.names().to_vec())))?;

    add!(
        "charge",
        move |ctx: Ctx, count: f64| or_throw(&ctx, bridge.budget().spend((count / ELEMENTS_PER_FUEL) as usize)),
        bridge
    );
    add!("watchClock", move |ctx: Ctx| or_throw(&ctx, bridge.budget().tick(0)), bridge);
    add!("random", move || (bridge.random_bits() >> 11) as f64 / (1_u64 << 53) as f64, bridge);
    add!("gameTime", move || bridge.game_time(), bridge);
    for (name, level) in [("print", Level::Info), ("warn", Level::Warning), ("error", Level::Error)] {
        add!(name, move |ctx: Ctx, text: String| or_throw(&ctx, bridge.say(level, &text)), bridge);
    }

    add!(
        "subscribe",
        move |ctx: Ctx, event: String, once: bool| or_throw(&ctx, bridge.subscribe(&event, once)),
        bridge
    );
    add!("ownHandlers", move |ctx: Ctx| or_throw(&ctx, bridge.own_handlers()), bridge);
    add!(
        "unsubscribe",
        move |ctx: Ctx, event: String, ids: Vec<HandlerId>| or_throw(&ctx, bridge.unsubscribe(&event, &ids)),
        bridge
    );
    let frames: fn(f64) -> Wait = |count| Wait::Frames((count as u64).max(1));
    for (name, wait) in [("waitFrames", frames), ("waitSeconds", Wait::Seconds)] {
        add!(
            name,
            move |ctx: Ctx, amount: f64, is_first: bool| {
                or_throw(&ctx, bridge.wait(wait(amount), is_first)).map(|(id, number)| vec![id.into(), number])
            },
            bridge
        );
    }

    add!("locate", move |ctx: Ctx, from: String, specifier: String| locate(&ctx, &bridge, &from, &specifier), bridge);
    add!("compile", move |ctx: Ctx<'js>, path: String| compile(&ctx, &bridge, &path), bridge);
    let versions = Versions::default();
    add!(
        "version",
        move |ctx: Ctx, path: String| source(&ctx, &bridge, &path).map(|text| versions.of(path, text)),
        bridge
    );
    Ok(host)
}

/// The latest text of each file, and how often that has changed.
#[derive(Default)]
struct Versions(RefCell<BTreeMap<String, (Rc<str>, u32)>>);

impl Versions {
    fn of(&self, path: String, text: Rc<str>) -> u32 {
        let mut all = self.0.borrow_mut();
        let (known, version) = all.entry(path).or_insert_with(|| (text.clone(), 0));
        *version += u32::from(*known != text);
        *known = text;
        *version
    }
}

fn source(ctx: &Ctx, bridge: &Bridge, path: &str) -> Result<Rc<str>> {
    or_throw(ctx, or_throw(ctx, bridge.program())?.source(path))
}

fn locate(ctx: &Ctx, bridge: &Bridge, from: &str, specifier: &str) -> Result<String> {
    or_throw(ctx, bridge.budget().spend(IMPORT_FUEL + specifier.len()))?;
    or_throw(ctx, modules::locate(&*or_throw(ctx, bridge.program())?, from, specifier))
}

fn compile<'js>(ctx: &Ctx<'js>, bridge: &Bridge, path: &str) -> Result<Function<'js>> {
    let source = source(ctx, bridge, path)?;
    or_throw(ctx, bridge.budget().spend(25 * IMPORT_FUEL + source.len() / 8))?;
    modules::compile(ctx, path, &or_throw(ctx, modules::parse(path, &source))?)
}

fn add<'js, P>(object: &Object<'js>, name: &str, function: impl IntoJsFunc<'js, P> + 'js) -> Result<()> {
    object.set(name, Function::new(object.ctx().clone(), function)?.with_name(name)?)
}

fn or_throw<T>(ctx: &Ctx, outcome: std::result::Result<T, impl Display>) -> Result<T> {
    outcome.map_err(|error| throw(ctx, error))
}
