//! The functions that work an entity's graph, and the names that scripts of the Comet engine know them and others by.

use ophan::erased::AnyIn;
use ophan::{Binder, Call, Engine, Exception, Source, Vector3, plain_type};
use ophan_graph::ScriptHandle;

use super::{HEAVY_CALL_FUEL, console};
use crate::angelscript::{PublicValue, read_value};
use crate::graph::Updaters;
use crate::scheduler::Host;
use crate::world::Id;
use crate::{Value, ValueKind, Vector2};

const BEHAVIOUR: &str = "namespace CometEngine {
    shared abstract class CometBehaviour { uint entity { get const { return GetEntity(); } } }
}";

#[derive(Clone, Copy)]
struct GraphUpdater {
    entity: Id,
}

plain_type!(GraphUpdater { entity: u32 });

pub(crate) fn install(engine: &Engine, host: &Host) -> ophan::Result<()> {
    let updaters = &Updaters(host.clone());
    engine.bind(|b| {
        b.group("entity", |b| {
            b.namespace("Graph", |b| bind_functions(b, updaters));
            b.namespace("Graphs", |b| bind_components(b, host));
            b.namespace("CometEngine", |b| bind_updater(b, updaters));
        });
        b.namespace("CometEngine", |b| {
            b.namespace("Debug", |b| console::bind_logs(b, host));
            b.namespace("Time", |b| bind_time(b, host));
        });
    })?;
    engine.declare(Source::text("<comet>", BEHAVIOUR)).map(drop)
}

fn bind_time(b: &mut Binder, host: &Host) {
    b.function("GetGameTime", with!(host, move || host.clock().time() as f32)).doc("The global `GetGameTime`.");
    b.function("GetDeltaTime", with!(host, move || host.clock().delta_time() as f32)).doc("The global `GetDeltaTime`.");
}

fn bind_functions(b: &mut Binder, updaters: &Updaters) {
    b.function("Start", with!(updaters, move |entity: Id| updaters.start(entity)))
        .params(["entity"])
        .doc("Has the entity's graph begin at its entry when its turn next comes, even if it is running.");
    b.function("Stop", with!(updaters, move |entity: Id| updaters.stop(entity)))
        .params(["entity"])
        .doc("Abandons the run of the entity's graph, without its end action.");
    b.function("IsRunning", with!(updaters, move |entity: Id| updaters.is_running(entity)))
        .params(["entity"])
        .doc("Whether the entity has a graph that was started, and has neither ended nor been stopped.");
    let set = with!(updaters, move |entity: Id, name: &str, value: AnyIn| {
        updaters.set_input(entity, name, &read_value(value.0)?)
    });
    b.function("SetInput", set).params(["entity", "name", "value"]).doc("Sets an input of the entity's graph.");
    b.function(
        "GetOutput",
        with!(updaters, move |entity: Id, name: &str| updaters.output(entity, name).map(PublicValue)),
    )
    .params(["entity", "name"])
    .doc("An output of the entity's graph, which keeps its value after a run.");
}

fn bind_components(b: &mut Binder, host: &Host) {
    let find = with!(host, move |call: &Call, entity: Id, name: &str| {
        for instance in host.instances(entity).into_iter().filter_map(|id| host.instance(id)) {
            call.spend(4 * HEAVY_CALL_FUEL)?;
            let Some(object) = instance.object() else { continue };
            let is_named = |class: ophan::Class| class.name() == name || class.supertypes().iter().any(|it| it == name);
            if name.is_empty() || is_named(object.class()?) {
                return Ok(ScriptHandle::new(object)?);
            }
        }
        Ok::<_, Exception>(ScriptHandle::default())
    });
    b.function("GetComponent", find).params(["entity", "className"]).doc("What the node `Entity/GetComponent` gives.");
}

fn bind_updater(b: &mut Binder, updaters: &Updaters) {
    type This = GraphUpdater;
    b.namespace("GraphUpdater", |b| {
        b.function("Get", |entity: Id| This { entity }).params(["entity"]).doc("The updater of the entity's graph.");
    });
    let mut t = b.plain::<This>("GraphUpdater");
    t.doc("Works the first graph of an entity that has an entry.");
    t.getter("exists", with!(updaters, move |this: This| updaters.exists(this.entity)))
        .doc("Whether there is a graph.");
    t.getter("isRunning", with!(updaters, move |this: This| updaters.is_running(this.entity)))
        .doc("As `Graph::IsRunning`.");
    t.method("Start", with!(updaters, move |this: This| updaters.start(this.entity))).doc("As `Graph::Start`.");
    t.method("Stop", with!(updaters, move |this: This| updaters.stop(this.entity))).doc("As `Graph::Stop`.");

    macro_rules! typed {
        ($($name:literal: $ty:ty = $kind:ident, |$given:ident| $value:expr, |$held:ident| $result:expr;)*) => {$(
            let set = with!(updaters, move |this: This, name: &str, $given: $ty| updaters.set_input(this.entity, name, &$value));
            t.method(concat!("SetInput", $name), set).params(["name", "value"]).doc("Sets an input.");
            let get = with!(updaters, move |this: This, name: &str| {
                let value = updaters.output(this.entity, name)?;
                let result: Option<$ty> = match value.to_kind(ValueKind::$kind) { Some(Value::$kind($held)) => $result, _ => None };
                result.ok_or_else(|| Exception::new(format!("The output `{name}` is {value}, which `GetOutput{}` cannot give", $name)))
            });
            t.method(concat!("GetOutput", $name), get).params(["name"]).doc("Reads an output.");
        )*};
    }
    typed! {
        "Bool": bool = Boolean, |it| Value::Boolean(it), |it| Some(it);
        "Int": i32 = Integer, |it| Value::Integer(it.into()), |it| it.try_into().ok();
        "Int64": i64 = Integer, |it| Value::Integer(it), |it| Some(it);
        "Float": f32 = Number, |it| Value::Number(it.into()), |it| Some(it as f32);
        "String": String = String, |it| Value::String(it.into()), |it| Some(it.to_string());
        "Vector2": Vector2 = Vec2, |it| Value::Vec2(it.into()), |it| Some(it.into());
        "Vector3": Vector3 = Vec3, |it| Value::Vec3(it.into()), |it| Some(it.into());
        "Entity": Id = Entity, |it| Value::entity(it), |it| Some(it.unwrap_or_default());
    }
}
