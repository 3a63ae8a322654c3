//! The files that a game plays from.

use ophan_game::Snapshot;

use crate::harness::Project;

#[test]
fn a_snapshot_keeps_what_the_files_held() {
    let project = Project::new().file("Data/Cave é.txt", "before").file(".git/config", "");
    let files = Snapshot::read(project.path()).unwrap();
    project.write("Data/Cave é.txt", "after!");

    let path = files.resolve("./data\\CAVE É.txt").unwrap();
    assert_eq!(*files.bytes(&path).unwrap(), *b"before");
    assert_eq!(*files.refreshed().unwrap().bytes(&path).unwrap(), *b"after!");
    assert_eq!(files.paths().collect::<Vec<_>>(), ["Data/Cave é.txt", "ophan.toml", "scenes/main.toml"]);
}

#[test]
fn no_path_leaves_the_project() {
    let outer = Project::new().file("game/a.txt", "").file("secret/b.txt", "");
    #[cfg(unix)]
    for (target, link) in [("../secret", "game/folder"), ("../secret/b.txt", "game/file.txt"), (".", "game/loop")] {
        std::os::unix::fs::symlink(target, outer.path().join(link)).unwrap();
    }
    let files = Snapshot::read(&outer.path().join("game")).unwrap();
    let absolute = outer.path().join("secret/b.txt");
    let links = ["folder/b.txt", "file.txt"].into_iter().filter(|_| cfg!(unix));
    for path in links.chain(["../secret/b.txt", "a/../../secret/b.txt", absolute.to_str().unwrap()]) {
        let outcome = files.resolve(path).and_then(|path| files.bytes(&path));
        assert_eq!(outcome.unwrap_err(), "it is outside the project", "{path}");
    }
}

#[test]
fn an_asset_id_comes_from_the_file_beside_it() {
    let project = Project::new()
        .file("a.obj.rmeta", "\u{feff}id = 'chair'\r\nversion = 1\r\n")
        .file("c.obj.rmeta", "version = 1\nid = 4");
    let files = Snapshot::read(project.path()).unwrap();
    assert_eq!((files.asset_id("a.obj").unwrap(), files.asset_id("b.obj").unwrap()), ("chair".into(), "b.obj".into()));
    assert_eq!(files.asset_id("c.obj").unwrap_err().to_string(), "c.obj.rmeta:2:6: `id` must be a string");
}
