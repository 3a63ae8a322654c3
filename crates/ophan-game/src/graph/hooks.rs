//! What running graphs ask of the game.

use std::cell::RefCell;
use std::rc::Rc;
use std::str::FromStr;

use ophan::Class;
use ophan_graph::TraceEvent;

use super::Tracer;
use super::behaviour::GraphInstance;
use crate::angelscript::AngelScript;
use crate::names::{UnknownName, choose, did_you_mean};
use crate::state::State;
use crate::world::{Id, NO_ENTITY};

/// What happens when the flow from a graph's entry has ended by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndAction {
    /// Nothing.
    #[default]
    None,
    /// It starts again in the next frame.
    Restart,
    /// The instance is switched off.
    DisableBehaviour,
    /// The instance is destroyed at the end of the frame.
    DestroyBehaviour,
    /// Its entity is switched off.
    DisableEntity,
    /// Its entity is destroyed at the end of the frame.
    DestroyEntity,
}

impl FromStr for EndAction {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let all = [
            ("none", Self::None),
            ("restart", Self::Restart),
            ("disable_behaviour", Self::DisableBehaviour),
            ("destroy_behaviour", Self::DestroyBehaviour),
            ("disable_entity", Self::DisableEntity),
            ("destroy_entity", Self::DestroyEntity),
        ];
        let names = all.map(|(name, _)| name);
        let unknown = || format!("an end action is one of `{}`{}", names.join("`, `"), did_you_mean(name, names));
        choose(name, &all).ok_or_else(unknown).map_err(UnknownName)
    }
}

pub(super) struct Hooks {
    pub state: Rc<State>,
    pub angelscript: Rc<AngelScript>,
    pub tracer: Option<RefCell<Tracer>>,
}

impl Hooks {
    fn running_graph(&self) -> Option<Rc<GraphInstance>> {
        GraphInstance::of(self.state.host.instance(self.state.host.running()?)?)
    }
}

impl ophan_graph::Host for Hooks {
    fn node_class(&self, module: &str, class: &str) -> Option<Class> {
        let host = &self.state.host;
        let (asker, author) = (host.running_owner(), host.owner_of(module));
        let may_use = author.of_mod.is_none() || asker.rests_on(&author);
        self.angelscript.module(module).filter(|_| may_use)?.class(class).ok()
    }

    fn entity(&self) -> Id {
        self.state.host.running_entity()
    }

    fn finish(&self) {
        let (state, host, entity) = (&self.state, &self.state.host, self.entity());
        let Some((id, graph)) = host.running().zip(self.running_graph()) else { return };
        let action = host.0.roster.borrow()[id].blueprint.script.end_action;
        match action {
            EndAction::None => {}
            EndAction::Restart => drop(graph.updater().start()),
            EndAction::DisableBehaviour => host.set_enabled(id, false),
            EndAction::DestroyBehaviour => host.detach(id),
            EndAction::DisableEntity | EndAction::DestroyEntity if entity == NO_ENTITY => {}
            EndAction::DisableEntity => {
                _ = state.world.borrow_mut().set_enabled(entity, false);
                state.tell_scripts_of_toggles();
            }
            EndAction::DestroyEntity => _ = state.doomed.borrow_mut().insert(entity),
        }
    }

    fn trace(&self, event: TraceEvent) {
        if let Some((tracer, instance)) = self.tracer.as_ref().zip(self.running_graph()) {
            let program = instance.graph.program();
            tracer.borrow_mut()(&program.subgraphs.get(&event.graph).unwrap_or(&program.file).path, &event);
        }
    }
}
