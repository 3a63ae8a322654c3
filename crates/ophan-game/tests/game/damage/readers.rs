//! Any file of a project is refused with a message, or else the project plays. The first byte says which file it is.

use std::fs;

use ophan::Backend;
use ophan_differential::front_end::{OneFile, halves};
use ophan_game::Game;
use ophan_ide::Predefined;

/// By their first bytes: the digits from 0 on. The last is `as.predefined`, with a script after a form feed.
const FILES: [(&str, &str); 4] = [
    (SCENE, "version = 1\n[[entity]]\nname = 'Hen'\nshape = 'Cube'\n[[entity.script]]\nfile = 'main.as'"),
    ("ophan.toml", "version = 1\nstart_scene = 'main'\n[input]\njump = ['Space', '-GamepadLeftX']"),
    ("mods/one/mod.toml", "id = 'one'\nversion = '1.0.0'"),
    (INPUT, ""),
];
const SCENE: &str = "scenes/main.toml";
const INPUT: &str = "input.txt";
const OTHER_FILES: [(&str, &str); 3] = [
    ("main.as", "class Hen { float speed; string name; Vector3 home; uint target; void Update(float) {} }"),
    ("mods/one/main.as", "class One {}"),
    ("mods/two/mod.toml", "id = 'two'\nversion = '2.1.0'\n[dependencies]\none = '^1'"),
];

pub struct Readers {
    folder: tempfile::TempDir,
    /// Reads scenes far faster than a game is made.
    draft: Game,
}

impl Readers {
    pub fn new() -> Self {
        let readers = Self { folder: tempfile::tempdir().unwrap(), draft: Game::builder().empty().unwrap() };
        FILES.iter().chain(&OTHER_FILES).for_each(|(path, text)| readers.write(path, text.as_bytes()));
        readers
    }

    /// Says whether the file was accepted.
    pub fn check(&mut self, bytes: &[u8]) -> bool {
        let Some((first, content)) = bytes.split_first() else { return false };
        let Some(&(path, usual)) = FILES.get(usize::from(first.wrapping_sub(b'0')) % (FILES.len() + 1)) else {
            return check_predefined(content);
        };
        if path == SCENE && self.draft.show_scene(path, &String::from_utf8_lossy(content)).is_err() {
            return false;
        }
        self.write(path, content);
        let builder = Game::builder().backend(Backend::Vm).console(|_| {}).input_file(self.folder.path().join(INPUT));
        let loaded = builder.load(self.folder.path());
        self.write(path, usual.as_bytes());
        let Ok(mut game) = loaded.inspect_err(|error| assert!(!error.to_string().is_empty())) else { return false };
        (0..3).for_each(|_| game.step());
        game.finish();
        true
    }

    fn write(&self, path: &str, content: &[u8]) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

fn check_predefined(content: &[u8]) -> bool {
    let (declarations, script) = halves(content);
    let (host, reports) = Predefined::read(&ophan::Engine::new(), "as.predefined", &mut OneFile(declarations)).unwrap();
    host.check("main.as", &mut OneFile(script)).unwrap();
    reports.is_empty()
}
