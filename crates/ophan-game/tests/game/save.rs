//! Values that are saved from one run to the next.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::harness::Project;

fn save_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saves/slot.toml");
    (folder, path)
}

#[track_caller]
fn run(path: &Path, statements: &str) -> Vec<String> {
    let mut played = Project::starting(statements, "").try_load(|builder| builder.save_file(path)).unwrap();
    [played.step(1), played.finish()].concat()
}

#[test]
fn every_kind_of_value_comes_back() {
    let (_folder, path) = save_file();
    let (text, key) = (r#"'\"é\r\n\'\'\'\\\0\n[x]'"#, r#"'a.b \"c\"\n'"#);
    run(
        &path,
        &format!(
        "Save::Set('on', true); Save::Set('big', 9007199254740993); Save::Set('small', -3); Save::Set('float', 0.1f);
         Save::Set('double', 0.1); Save::Set('flat', Vector2(0.1f, 2)); Save::Set('solid', Vector3(1, 2, 3));
         Save::Set('count', uint(4)); Save::Set({key}, {text}); Save::Set('gone', 1); Save::Remove('gone');"
    ),
    );
    let console = run(&path, &format!(
        "print(Save::Get('on', false), Save::Get('big', int64(0)), Save::Get('small', 0), Save::Get('small', 0.5f));
         print(Save::Get('float', 0.f) == 0.1f, Save::Get('double', 0.0) == 0.1, Save::Get({key}, '') == {text});
         print(Save::Get('flat', Vector2()), Save::Get('solid', Vector3()), Save::Get('count', 0), Save::Get('count', uint(0)));
         print(Save::Has('on'), Save::Has('gone'), Save::Get('gone', 8), Save::Get('on', 'other type'));"
    ));
    assert_eq!(
        console,
        ["true 9007199254740993 -3 -3", "true true true", "(0.1, 2) (1, 2, 3) 4 4", "true false 8 other type"]
    );
    assert!(
        run(&path, "Save::Get('big', 0);")[0].ends_with("9007199254740993 of `big` does not fit the default's type")
    );
    assert!(run(&path, "Save::Set('big', sqrt(-1));")[0].ends_with("The value for `big` is not finite"));
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn without_a_file_each_run_starts_empty() {
    let project = Project::starting("Save::Set('runs', Save::Get('runs', 0) + 1); print(Save::Get('runs', 0));", "");
    assert_eq!([project.play(1), project.play(1)], [["1"], ["1"]]);
}

#[test]
fn the_file_is_written_during_play_and_at_the_end() {
    let (_folder, path) = save_file();
    let script =
        "class Main { int n; void Update() { Save::Set('n', ++n); } void OnDestroy() { Save::Set('n', -n); } }";
    let mut played = Project::with_script(script, "").try_load(|builder| builder.save_file(&path)).unwrap();
    played.step(1);
    assert_eq!(fs::read_to_string(&path).unwrap(), "version = 1\n\n[game]\nn = 1\n");
    played.step(2);
    played.finish();
    assert_eq!(run(&path, "print(Save::Get('n', 0));"), ["-3"]);
}

#[test]
fn each_mod_has_its_own_keys() {
    let (_folder, path) = save_file();
    let counter =
        |step: i32| format!("class Main {{ void Start() {{ Save::Set('n', Save::Get('n', 0) + {step}); }} }}");
    let project = Project::with_script(&counter(1), "")
        .file(
            "mods/extra/mod.toml",
            "id = 'extra'\nversion = '1.0.0'\npermissions = ['save']\n[[script]]\nfile = 'main.as'",
        )
        .file("mods/extra/main.as", counter(10));
    project.try_load(|builder| builder.save_file(&path)).unwrap().step(1);
    // This project has no mod, and must keep its values.
    run(&path, "Save::Set('n', Save::Get('n', 0) + 1);");
    assert_eq!(fs::read_to_string(&path).unwrap(), "version = 1\n\n[game]\nn = 2\n\n[mods.extra]\nn = 10\n");
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let project = Project::starting("Save::Set('n', 1);", "");
    let path = project.path().join("slot.toml");
    for (text, cause) in [
        ("version = 2", "slot.toml:1:11: format version 2 needs a newer Ophan"),
        ("version = 1\n[game]\nn = ", "slot.toml:3:"),
        ("version = 1\n[game]\nn = [1]", "slot.toml:3:5: `n` must be a list of 3 finite numbers"),
        ("name = 'something else'", "unknown key `name`"),
    ] {
        fs::write(&path, text).unwrap();
        let error = project.try_load(|builder| builder.save_file(&path)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::write(&path, "\u{FEFF}version = 1\r\n[game]\r\nn = 2.0\r\n").unwrap();
    assert_eq!(run(&path, "print(Save::Get('n', 0));"), ["2"]);
}

#[test]
fn a_failure_to_write_is_reported_once() {
    let (_folder, path) = save_file();
    let mut played = Project::starting("Save::Set('n', 1);", "").try_load(|builder| builder.save_file(&path)).unwrap();
    fs::write(path.parent().unwrap(), "a file, where the folder should be").unwrap();
    let console = [played.step(3), played.finish()].concat();
    assert!(console.len() == 1 && console[0].contains("slot.toml: cannot save to it"), "{console:?}");
}
