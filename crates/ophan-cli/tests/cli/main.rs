//! Tests of the `ophan` binary, as a user runs it.

mod commands;
mod debugger;
mod faults;
#[cfg(all(feature = "js", feature = "lua"))]
mod formats;
mod game;
mod graphs;
mod hazards;
#[cfg(all(feature = "js", feature = "lua"))]
mod languages;
mod lsp;
#[cfg(all(feature = "js", feature = "lua"))]
mod manual;
mod new;
mod predefined;
mod profiler;
mod prompt;
mod running;
mod scripts;
#[cfg(all(feature = "js", feature = "lua", target_os = "linux"))]
mod soak;
mod test_runner;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

/// The flags for each way of running a script. All must give the same result.
const MODES: [&[&str]; 4] =
    [&["--backend", "vm"], &["--backend", "vm", "--no-optimize"], &["--backend", "jit"], &["--backend", "auto"]];

/// As `MODES`, for `run` alone. Those that check the heap also fail on a leak.
const RUN_MODES: [&[&str]; 6] = [
    MODES[0],
    &["--backend", "vm", "--no-optimize", "--no-pools"],
    MODES[2],
    MODES[3],
    &["--backend", "vm", "--stress-heap"],
    &["--backend", "jit", "--stress-heap"],
];

/// Generous, because the build is not optimised and the machine may be busy.
const TIME_LIMIT: Duration = Duration::from_secs(300);

#[derive(Debug)]
struct Outcome {
    /// `None` after a signal, or when the time ran out.
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ophan"));
    command.args(args).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs `ophan` in `folder`.
fn ophan(folder: &Path, args: &[&str]) -> Outcome {
    fn read(mut pipe: impl Read) -> String {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    let mut child = command(folder, args).spawn().unwrap();
    let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
    let (closed, has_closed) = sync_channel(1);
    let stdout = thread::spawn(move || (read(stdout), closed.send(())).0);
    let stderr = thread::spawn(move || read(stderr));
    if has_closed.recv_timeout(TIME_LIMIT).is_err() {
        child.kill().unwrap();
    }
    Outcome { code: child.wait().unwrap().code(), stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The files at any depth under `folder`, in order.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// The `.as` files among those, except the ones whose names start with `_`.
fn scripts_under(folder: &Path) -> Vec<PathBuf> {
    let is_script = |name: &str| name.ends_with(".as") && !name.starts_with('_');
    files_under(folder).into_iter().filter(|file| is_script(&file.file_name().unwrap().to_string_lossy())).collect()
}

/// Checks the scripts under a folder of the repository on all cores, and reports every one that fails.
///
/// `OPHAN_ONLY=TEXT` keeps to the scripts whose paths contain the text.
fn check_all(folder: &str, check: fn(&Path) -> Result<(), String>) {
    let mut scripts = scripts_under(&repository().join(folder));
    assert!(!scripts.is_empty());
    let only = std::env::var("OPHAN_ONLY").unwrap_or_default();
    scripts.retain(|script| script.to_string_lossy().contains(&only));

    let (queue, failures) = (Mutex::new(scripts.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for script in std::iter::from_fn(next) {
                    if let Err(reason) = check(script) {
                        let name = script.strip_prefix(repository()).unwrap().display();
                        failures.lock().unwrap().push(format!("{name}: {reason}"));
                    }
                }
            });
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(failures.is_empty(), "{}\n\n{} of {} scripts failed", failures.join("\n\n"), failures.len(), scripts.len());
}
