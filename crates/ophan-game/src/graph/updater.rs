//! An entity's `GraphUpdater`: its first graph that has an entry, or else its first graph.

use std::rc::Rc;

use ophan::Exception;
use ophan_graph::Role;

use super::behaviour::GraphInstance;
use crate::Value;
use crate::angelscript::PublicType;
use crate::api::HEAVY_CALL_FUEL;
use crate::names::did_you_mean;
use crate::scheduler::{Host, InstanceId};
use crate::world::Id;

#[derive(Clone)]
pub(crate) struct Updaters(pub Host);

impl Updaters {
    fn find(&self, entity: Id) -> Result<Option<(InstanceId, Rc<GraphInstance>)>, Exception> {
        let (host, ids) = (&self.0, self.0.instances(entity));
        host.meter().spend(HEAVY_CALL_FUEL + ids.len())?;
        let graphs = ids.into_iter().filter_map(|id| Some((id, GraphInstance::of(host.instance(id)?)?)));
        Ok(graphs.min_by_key(|(_, instance)| !instance.graph.program().compiled.has_entry()))
    }

    fn get(&self, entity: Id) -> Result<(InstanceId, Rc<GraphInstance>), Exception> {
        self.find(entity)?.ok_or_else(|| Exception::new(format!("Entity {entity} has no graph")))
    }

    pub fn exists(&self, entity: Id) -> Result<bool, Exception> {
        Ok(self.find(entity)?.is_some())
    }

    pub fn start(&self, entity: Id) -> Result<(), Exception> {
        let (_, instance) = self.get(entity)?;
        let program = instance.graph.program();
        if !program.compiled.has_entry() {
            return Err(Exception::new(format!("The graph `{}` has no `Event/Entry` to start at", program.name)));
        }
        Ok(instance.updater().start()?)
    }

    pub fn stop(&self, entity: Id) -> Result<(), Exception> {
        Ok(self.get(entity)?.1.updater().stop()?)
    }

    /// A graph that has failed, or that its end action has destroyed, is not running.
    pub fn is_running(&self, entity: Id) -> Result<bool, Exception> {
        let Some((id, instance)) = self.find(entity)? else { return Ok(false) };
        Ok(!self.0.0.roster.borrow()[id].life.has_failed && instance.updater().is_running()?)
    }

    pub fn set_input(&self, entity: Id, name: &str, value: &Value) -> Result<(), Exception> {
        let (_, instance) = self.get(entity)?;
        let (field, ty) = variable(&instance, name, Role::Input, "input")?;
        let value = ty.fit(value).map_err(|what| Exception::new(format!("The input `{name}` must be {what}")))?;
        Ok(ty.write_field(&instance.script.object, field, &value)?)
    }

    pub fn output(&self, entity: Id, name: &str) -> Result<Value, Exception> {
        let (_, instance) = self.get(entity)?;
        let (field, ty) = variable(&instance, name, Role::Output, "output")?;
        Ok(ty.read_field(&instance.script.object, field)?)
    }
}

fn variable<'a>(
    instance: &'a GraphInstance,
    name: &str,
    role: Role,
    what: &str,
) -> Result<(&'a str, PublicType), Exception> {
    let slots = || instance.graph.variables().iter().filter(|slot| slot.role == role);
    let slot = slots().find(|slot| *slot.name == *name).ok_or_else(|| {
        let (graph, hint) = (&instance.graph.program().name, did_you_mean(name, slots().map(|slot| &*slot.name)));
        Exception::new(format!("The graph `{graph}` has no {what} `{name:.60}`{hint}"))
    })?;
    let ty = slot.ty.ok_or_else(|| Exception::new(format!("The {what} `{name}` does not hold a public value")))?;
    Ok((&slot.field, ty))
}
