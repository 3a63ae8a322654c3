//! Passes between physics and the scheduler who listens for contacts, and the contacts that they are to hear of.

use std::collections::BTreeSet;

use super::Game;
use crate::physics::{Contact, Interest, Phase};
use crate::scheduler::Callback;
use crate::world::Id;

impl Game {
    pub(super) fn step_physics(&mut self) {
        let mut roster = self.state.host.0.roster.borrow_mut();
        for entity in roster.take_changed_listeners() {
            let records = || roster.of_entity(entity).iter().map(|&id| &roster[id]);
            let interest = if records().any(|record| record.defines(Callback::OnCollisionStay)) {
                Interest::All
            } else if records().any(|record| record.hears_collisions()) {
                Interest::EnterAndExit
            } else {
                Interest::None
            };
            self.state.listen_for_contacts(entity, interest);
        }
        drop(roster);
        self.state.step_physics(self.state.host.clock().fixed_delta_time() as f32);
    }

    /// Calls the collision callbacks of this frame's steps.
    pub(super) fn deliver_contacts(&mut self) {
        self.deliver(&self.state.take_contacts());
    }

    /// Gives an exit to what touches entities that are about to be destroyed.
    pub(super) fn end_contacts(&mut self, doomed: &BTreeSet<Id>) {
        self.deliver(&self.state.end_contacts(doomed));
    }

    fn deliver(&mut self, contacts: &[Contact]) {
        let callback = |phase| match phase {
            Phase::Enter => Callback::OnCollisionEnter,
            Phase::Stay => Callback::OnCollisionStay,
            Phase::Exit => Callback::OnCollisionExit,
        };
        for step in contacts.chunk_by(|a, b| a.step == b.step) {
            self.scheduler.collide(step.iter().map(|contact| (callback(contact.phase), contact.a, contact.b)));
        }
    }
}
