//! The phases of a frame, in their order.

use std::time::{Duration, Instant};

use super::{Game, Phase};
use crate::project::Placement;
use crate::scheduler::Scope;
use crate::{Entry, Level, LoadError};

/// How many times in one frame the scripts that are told of their end may destroy more. The rest waits for the next.
const MAX_ROUNDS_OF_DESTRUCTION: usize = 64;
/// How long loading a scene may spend on getting functions ready for their first calls.
pub(super) const WARMING_UP_A_SCENE: Duration = Duration::from_secs(2);
/// The same in each frame, for those that are left, and those that a reload or a script has brought since.
const WARMING_UP_IN_A_FRAME: Duration = Duration::from_micros(200);

impl Game {
    /// Plays a frame of so many seconds, or else of one fixed step.
    pub(super) fn play_frame(&mut self, seconds: Option<f64>) {
        let paused = self.engine().time_paused();
        let fixed_steps = self.scheduler.begin_frame(seconds);
        self.state.canvas.borrow_mut().clear();
        self.phase(Phase::Input, |game| game.state.take_input(game.host().clock().frame()));
        self.phase(Phase::Scripts, |game| _ = game.engine().warm_up(WARMING_UP_IN_A_FRAME));
        self.phase(Phase::Reload, Self::poll_watcher);
        self.phase(Phase::Scripts, |game| game.scheduler.start_new_instances());
        for _ in 0..fixed_steps {
            self.phase(Phase::Scripts, Self::fixed_update);
            self.phase(Phase::Physics, Self::step_physics);
        }
        self.phase(Phase::Animation, |game| game.state.animate(game.host().clock().delta_time()));
        self.phase(Phase::Ai, |game| game.state.run_ai(game.host().clock().delta_time() as f32));
        self.phase(Phase::Scripts, |game| game.scheduler.start_new_instances());
        self.phase(Phase::Scripts, Self::deliver_contacts);
        self.phase(Phase::Scripts, |game| game.scheduler.update());
        self.phase(Phase::Audio, |game| game.state.mix_audio(game.host().clock().real_delta_time()));
        self.phase(Phase::Lifecycle, |game| {
            game.unload_stopped_mods();
            game.destroy_entities();
            game.change_scene();
            game.state.write_save_when_due();
        });
        let paused = self.engine().time_paused() - paused;
        self.timings.iter_mut().for_each(|timings| timings.end_frame(paused));
    }

    fn phase(&mut self, phase: Phase, run: impl FnOnce(&mut Self)) {
        let start = self.timings.is_some().then(Instant::now);
        self.state.tell_scripts_of_toggles();
        run(self);
        if let Some((timings, start)) = self.timings.as_mut().zip(start) {
            timings.add(phase, start.elapsed());
        }
    }

    fn fixed_update(&mut self) {
        self.state.with_step_input(|| self.scheduler.fixed_update());
    }

    fn destroy_entities(&mut self) {
        for _ in 0..MAX_ROUNDS_OF_DESTRUCTION {
            let doomed = self.state.world.borrow().with_descendants(self.state.doomed.take());
            self.end_contacts(&doomed);
            self.scheduler.retire(doomed.iter().copied());
            // Those scripts may have attached more, or put other entities under these.
            let doomed = self.state.world.borrow().with_descendants(doomed);
            self.scheduler.retire(doomed.iter().copied());
            self.scheduler.drop_instances_of(&doomed);
            let doomed = self.state.world.borrow().with_descendants(doomed);
            doomed.iter().for_each(|&entity| self.state.world.borrow_mut().despawn(entity));
            doomed.iter().for_each(|entity| drop(self.state.scenes.borrow_mut().charges.remove(entity)));
            self.state.doomed.borrow_mut().retain(|entity| !doomed.contains(entity));
            if self.state.doomed.borrow().is_empty() {
                break;
            }
        }
    }

    fn change_scene(&mut self) {
        let Some((name, path)) = self.state.scenes.borrow_mut().next.take() else { return };
        if let Err(error) = self.enter_scene(name, &path) {
            error.entries().iter().for_each(|entry| self.state.host.report(entry));
        }
    }

    /// A scene that does not load leaves the current one as it is.
    fn enter_scene(&mut self, name: String, path: &str) -> Result<(), LoadError> {
        let stage = self.state.stage(path)?;
        self.scheduler.retire_where(|blueprint| blueprint.scope != Scope::Global);
        let all = self.state.world.borrow().entities();
        self.state.doomed.borrow_mut().extend(all);
        self.destroy_entities();

        self.state.scenes.borrow_mut().current = name;
        let blueprints = stage.spawn(&self.state, Placement::Later)?;
        if let Err(failure) = self.state.host.initialize() {
            self.state.host.report(&Entry::new(Level::Error, failure.to_string()));
        }
        self.engine().warm_up(WARMING_UP_A_SCENE);
        self.state.instantiate(blueprints).map_err(|refusal| LoadError::new(format!("{path}: {refusal}")))
    }
}
