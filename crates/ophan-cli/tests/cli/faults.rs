//! A closed pipe, a full disk, a folder that cannot be written and Ctrl-C each end a command cleanly.

use std::fs;
use std::io::Read;
use std::path::Path;

use tempfile::TempDir;

use crate::{command, folder_with, ophan};

const OLD_SAVE: &str = "version = 1\n[game]\nending = 'none'\n";

/// A game that talks in every frame, and saves only as it ends.
fn game() -> TempDir {
    let script = "class Main {
        void Update() { print('frame'); }
        void OnDisable() { print('disabled'); }
        void OnDestroy() { print('destroyed'); Save::Set('ending', 'clean'); }
    }";
    folder_with(&[
        ("ophan.toml", "version = 1\nstart_scene = 'main'"),
        ("scenes/main.toml", "version = 1\n[[script]]\nfile = 'main.as'"),
        ("main.as", script),
        ("saves/slot.toml", OLD_SAVE),
    ])
}

const PLAY: [&str; 5] = ["play", ".", "--headless", "--save", "saves/slot.toml"];

fn read(folder: &TempDir, path: &str) -> String {
    fs::read_to_string(folder.path().join(path)).unwrap()
}

fn count_entries(folder: impl AsRef<Path>) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_game_whose_reader_leaves_ends_and_saves() {
    let folder = game();
    let mut child = command(folder.path(), &PLAY).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
    assert!(read(&folder, "saves/slot.toml").contains("clean"));
}

#[test]
fn no_command_minds_that_nobody_reads_it() {
    let folder = game();
    let commands: [(&[&str], _); 4] = [
        (&["new", "made"], 0),
        (&["graph", "nodes"], 0),
        (&["graph", "check", "gone"], 1),
        (&["play", "gone", "--headless"], 65),
    ];
    for (args, code) in commands {
        let (_, closed) = std::io::pipe().unwrap();
        let status = command(folder.path(), args).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
    assert!(folder.path().join("made/ophan.toml").is_file());
}

/// A file stands where the folder should, since no permission stops an administrator.
#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let folder = game();
    for (args, code) in [(&["play", ".", "--headless", "--record", "main.as/x"][..], 65), (&["new", "main.as/x"], 74)] {
        let outcome = ophan(folder.path(), args);
        assert!(outcome.code == Some(code) && (outcome.stdout + &outcome.stderr).contains("main.as/x"), "{args:?}");
    }
    assert_eq!((count_entries(folder.path()), read(&folder, "saves/slot.toml")), (4, OLD_SAVE.into()));
}

#[cfg(unix)]
mod unix {
    use std::process::{Command, Stdio};

    use super::*;
    use crate::Outcome;
    use crate::running::Running;

    /// Runs `ophan` where no file can grow past so many blocks of 512 bytes, which it cannot tell from a full disk.
    fn with_room(blocks: u32, folder: &TempDir, args: &[&str], redirection: &str) -> Outcome {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\" {redirection}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ophan")]).args(args).current_dir(folder).stdin(Stdio::null());
        let (output, text) = (shell.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn send(signal: &str, process: u32) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
    }

    #[test]
    fn a_full_disk_leaves_the_old_save_whole() {
        let folder = game();
        let outcome = with_room(0, &folder, &[&PLAY[..], &["--frames", "1"]].concat(), "");
        assert!(outcome.code == Some(74) && outcome.stdout.contains("slot.toml: cannot save to it"), "{outcome:?}");
        assert_eq!(
            (read(&folder, "saves/slot.toml"), count_entries(folder.path().join("saves"))),
            (OLD_SAVE.into(), 1)
        );
    }

    #[test]
    fn a_full_disk_leaves_a_recording_of_whole_frames() {
        let (folder, frames) = (game(), |count| (1..=count).map(|it| format!("{it} press KeyA\n{it} release KeyA\n")));
        fs::write(folder.path().join("in.txt"), String::from_iter(frames(99))).unwrap();
        let args = ["play", ".", "--headless", "--frames", "99", "--input", "in.txt", "--record", "out.txt"];
        let outcome = with_room(1, &folder, &args, "");
        assert!(outcome.code == Some(74) && outcome.stdout.contains("out.txt: cannot record to it"), "{outcome:?}");
        let recorded = read(&folder, "out.txt");
        assert_eq!(recorded, format!("seed 0\n{}", String::from_iter(frames(recorded.lines().count() / 2))));
        assert!(recorded.len() > 400);
    }

    #[test]
    fn a_game_whose_log_fills_the_disk_ends_and_saves() {
        let folder = game();
        let outcome = with_room(1, &folder, &PLAY, "> log");
        assert!(outcome.code == Some(74) && outcome.stderr.matches("cannot write").count() == 1, "{outcome:?}");
        assert!(read(&folder, "saves/slot.toml").contains("clean"));
        assert_eq!(with_room(1, &folder, &["graph", "nodes"], "> log").code, Some(74));
    }

    #[test]
    fn new_takes_back_what_it_could_not_finish() {
        let folder = folder_with(&[]);
        fs::create_dir(folder.path().join("empty")).unwrap();
        for name in ["games/fresh", "empty"] {
            let outcome = with_room(1, &folder, &["new", name], "");
            assert!(outcome.code == Some(74) && outcome.stderr.contains(name), "{outcome:?}");
        }
        assert_eq!((count_entries(&folder), count_entries(folder.path().join("empty"))), (1, 0));
    }

    #[test]
    fn ctrl_c_keeps_what_a_script_has_printed() {
        // The long line overflows the buffer, which tells that the script runs, and the short one stays in it.
        let script = "void main() { string long; long.resize(100000); print(long); print('last'); while (true) {} }";
        let folder = folder_with(&[("a.as", script)]);
        let mut child = command(folder.path(), &["run", "a.as"]).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 99_000]).unwrap();
        send("INT", child.id());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(130) && output.stdout.ends_with(b"last"), "{:?}", output.status);
    }

    #[test]
    fn ctrl_c_runs_the_teardown_and_saves() {
        assert_ends_in_good_order("INT", 130);
    }

    #[test]
    fn so_does_a_request_to_terminate() {
        assert_ends_in_good_order("TERM", 143);
    }

    fn assert_ends_in_good_order(signal: &str, code: i32) {
        let folder = game();
        let game = Running::play(folder.path(), &[&PLAY[3..], &["--record", "run.txt", "--seed", "5"]].concat());
        game.wait_for("frame");
        send(signal, game.id());
        game.wait_for("disabled");
        game.wait_for("destroyed");
        assert_eq!(game.end(), Some(code));
        assert!(read(&folder, "saves/slot.toml").contains("clean"));
        assert_eq!(read(&folder, "run.txt"), "seed 5\n");
    }
}
