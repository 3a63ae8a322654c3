//! Watches folders for saved scripts. It knows no game and no language, so any host can use it.
//!
//! It compares listings of the folders, on the thread that polls it. What an editor does on the way to a saved file,
//! such as emptying it or renaming another over it, is not seen: only where the files have come to rest.

mod change;
mod scan;

use std::collections::VecDeque;
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::change::changes_between;
pub use self::change::{ChangeKind, FileChange, RecompileResult};
use self::scan::{Listing, Scope};

const DEFAULT_DEBOUNCE: Duration = Duration::from_millis(300);
const SCANS_IN_A_DEBOUNCE: u32 = 6;
/// Where a scan is slow, there is this much time between two for each moment that it takes.
const REST_AFTER_SCAN: u32 = 50;
/// How many debounces a file that was emptied gets to be filled again.
const PATIENCE_WITH_EMPTY: u32 = 4;
/// After so many debounces without a pause, the changes are reported all the same.
const LONGEST_WAIT: u32 = 16;
const RECENT_ERRORS: usize = 10;

type Recompile = dyn FnMut(&FileChange) -> RecompileResult;
type OnError = dyn FnMut(&RecompileResult);

/// Has files compiled again once they have been saved. Call [`poll`](Self::poll) in each frame.
pub struct Watcher {
    scope: Scope,
    debounce: Duration,
    recompile: Option<Box<Recompile>>,
    on_error: Option<Box<OnError>>,
    is_running: bool,
    /// The files as they were last reported, and as they were last seen.
    reported: Listing,
    seen: Listing,
    /// When the last scan ended, and how long it took.
    last_scan: (Instant, Duration),
    /// When the first and the latest of the changes that are not reported yet were seen.
    unrest: Option<[Instant; 2]>,
    recompile_count: usize,
    error_count: usize,
    recent_errors: VecDeque<RecompileResult>,
}

impl Watcher {
    /// A watcher of no directory, for `.as` and `.angelscript` files, with a debounce of 300 ms. It is not running.
    pub fn new() -> Self {
        Self {
            scope: Scope { directories: Vec::new(), extensions: vec!["as".into(), "angelscript".into()] },
            debounce: DEFAULT_DEBOUNCE,
            recompile: None,
            on_error: None,
            is_running: false,
            reported: Listing::new(),
            seen: Listing::new(),
            last_scan: (Instant::now(), Duration::ZERO),
            unrest: None,
            recompile_count: 0,
            error_count: 0,
            recent_errors: VecDeque::new(),
        }
    }

    /// Watches a directory, which need not exist yet, and if `recursive` those in it. Hidden files are left out, and
    /// so are the folders `target` and `node_modules`.
    pub fn add_directory(&mut self, path: impl Into<PathBuf>, recursive: bool) -> &mut Self {
        self.rescope(|scope| scope.directories.push((path.into(), recursive)))
    }

    /// Watches the files with these extensions, in any letter case, with or without the dot.
    pub fn set_extensions(&mut self, extensions: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        let extensions: Vec<_> =
            extensions.into_iter().map(|it| it.as_ref().trim_start_matches('.').to_ascii_lowercase()).collect();
        if extensions == self.scope.extensions { self } else { self.rescope(|scope| scope.extensions = extensions) }
    }

    /// How long the files must be left alone before their changes are reported.
    pub fn debounce(&self) -> Duration {
        self.debounce
    }

    /// Sets how long the files must be left alone before their changes are reported.
    pub fn set_debounce(&mut self, debounce: Duration) -> &mut Self {
        self.debounce = debounce;
        self
    }

    /// Sets what [`poll`](Self::poll) calls for each change, a deletion too.
    pub fn on_recompile(&mut self, recompile: impl FnMut(&FileChange) -> RecompileResult + 'static) -> &mut Self {
        self.recompile = Some(Box::new(recompile));
        self
    }

    /// Sets what is called for each result that is a failure.
    pub fn on_error(&mut self, on_error: impl FnMut(&RecompileResult) + 'static) -> &mut Self {
        self.on_error = Some(Box::new(on_error));
        self
    }

