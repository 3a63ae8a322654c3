//! `file` and `filesystem` reach the granted folder, and nothing else.

use std::fs;

use ophan::{Engine, Result};

use crate::{assert_fails, exception, run};

#[test]
fn files_are_written_and_read_back() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::builder().grant_folder(folder.path()).build()?;
    let write = "file f; s += f.open('a.bin', 'w'); s += f.writeString('one\\ntwo'); f.close();
        f.open('a.bin', 'a'); s += f.getPos(); f.writeInt(-2, 2); f.mostSignificantByteFirst = true;
        f.writeUInt(0x010203, 3); f.writeDouble(0.5); s += ' ' + f.getSize()";
    assert_eq!(run(&engine, write)?, "077 20");
    assert_eq!(fs::read(folder.path().join("a.bin")).unwrap()[..12], *b"one\ntwo\xFE\xFF\x01\x02\x03");
    let read = "file f; f.open('a.bin', 'r'); s += f.readLine(); s += f.readString(2); f.movePos(1); s += f.readInt(2);
        f.mostSignificantByteFirst = true; s += ' ' + f.readUInt(3); s += ' ' + f.readDouble();
        s += f.isEndOfFile(); f.readInt(1); s += f.isEndOfFile(); f.setPos(1); s += f.readString(1); s += f.getPos()";
    assert_eq!(run(&engine, read)?, "one\ntw-2 66051 0.5falsetruen2");
    assert_eq!(run(&engine, "file f; s = '' + f.open('none', 'r') + f.open('a.bin', 'rw') + f.getSize()")?, "-1-1-1");
    Ok(())
}

#[test]
fn directories_are_listed_and_changed() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("b.txt"), "12345").unwrap();
    let engine = Engine::builder().grant_folder(folder.path()).build()?;
    let script = r"filesystem fs; fs.makeDir('sub'); fs.copyFile('b.txt', 'a.txt'); fs.copyFile('b.txt', 'sub\\c.txt');
        s = join(fs.getFiles(), ',') + join(fs.getDirs(), ',') + fs.copyFile('b.txt', './b.txt') + fs.removeDir('sub');
        s += fs.changeCurrentPath('sub'); fs.move('c.txt', '../d.txt'); fs.deleteFile('../a.txt');
        s += fs.changeCurrentPath('..'); s += join(fs.getFiles(), ',') + fs.getSize(fs.getCurrentPath() + '/d.txt');
        s += datetime() - fs.getModifyDateTime('d.txt') < 600";
    assert_eq!(run(&engine, script)?, "a.txt,b.txtsub-1-1truetrueb.txt,d.txt5true");
    assert_eq!(
        exception(run(&engine, "filesystem().getModifyDateTime('none')")),
        "Failed to get file modify date/time"
    );
    Ok(())
}

#[test]
fn nothing_outside_is_reachable() -> Result<()> {
    let outside = tempfile::tempdir().unwrap();
    let (folder, secret) = (outside.path().join("granted"), outside.path().join("secret"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("own"), "").unwrap();
    fs::write(&secret, "kept").unwrap();
    let mut paths = vec!["../secret".into(), secret.clone(), folder.join("../secret")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, folder.join("link")).unwrap();
        std::os::unix::fs::symlink("..", folder.join("up")).unwrap();
        paths.extend(["link".into(), "up/secret".into()]);
    }
    let engine = Engine::builder().grant_folder(&folder).build()?;
    for path in paths {
        let script = format!(
            "file f; filesystem fs; string path = {path:?};
             s = '' + f.open(path, 'r') + f.open(path, 'w') + fs.getSize(path) + fs.copyFile(path, 'loot');
             s += fs.copyFile('own', path); s += fs.changeCurrentPath('..'); fs.deleteFile(path); fs.move(path, 'loot')"
        );
        assert_eq!(run(&engine, &script)?, "-1-1-1-1-1false", "{path:?}");
        assert_eq!(fs::read_to_string(&secret).unwrap(), "kept");
    }
    assert_fails(Engine::builder().grant_folder(outside.path().join("none")).build(), "cannot open the folder");
    Ok(())
}
