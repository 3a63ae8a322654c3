//! Puts new versions of scripts in the place of those that are running, in any language.
//!
//! A language whose files depend on each other swaps them itself, in [`Language::reload`](super::Language::reload).
//! Any other behaviour is loaded again when one of its [sources](Behaviour::sources) has changed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::{Behaviour, Callback, Host, InstanceId, Loaded, Scheduler, Signal};
use crate::names::{UnknownName, choose};
use crate::{Entry, Level, LoadError, RecompileResult, Snapshot};

/// What becomes of an instance whose script is reloaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReloadMode {
    /// It goes on with its state, and gets `OnReload`.
    #[default]
    Keep,
    /// It is destroyed, and a new one starts.
    Reset,
}

impl FromStr for ReloadMode {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        choose(name, &[("keep", Self::Keep), ("reset", Self::Reset)])
            .ok_or_else(|| UnknownName("`reload` is `keep` or `reset`".into()))
    }
}

/// The scripts that run an older version than their files have, by path, and what was said about each.
pub(crate) type Outdated = BTreeMap<String, String>;

/// A reload that is under way.
pub struct Reloading<'a> {
    pub(crate) host: &'a Host,
    pub(crate) mode: ReloadMode,
    /// `None` where all files count as changed.
    changed: Option<BTreeSet<String>>,
    outdated: Outdated,
    results: RefCell<Vec<RecompileResult>>,
    /// The instances that have gone on in new code.
    pub(super) renewed: RefCell<Vec<InstanceId>>,
}

/// A script that is loaded, and its new version.
pub(crate) type Replacement = (Rc<Loaded>, Rc<dyn Behaviour>);

impl Scheduler {
    /// Takes `files` for the project's, and reloads each script that has changed, with those that depend on it. One
    /// that fails is reported on the console, and runs on as it was.
    pub fn reload(&mut self, files: Snapshot, mode: ReloadMode) -> Vec<RecompileResult> {
        let changed = files.differences(&self.host.0.files.borrow());
        self.reload_where(files, mode, Some(changed))
    }

    /// The same for all scripts, changed or not.
    pub fn reload_all(&mut self, files: Snapshot, mode: ReloadMode) -> Vec<RecompileResult> {
        self.reload_where(files, mode, None)
    }

    fn reload_where(
        &mut self,
        files: Snapshot,
        mode: ReloadMode,
        changed: Option<BTreeSet<String>>,
    ) -> Vec<RecompileResult> {
        let host = &self.host;
        host.0.files.replace(files);
        host.0.agenda.said.take();
        host.0.library.borrow_mut().requests.clear();
        self.rounds.iter_mut().for_each(|round| round.clear());

        let (outdated, (results, renewed)) = (host.0.library.borrow().outdated.clone(), Default::default());
        let reloading = Reloading { host, mode, changed, outdated, results, renewed };
        let languages = host.0.library.borrow().languages.clone();
        languages.iter().for_each(|language| language.reload(&reloading));
        reloading.reload_by_sources();

        let roster = host.0.roster.borrow();
        let started = roster.in_order(roster.all().filter(|(_, record)| record.life.has_started).map(|(id, _)| id));
        self.rounds.iter_mut().for_each(|round| round.join(&roster, &started));
        let mut renewed = reloading.renewed.take();
        renewed.retain(|&id| roster.get(id).is_some_and(|it| it.life.has_started && it.defines(Callback::OnReload)));
        let renewed = roster.in_order(renewed);
        drop(roster);
        renewed.into_iter().for_each(|id| host.send(id, &Signal::new(Callback::OnReload, 0.0)));
        host.settle();
        reloading.results.take()
    }
}

impl Reloading<'_> {
    /// Whether the file at a project path is new, different or gone.
    pub fn has_changed(&self, path: &str) -> bool {
        self.changed.as_ref().is_none_or(|changed| changed.contains(path))
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.changed.is_none()
    }

    /// Whether the script at `path`, which was made from `sources`, should be loaded again.
    pub(crate) fn is_due<'s>(&self, path: &str, sources: impl IntoIterator<Item = &'s str>) -> bool {
        let is_behind = self.outdated.contains_key(path) || sources.into_iter().any(|source| self.has_changed(source));
        is_behind && self.can_reload(path)
    }

    /// A script whose file has gone runs on as it is, and that of a mod that is stopped does not run.
    pub(crate) fn can_reload(&self, path: &str) -> bool {
        let owner = self.host.owner_of(path);
        let exists = self.host.files(&owner).bytes(path).is_ok();
        if !exists && self.has_changed(path) {
            self.notice(format!("{path} has gone; its last version runs on"));
        }
        exists && !owner.is_stopped()
    }

    /// The scripts that are loaded from the files that `is_wanted` picks, in the order of their names.
    pub(crate) fn loaded(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Rc<Loaded>> {
        let library = self.host.0.library.borrow();
        let mut loaded: Vec<_> = library.loaded.values().filter(|it| is_wanted(&it.path)).cloned().collect();
        loaded.sort_by(|a, b| (&a.path, &a.class).cmp(&(&b.path, &b.class)));
        loaded
    }

    pub(crate) fn load_again(&self, loaded: Rc<Loaded>) -> Result<Replacement, LoadError> {
        let behaviour = self.host.compile(&loaded.path, loaded.class.as_deref(), None)?;
        Ok((loaded, behaviour))
    }

    fn reload_by_sources(&self) {
        for loaded in self.loaded(|_| true) {
            let (path, sources, start) = (loaded.path.clone(), loaded.behaviour().sources(), Instant::now());
            if !sources.is_empty() && self.is_due(&path, sources.iter().map(|source| &**source)) {
                let outcome = self.load_again(loaded).and_then(|replacement| {
                    self.host.initialize()?;
                    self.replace_by_new(&replacement)
                });
                self.conclude(&path, outcome, start.elapsed());
            }
        }
    }

    /// Reports what came of reloading the script at `path`. An old mistake that was not touched is not news.
    pub(crate) fn conclude(&self, path: &str, outcome: Result<(), LoadError>, took: Duration) {
        let (mut library, mut results) = (self.host.0.library.borrow_mut(), self.results.borrow_mut());
        let Err(error) = outcome else {
            library.outdated.remove(path);
            drop(library);
            results.push(RecompileResult::success(path).timed(took));
            return self.notice(format!("reloaded {path} in {:.1} ms", took.as_secs_f64() * 1e3));
        };
        let message = error.to_string();
        library.outdated.insert(path.into(), message.clone());
        drop(library);
        let is_touched =
            self.has_changed(path) || message.split_once(':').is_some_and(|(file, _)| self.has_changed(file));
        let is_news = is_touched || !self.outdated.values().any(|said| *said == message);
        if is_news && !results.iter().any(|result| result.error_message() == Some(&message)) {
            error.entries().iter().for_each(|entry| self.host.say_once(entry));
            self.notice(format!("{path} was not reloaded; its last version runs on"));
            results.push(RecompileResult::failure(path, message).timed(took));
        }
    }

    pub(crate) fn notice(&self, text: String) {
        self.host.say_once(&Entry::new(Level::Notice, text));
    }
}
