//! The `--profile` option: a table on standard error, and a file for flame graph viewers.

use std::fmt::Write;
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use ophan::{Profile, Profiler};

use crate::exit;
use crate::output::complain;

#[derive(Args)]
pub struct Profiling {
    /// Show each function's time and calls at the end; with =FILE, also write folded stacks for a flame graph
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    profile: Option<Option<PathBuf>>,
}

impl Profiling {
    pub fn is_on(&self) -> bool {
        self.profile.is_some()
    }

    /// Reports on a program that has ended with `code`, and gives the exit code. A game says how many `frames` it had.
    pub fn report(&self, profiler: Option<Profiler>, frames: Option<u64>, code: u8) -> u8 {
        let profile = profiler.map(|profiler| profiler.take());
        let Some(profile) = profile.filter(|profile| code != exit::DID_NOT_LOAD || !profile.functions().is_empty())
        else {
            return code;
        };
        let per_frame = frames.filter(|&frames| frames > 0).map(|frames| scripts(&profile, frames));
        complain((functions(&profile) + &per_frame.unwrap_or_default()).trim_end());
        let Some(Some(path)) = &self.profile else { return code };
        match File::create(path).and_then(|file| profile.write_folded(BufWriter::new(file))) {
            Ok(()) => code,
            Err(error) => {
                complain(format_args!("error: cannot write `{}`: {error}", path.display()));
                exit::CANNOT_WRITE
            }
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn functions(profile: &Profile) -> String {
    let functions = profile.functions();
    let all = functions.iter().map(|cost| cost.own).sum::<Duration>().max(Duration::from_nanos(1));
    let width = functions.iter().map(|cost| cost.name.chars().count()).max().unwrap_or(0).min(60);
    let mut table = format!("{:>12} {:>11} {:>6} {:>11}  function\n", "calls", "self ms", "self %", "total ms");
    for cost in functions {
        let (own, share, total) =
            (milliseconds(cost.own), 100.0 * cost.own.div_duration_f64(all), milliseconds(cost.total));
        let (calls, name, place) = (cost.calls, &cost.name, cost.place());
        let _ = writeln!(table, "{calls:12} {own:11.3} {share:6.1} {total:11.3}  {name:width$}  {place}");
    }
    table
}

fn scripts(profile: &Profile, frames: u64) -> String {
    let row = |(file, time)| format!("{:12.4}  {file}\n", milliseconds(time) / frames as f64);
    format!("\n{:>12}  script\n{}", "ms a frame", profile.files().into_iter().map(row).collect::<String>())
}
