//! The checked bodies of all script functions.
//!
//! Most of a new build's are *heirs* of the old build's. Copying those would be an eighth of a reload's frame, in which
//! few of them run. So each is copied when it is first asked for, and the rest before the old build goes.

use std::sync::OnceLock;

use ophan_check::Heir;
use ophan_check::tree::Body;
use ophan_types::FuncId;
use rustc_hash::FxHashMap;

/// With a bound on its depth.
type Entry = (Body, usize);
type LazyEntry = OnceLock<Option<Box<Entry>>>;

#[derive(Default)]
pub(crate) struct Bodies {
    own: FxHashMap<FuncId, Entry>,
    heirs: FxHashMap<FuncId, (Heir, LazyEntry)>,
}

impl Bodies {
    pub fn add(&mut self, bodies: Vec<(FuncId, Body)>, depth: usize) {
        self.own.reserve(bodies.len());
        self.own.extend(bodies.into_iter().map(|(id, body)| {
            let depth = depth.min(body.exprs.len() + body.stmts.len());
            (id, (body, depth))
        }));
    }

    pub fn add_heirs(&mut self, heirs: Vec<(FuncId, Heir)>) {
        self.heirs.extend(heirs.into_iter().map(|(id, heir)| (id, (heir, OnceLock::new()))));
    }

    pub fn get(&self, id: FuncId) -> Option<&Entry> {
        self.own.get(&id).or_else(|| {
            let (heir, copy) = self.heirs.get(&id)?;
            copy.get_or_init(|| self.inherit(heir).map(Box::new)).as_deref()
        })
    }

    pub fn body(&self, id: FuncId) -> Option<&Body> {
        self.get(id).map(|(body, _)| body)
    }

    pub fn contains(&self, id: FuncId) -> bool {
        self.own.contains_key(&id) || self.is_heir(id)
    }

    pub fn is_heir(&self, id: FuncId) -> bool {
        self.heirs.contains_key(&id)
    }

    /// An heir mentions what its predecessor does.
    pub fn any_mentions_suspending(&self) -> bool {
        self.own.values().any(|(body, _)| body.mentions_suspending)
    }

    /// Gives each heir its own body.
    pub fn settle(&mut self) {
        self.own.reserve(self.heirs.len());
        for (id, (heir, copy)) in std::mem::take(&mut self.heirs) {
            let entry = copy.into_inner().flatten().map(|entry| *entry).or_else(|| self.inherit(&heir));
            self.own.extend(entry.map(|entry| (id, entry)));
        }
    }

    /// Takes out those that go.
    pub fn remove(&mut self, goes: impl Fn(FuncId) -> bool) -> Vec<Entry> {
        self.heirs.retain(|&id, _| !goes(id));
        self.settle();
        self.own.extract_if(|&id, _| goes(id)).map(|(_, entry)| entry).collect()
    }

    /// A reload settles all heirs first, so a predecessor is none.
    fn inherit(&self, heir: &Heir) -> Option<Entry> {
        let (body, depth) = self.own.get(&heir.predecessor)?;
        Some((heir.inherit(body)?, *depth))
    }
}
