//! Moves the instances of a script over to its new version.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reload::{ReloadMode, Reloading, Replacement};
use super::roster::Life;
use super::{Behaviour, Birth, Blueprint, Callback, Instance, InstanceId, Loaded, Signal};
use crate::LoadError;

impl Reloading<'_> {
    /// The instances of these scripts, in the order in which they run.
    pub(crate) fn instances(&self, replacements: &[Replacement]) -> Vec<InstanceId> {
        let roster = self.host.0.roster.borrow();
        let scripts: FxHashSet<_> = replacements.iter().map(|(loaded, _)| Rc::as_ptr(loaded)).collect();
        let own = roster.all().filter(|(_, record)| scripts.contains(&Rc::as_ptr(&record.blueprint.loaded)));
        roster.in_order(own.map(|(id, _)| id))
    }

    /// For a language in which each instance runs the file anew. If that fails for one, all stay as they were.
    pub(super) fn replace_by_new(&self, replacement: &Replacement) -> Result<(), LoadError> {
        let replacements = std::slice::from_ref(replacement);
        if self.mode == ReloadMode::Reset {
            self.end_instances(replacements);
            self.install(replacements, |_, _, _| None);
            return Ok(());
        }
        let mut made = FxHashMap::default();
        for id in self.instances(replacements).into_iter().filter(|&id| self.host.instance(id).is_some()) {
            let Blueprint { entity, script, owner, .. } = self.host.0.roster.borrow()[id].blueprint.clone();
            let create = || replacement.1.create(&Birth { id, entity, script: &script });
            made.insert(id, self.host.run_as(&owner, Some((id, entity)), create)?);
        }
        self.install(replacements, |_, birth, _| made.remove(&birth.id));
        Ok(())
    }

    /// Tells the instances that they are over, and leaves their records without one.
    pub(crate) fn end_instances(&self, replacements: &[Replacement]) {
        let (host, ids) = (self.host, self.instances(replacements));
        for &id in &ids {
            host.put_to_sleep(id);
            if host.0.roster.borrow()[id].life.has_woken {
                host.send(id, &Signal::new(Callback::OnDestroy, 0.0));
            }
        }
        self.forget_instances(ids);
    }

    fn forget_instances(&self, mut ids: Vec<InstanceId>) {
        let host = self.host;
        for &id in &ids {
            let mut roster = host.0.roster.borrow_mut();
            let (old, owner, entity) =
                (roster.set_instance(id, None), roster[id].blueprint.owner.clone(), roster[id].blueprint.entity);
            roster.update(id, |life| *life = Life { is_awake: false, has_woken: false, has_started: false, ..*life });
            drop(roster);
            host.clean_up(&owner, Some((id, entity)), || {
                drop(old);
                host.stop_coroutines(id);
            });
        }
        ids.sort_unstable();
        host.clean_up(&host.0.game, None, || host.end_subscriptions(|id| ids.binary_search(&id).is_ok()));
    }

    /// Makes the new versions the ones that run. An instance that `successor` has none for starts afresh.
    pub(crate) fn install(
        &self,
        replacements: &[Replacement],
        mut successor: impl FnMut(&dyn Behaviour, &Birth, &dyn Instance) -> Option<Rc<dyn Instance>>,
    ) {
        let (host, mut orphans) = (self.host, Vec::new());
        let ids = self.instances(replacements);
        let replace = |(loaded, new): &Replacement| (Rc::as_ptr(loaded), loaded.behaviour.replace(new.clone()));
        let old_versions: FxHashMap<_, _> = replacements.iter().map(replace).collect();
        for id in ids {
            let blueprint = self.refit(id);
            let birth = Birth { id, entity: blueprint.entity, script: &blueprint.script };
            let old = host.instance(id);
            let new = old.as_deref().and_then(|old| successor(&*blueprint.loaded.behaviour(), &birth, old));
            match old.zip(new) {
                Some(both) => {
                    self.renew(id, &blueprint, old_versions[&Rc::as_ptr(&blueprint.loaded)].fields(), both.into())
                }
                None => orphans.push(id),
            }
        }
        if !orphans.is_empty() {
            self.forget_instances(orphans.clone());
        }
        for id in orphans {
            host.0.roster.borrow_mut().update(id, |life| life.has_failed = false);
            host.0.agenda.newcomers.borrow_mut().push(id);
            host.construct(id, None).unwrap_or_else(|failure| host.fail(id, &failure));
        }
    }

    /// Fits an attachment's properties to the new version, and drops those that it cannot take.
    fn refit(&self, id: InstanceId) -> Blueprint {
        let mut blueprint = self.host.0.roster.borrow()[id].blueprint.clone();
        if !blueprint.script.properties.is_empty() {
            let (Loaded { path, .. }, behaviour) = (&*blueprint.loaded, blueprint.loaded.behaviour());
            Rc::make_mut(&mut blueprint.script).properties.retain_mut(|(name, value)| {
                let lose = |reason| self.notice(format!("{path}: an attachment's value was not kept: {reason}"));
                behaviour.fit(name, value).map(|fitting| *value = fitting).map_err(lose).is_ok()
            });
            self.host.0.roster.borrow_mut()[id].blueprint.script = blueprint.script.clone();
        }
        blueprint
    }

    /// `old_fields` are those of the old version. A property that is a field only now gets the attachment's value.
    fn renew(&self, id: InstanceId, blueprint: &Blueprint, old_fields: &[Rc<str>], [old, new]: [Rc<dyn Instance>; 2]) {
        let (host, behaviour) = (self.host, blueprint.loaded.behaviour());
        host.0.roster.borrow_mut().set_instance(id, Some(new.clone()));
        host.revive(id);
        host.run_for(id, move || {
            new.inherit(&*old)?;
            let is_new_field = |name| behaviour.fields().contains(name) && !old_fields.contains(name);
            let mut properties = blueprint.script.properties.iter().filter(|(name, _)| is_new_field(name));
            properties.try_for_each(|(name, value)| new.set_field(name, value))
        });
        self.renewed.borrow_mut().push(id);
    }
}