    /// Begins to watch the files as they are now, and counts from zero. It does nothing if it is running.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.is_running, true) {
            self.seen = self.scope.scan(&Listing::new());
            (self.reported, self.unrest) = (self.seen.clone(), None);
            (self.recompile_count, self.error_count, self.recent_errors) = Default::default();
        }
    }

    /// Ceases to watch. The counts and the errors stay.
    pub fn stop(&mut self) {
        self.is_running = false;
        (self.seen, self.reported) = Default::default();
    }

    /// Calls the recompile callback for each change that has come to rest. Returns how many of those succeeded.
    pub fn poll(&mut self) -> usize {
        let changes = self.take_changes();
        self.recompile(&changes)
    }

    /// The same for every file that is watched, changed or not.
    pub fn recompile_all(&mut self) -> usize {
        let files = self.scope.scan(&self.seen).into_keys();
        self.recompile(&files.map(|path| FileChange { path, kind: ChangeKind::Modified }).collect::<Vec<_>>())
    }

    /// The changes that have come to rest, for a host that compiles them together and [records](Self::record) that.
    pub fn take_changes(&mut self) -> Vec<FileChange> {
        let (ended, took) = self.last_scan;
        let rest = (took * REST_AFTER_SCAN).clamp(self.debounce / SCANS_IN_A_DEBOUNCE, self.debounces(LONGEST_WAIT));
        if !self.is_running || ended.elapsed() < rest {
            return Vec::new();
        }
        let (start, now_seen) = (Instant::now(), self.scope.scan(&self.seen));
        if !changes_between(&self.seen, &now_seen).is_empty() {
            self.unrest = Some([self.unrest.map_or(start, |[first, _]| first), start]);
        }
        (self.seen, self.last_scan) = (now_seen, (Instant::now(), start.elapsed()));
        if !self.is_at_rest() {
            return Vec::new();
        }
        self.unrest = None;
        changes_between(&std::mem::replace(&mut self.reported, self.seen.clone()), &self.seen)
    }

    /// Counts a result, and gives it to the error callback if it is a failure.
    pub fn record(&mut self, result: &RecompileResult) {
        self.recompile_count += 1;
        if !result.is_success() {
            self.error_count += 1;
            if self.recent_errors.len() == RECENT_ERRORS {
                self.recent_errors.pop_front();
            }
            self.recent_errors.push_back(result.clone());
            self.on_error.iter_mut().for_each(|on_error| on_error(result));
        }
    }

    /// Whether it has been started, and not stopped.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// How many files it is watching.
    pub fn watched_file_count(&self) -> usize {
        self.seen.len()
    }

    /// How many files have been compiled again since it started, well or not.
    pub fn recompile_count(&self) -> usize {
        self.recompile_count
    }

    /// How many of those failed.
    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// The last ten failures, the oldest first.
    pub fn recent_errors(&self) -> impl ExactSizeIterator<Item = &RecompileResult> + DoubleEndedIterator {
        self.recent_errors.iter()
    }

    fn debounces(&self, count: u32) -> Duration {
        self.debounce.saturating_mul(count)
    }

    fn is_at_rest(&self) -> bool {
        let Some([first, latest]) = self.unrest else { return false };
        let was_emptied =
            |(path, now): (_, &scan::Version)| now.is_empty && self.reported.get(path).is_some_and(|it| !it.is_empty);
        let wait = if self.seen.iter().any(was_emptied) { PATIENCE_WITH_EMPTY } else { 1 };
        latest.elapsed() >= self.debounces(wait) || first.elapsed() >= self.debounces(LONGEST_WAIT)
    }

    /// Files that come into view, or go out of it, have not changed.
    fn rescope(&mut self, change: impl FnOnce(&mut Scope)) -> &mut Self {
        let before = self.is_running.then(|| self.scope.scan(&self.seen));
        change(&mut self.scope);
        if let Some(before) = before {
            let added: Vec<_> =
                self.scope.scan(&before).into_iter().filter(|(path, _)| !before.contains_key(path)).collect();
            for listing in [&mut self.seen, &mut self.reported] {
                listing.retain(|path, _| self.scope.covers(path));
                listing.extend(added.iter().cloned());
            }
        }
        self
    }

    fn recompile(&mut self, changes: &[FileChange]) -> usize {
        let mut successes = 0;
        for change in changes {
            let (start, Some(recompile)) = (Instant::now(), &mut self.recompile) else { break };
            let result = recompile(change).timed(start.elapsed());
            successes += usize::from(result.is_success());
            self.record(&result);
        }
        successes
    }
}

impl Default for Watcher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Watcher").field("directories", &self.scope.directories).finish_non_exhaustive()
    }
}

/// Its state in a few lines, with the recent errors.
impl fmt::Display for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (state, files) = (if self.is_running { "running" } else { "stopped" }, self.watched_file_count());
        write!(
            f,
            "Hot reload: {state}, {files} files watched, {} recompiles, {} errors",
            self.recompile_count, self.error_count
        )?;
        let mut errors = self.recent_errors().filter_map(|result| result.error_message()?.lines().next());
        errors.try_for_each(|error| write!(f, "\n{error}"))
    }
}
