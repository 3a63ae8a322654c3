//! The instances that exist, and the order in which they run.

use std::cmp::Ordering;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use ophan::erased::Charge;
use ophan::internal::IdTable;
use smallvec::{SmallVec, smallvec};

use super::loading::Loaded;
use super::{Callback, Instance, Owner, Script};
use crate::world::Id;

/// Names an instance for as long as it exists, and nothing afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId {
    /// Counts attachments.
    serial: NonZeroU32,
    slot: u32,
}

impl InstanceId {
    /// A small number that no other instance has while this one exists.
    pub(super) fn slot(self) -> usize {
        self.slot as usize
    }
}

/// What a script is attached to. Scopes run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Global,
    Scene,
    Component,
}

/// An instance that is still to be made.
#[derive(Clone)]
pub(crate) struct Blueprint {
    pub scope: Scope,
    pub entity: Id,
    /// Its properties fit. Those that are fields have their first values here, and the others their current ones.
    /// Clones share it until one of them changes it.
    pub script: Rc<Script>,
    pub loaded: Rc<Loaded>,
    /// Whose limits and permissions it runs under.
    pub owner: Rc<Owner>,
    /// Those of the other mods that took part in the call which attached it.
    pub denials: Option<Rc<ophan::internal::Denials>>,
}

impl Blueprint {
    pub fn compare(&self, other: &Self) -> Ordering {
        fn rank(it: &Blueprint) -> impl Ord {
            let owner = if it.scope == Scope::Global { it.owner.rank() } else { 0 };
            (it.scope, owner, it.script.order, it.entity, &*it.loaded.asset_id)
        }
        rank(self).cmp(&rank(other))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Life {
    pub is_switched_off: bool,
    pub is_entity_disabled: bool,
    /// It has had `OnEnable`, and no `OnDisable` since.
    pub is_awake: bool,
    pub has_woken: bool,
    pub has_started: bool,
    pub has_failed: bool,
    pub has_listened: bool,
}

impl Life {
    pub fn should_run(self) -> bool {
        !(self.is_switched_off || self.is_entity_disabled || self.has_failed)
    }
}

pub(crate) struct Record {
    pub blueprint: Blueprint,
    /// None while it is being made, and if that failed.
    pub instance: Option<Rc<dyn Instance>>,
    pub life: Life,
    /// A bit for each callback that it defines.
    defined: u16,
    _charge: Option<Charge>,
}

impl Record {
    pub fn defines(&self, callback: Callback) -> bool {
        self.defined & 1 << callback as u16 != 0
    }

    pub fn hears_collisions(&self) -> bool {
        Callback::ALL.iter().any(|&callback| callback.takes_entity() && self.defines(callback))
    }
}

/// What a frame's loop needs to know of a slot, apart from its record so that the loop reads little memory.
#[derive(Clone, Copy, Default)]
struct Status {
    /// That of the instance in the slot.
    serial: Option<NonZeroU32>,
    is_active: bool,
}

#[derive(Default)]
pub(crate) struct Roster {
    records: Vec<Option<Record>>,
    statuses: Vec<Status>,
    vacant: Vec<u32>,
    by_entity: IdTable<SmallVec<[InstanceId; 2]>>,
    attachments: u32,
    /// Kept only once it has been asked for, which an engine with its own physics never does.
    changed_listeners: Option<Vec<Id>>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    pub fn add(&mut self, blueprint: Blueprint, charge: Option<Charge>) -> InstanceId {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.records.push(None);
            self.statuses.push(Status::default());
            self.records.len() as u32 - 1
        });
        let id = InstanceId { serial: NonZeroU32::MIN.saturating_add(self.attachments), slot };
        self.attachments = (self.attachments + 1) % u32::MAX;
        match self.by_entity.get_mut(blueprint.entity) {
            Some(siblings) => siblings.push(id),
            None => self.by_entity.insert(blueprint.entity, smallvec![id]),
        }
        self.records[slot as usize] =
            Some(Record { blueprint, instance: None, life: Life::default(), defined: 0, _charge: charge });
        self.statuses[slot as usize] = Status { serial: Some(id.serial), is_active: false };
        id
    }

