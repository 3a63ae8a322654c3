//! An instance's properties: the fields that its script declares, and whatever else its attachment has.

use std::rc::Rc;

use ophan::Exception;

use super::roster::Blueprint;
use super::{Host, InstanceId};
use crate::Value;
use crate::names::did_you_mean;
use crate::world::Id;

impl Host {
    /// The value of an instance's property.
    pub fn property(&self, id: InstanceId, name: &str) -> Result<Value, Exception> {
        self.find_property(id, name).ok_or_else(|| self.unknown_property(&[id], name))
    }

    /// Changes a property that an instance has, to a value of the same type.
    pub fn set_property(&self, id: InstanceId, name: &str, value: &Value) -> Result<(), Exception> {
        let kind = self.property(id, name)?.kind();
        let wrong = || format!("The property `{name}` is {}, not {}", kind.described(), value.kind().described());
        let value = value.to_kind(kind).ok_or_else(|| Exception::new(wrong()))?;
        let mut roster = self.0.roster.borrow_mut();
        let record = &mut roster[id];
        let behaviour = record.blueprint.loaded.behaviour();
        match record.instance.clone().filter(|_| behaviour.fields().iter().any(|field| **field == *name)) {
            Some(instance) => {
                drop(roster);
                let value = behaviour.fit(name, &value).map_err(Exception::new)?;
                instance.set_field(name, &value).map_err(|failure| Exception::new(failure.to_string()))
            }
            None => {
                Rc::make_mut(&mut record.blueprint.script).set(name, value);
                Ok(())
            }
        }
    }

    /// The first instance of an entity that has a property. Those of 0 are the global and scene scripts.
    pub fn holder_of(&self, entity: Id, name: &str) -> Result<InstanceId, Exception> {
        let ids = self.instances(entity);
        let holder = ids.iter().find(|&&id| self.find_property(id, name).is_some());
        holder.copied().ok_or_else(|| self.unknown_property(&ids, name))
    }

    /// The names of an instance's properties.
    pub fn property_names(&self, id: InstanceId) -> Vec<Rc<str>> {
        let roster = self.0.roster.borrow();
        let Some(Blueprint { loaded, script, .. }) = roster.get(id).map(|it| &it.blueprint) else { return Vec::new() };
        let fields = loaded.behaviour().fields().to_vec();
        let others = script.properties.iter().map(|(name, _)| name).filter(|name| !fields.contains(name));
        fields.iter().chain(others).cloned().collect()
    }

    fn find_property(&self, id: InstanceId, name: &str) -> Option<Value> {
        let roster = self.0.roster.borrow();
        let record = roster.get(id)?;
        record.instance.as_ref().and_then(|it| it.field(name)).or_else(|| record.blueprint.script.get(name).cloned())
    }

    #[cold]
    fn unknown_property(&self, ids: &[InstanceId], name: &str) -> Exception {
        let known: Vec<_> = ids.iter().flat_map(|&id| self.property_names(id)).collect();
        Exception::new(format!("There is no property `{name:.60}`{}", did_you_mean(name, known.iter().map(|it| &**it))))
    }
}
