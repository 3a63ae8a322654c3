//! The watcher, on its own.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use ophan_game::{ChangeKind, RecompileResult, Watcher};

use crate::harness::Project;

fn watching(project: &Project) -> Watcher {
    let mut watcher = Watcher::new();
    watcher.add_directory(project.path(), true).set_debounce(Duration::ZERO).start();
    watcher
}

fn changes(watcher: &mut Watcher, project: &Project) -> Vec<String> {
    let name = |path: &Path| path.strip_prefix(project.path()).unwrap().to_string_lossy().replace('\\', "/");
    let text = |change: ophan_game::FileChange| match &change.kind {
        ChangeKind::Renamed(from) => format!("{} was {}", name(&change.path), name(from)),
        kind => format!("{} {kind:?}", name(&change.path)),
    };
    watcher.take_changes().into_iter().map(text).collect()
}

#[test]
fn the_debounce_starts_at_300_ms() {
    assert_eq!(Watcher::new().debounce(), Duration::from_millis(300));
}

#[test]
fn it_sees_files_modified_created_deleted_and_renamed() {
    let project = Project::new().file("a.as", "1").file("b.as", "2").file("deep/ç d.AS", "3").file("same.as", "4");
    let mut watcher = watching(&project);
    assert_eq!((watcher.is_running(), watcher.watched_file_count()), (true, 4));
    project.write("a.as", "5");
    project.write("same.as", "4");
    project.write("new/e.angelscript", "6");
    for ignored in ["notes.txt", ".a.as", ".git/x.as", "a.as~"] {
        project.write(ignored, "7");
    }
    fs::remove_file(project.path().join("b.as")).unwrap();
    fs::rename(project.path().join("deep/ç d.AS"), project.path().join("f.as")).unwrap();
    let expected = ["a.as Modified", "b.as Deleted", "f.as was deep/ç d.AS", "new/e.angelscript Created"];
    assert_eq!(changes(&mut watcher, &project), expected);
    assert!(watcher.take_changes().is_empty());
}

#[test]
fn directories_and_extensions_can_be_chosen_while_it_runs() {
    let project = Project::new().file("top/a.as", "").file("top/deep/b.as", "").file("top/c.lua", "");
    let mut watcher = Watcher::new();
    watcher.add_directory(project.path().join("top"), false).set_debounce(Duration::ZERO).start();
    assert_eq!(watcher.watched_file_count(), 1);
    watcher.set_extensions([".LUA", "js"]).add_directory(project.path().join("later"), true);
    project.write("later/d.js", "1");
    project.write("top/a.as", "1");
    assert_eq!((changes(&mut watcher, &project), watcher.watched_file_count()), (vec!["later/d.js Created".into()], 2));
    watcher.stop();
    project.write("top/c.lua", "1");
    assert!(!watcher.is_running() && watcher.take_changes().is_empty());
}

#[test]
fn only_where_a_save_comes_to_rest_is_reported() {
    let project = Project::new().file("emptied.as", "old").file("replaced.as", "old");
    let mut watcher = watching(&project);
    watcher.set_debounce(Duration::from_secs(3600));
    project.write("emptied.as", "");
    fs::rename(project.path().join("replaced.as"), project.path().join("replaced.as.bak")).unwrap();
    assert!(watcher.take_changes().is_empty());
    project.write("emptied.as", "new");
    project.write("replaced.tmp", "new");
    fs::rename(project.path().join("replaced.tmp"), project.path().join("replaced.as")).unwrap();
    assert!(watcher.take_changes().is_empty());
    watcher.set_debounce(Duration::ZERO);
    assert_eq!(changes(&mut watcher, &project), ["emptied.as Modified", "replaced.as Modified"]);
}

#[test]
fn a_hundred_files_go_to_the_callbacks_and_the_last_ten_errors_are_kept() {
    let project = Project::new();
    let (mut watcher, heard) = (watching(&project), Rc::new(RefCell::new(0)));
    let errors = heard.clone();
    watcher.on_error(move |_| *errors.borrow_mut() += 1).on_recompile(|change| {
        let source = ophan::Source::file(&change.path).unwrap();
        match source.check_syntax(&ophan::Dialect::default()).first() {
            Some(report) => RecompileResult::failure(&change.path, report),
            None => RecompileResult::success(&change.path),
        }
    });
    (0..100).for_each(|n| {
        project.write(&format!("{n:02}.as"), "\n".repeat(n) + if n % 4 == 0 { "int;" } else { "int a;" })
    });
    assert_eq!((watcher.poll(), watcher.poll()), (75, 0));
    assert_eq!((watcher.recompile_count(), watcher.error_count(), *heard.borrow()), (100, 25, 25));
    let lines: Vec<_> = watcher.recent_errors().map(|result| result.error_line().unwrap()).collect();
    assert_eq!(lines, [61, 65, 69, 73, 77, 81, 85, 89, 93, 97]);
    assert!(watcher.recent_errors().all(|result| result.path().is_file() && !result.compile_time().is_zero()));
    assert_eq!((watcher.recompile_all(), watcher.recompile_count()), (75, 200));
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_in_a_circle_is_not_followed() {
    let project = Project::new().file("deep/a.as", "");
    std::os::unix::fs::symlink("..", project.path().join("deep/up")).unwrap();
    assert_eq!(watching(&project).watched_file_count(), 1);
}