    /// Gives back the instance that it had, for the caller to drop once nothing is borrowed.
    pub fn set_instance(&mut self, id: InstanceId, instance: Option<Rc<dyn Instance>>) -> Option<Rc<dyn Instance>> {
        let defined = Callback::ALL.iter().filter(|&&it| instance.as_ref().is_some_and(|new| new.defines(it)));
        self.note_if_listener(id);
        self[id].defined = defined.map(|&callback| 1 << callback as u16).sum();
        self.note_if_listener(id);
        std::mem::replace(&mut self[id].instance, instance)
    }

    /// The entities that may have gained or lost a collision callback since the last call.
    pub fn take_changed_listeners(&mut self) -> Vec<Id> {
        let changed = self.changed_listeners.replace(Vec::new());
        let listeners = self.all().filter(|(_, record)| record.hears_collisions());
        changed.unwrap_or_else(|| listeners.map(|(_, record)| record.blueprint.entity).collect())
    }

    fn note_if_listener(&mut self, id: InstanceId) {
        let listener = Some(&self[id]).filter(|record| record.hears_collisions()).map(|record| record.blueprint.entity);
        self.changed_listeners.iter_mut().for_each(|changed| changed.extend(listener));
    }

    pub fn remove(&mut self, id: InstanceId) -> Option<Record> {
        let entity = self.get(id)?.blueprint.entity;
        self.note_if_listener(id);
        let siblings = self.by_entity.get_mut(entity)?;
        siblings.remove(siblings.iter().rposition(|&sibling| sibling == id)?);
        if siblings.is_empty() {
            self.by_entity.remove(entity);
        }
        self.statuses[id.slot()] = Status::default();
        self.vacant.push(id.slot);
        self.records[id.slot()].take()
    }

    pub fn get(&self, id: InstanceId) -> Option<&Record> {
        if self.contains(id) { self.records[id.slot()].as_ref() } else { None }
    }

    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut Record> {
        if self.contains(id) { self.records[id.slot()].as_mut() } else { None }
    }

    /// Changes the life of an instance, if it exists.
    pub fn update(&mut self, id: InstanceId, change: impl FnOnce(&mut Life)) {
        let Some(Record { life, .. }) = self.get_mut(id) else { return };
        change(life);
        self.statuses[id.slot()].is_active = life.should_run() && life.is_awake && life.has_started;
    }

    #[inline(always)]
    fn status(&self, id: InstanceId) -> Option<&Status> {
        self.statuses.get(id.slot()).filter(|status| status.serial == Some(id.serial))
    }

    #[inline(always)]
    pub fn contains(&self, id: InstanceId) -> bool {
        self.status(id).is_some()
    }

    /// Whether it gets callbacks now.
    #[inline(always)]
    pub fn is_active(&self, id: InstanceId) -> bool {
        self.status(id).is_some_and(|status| status.is_active)
    }

    /// The instances of an entity, as they were attached. Those of 0 are the global and scene scripts.
    pub fn of_entity(&self, entity: Id) -> &[InstanceId] {
        self.by_entity.get(entity).map_or(&[], |ids| ids)
    }

    /// In no particular order.
    pub fn all(&self) -> impl Iterator<Item = (InstanceId, &Record)> {
        let slots = (0..).zip(&self.statuses).zip(&self.records);
        slots.filter_map(|((slot, status), record)| {
            Some((InstanceId { serial: status.serial?, slot }, record.as_ref()?))
        })
    }

    /// Which of two instances that exist runs first.
    pub fn compare(&self, a: InstanceId, b: InstanceId) -> Ordering {
        self[a].blueprint.compare(&self[b].blueprint).then(a.cmp(&b))
    }

    /// Those of `ids` that exist, each once, in the order in which they run.
    pub fn in_order(&self, ids: impl IntoIterator<Item = InstanceId>) -> Vec<InstanceId> {
        let mut ids: Vec<_> = ids.into_iter().filter(|&id| self.get(id).is_some()).collect();
        ids.sort_by(|&a, &b| self.compare(a, b));
        ids.dedup();
        ids
    }
}

impl Index<InstanceId> for Roster {
    type Output = Record;

    fn index(&self, id: InstanceId) -> &Record {
        self.get(id).expect("the instance exists")
    }
}

impl IndexMut<InstanceId> for Roster {
    fn index_mut(&mut self, id: InstanceId) -> &mut Record {
        self.get_mut(id).expect("the instance exists")
    }
}
