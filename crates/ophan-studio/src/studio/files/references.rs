//! Finds the strings that name a file, and rewrites them when it is renamed.

use ophan_syntax::include::normalise_path;

use super::{Kind, folder_of, stem};
use crate::studio::text::{Token, tokens};

/// A scene's or a sound's bare name could be any word, so it counts only after one of these.
const BEFORE_SCENE_NAME: &[&str] = &["startscene", "loadscene"];
const BEFORE_SOUND_NAME: &[&str] = &["playsound", "playsoundat", "stopsound"];

/// A move from one project path to another.
pub struct Renaming<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Whether there was a file at a project path before the move.
    pub existed: &'a dyn Fn(&str) -> bool,
}

impl Renaming<'_> {
    /// Where the file that was at `path` is afterwards.
    pub fn moved<'a>(&'a self, path: &'a str) -> &'a str {
        if path.to_lowercase() == self.from.to_lowercase() { self.to } else { path }
    }

    /// The text of the file that was at `path`, with nothing changed but its references.
    pub fn rewrite(&self, path: &str, text: &str) -> String {
        let (mut rewritten, mut lead) = (String::with_capacity(text.len()), String::new());
        for (token, piece) in tokens(Kind::of(path), text) {
            let is_closed = token == Token::String && piece.len() > 2 && piece.ends_with(['"', '\'', '`']);
            let written = is_closed.then(|| &piece[1..piece.len() - 1]);
            match written.and_then(|it| self.replacement(path, &it.replace("\\\\", "/"), &lead)) {
                Some(new) => rewritten.extend([&piece[..1], &new, &piece[..1]]),
                None => rewritten.push_str(piece),
            }
            // In a graph, what a value is for is said by its node's type.
            let word = match Kind::of(path) {
                Kind::Graph => written.and_then(|it| it.split_once('/')).map(|(_, title)| title),
                _ => Some(piece).filter(|it| token != Token::Comment && it.contains(char::is_alphabetic)),
            };
            lead = word.map_or(lead, |word| word.replace('_', "").to_lowercase());
        }
        rewritten
    }

    /// What a string in the file at `path` must become, if anything. `lead` is the word before it.
    fn replacement(&self, path: &str, written: &str, lead: &str) -> Option<String> {
        let is_named = |name: &str| written.to_lowercase() == name.to_lowercase();
        let new = match Kind::of(self.from) {
            Kind::Scene
                if BEFORE_SCENE_NAME.contains(&lead)
                    && (is_named(scene_name(self.from)) || is_named(&format!("{}.toml", scene_name(self.from)))) =>
            {
                scene_name(self.to).into()
            }
            Kind::Sound if BEFORE_SOUND_NAME.contains(&lead) && is_named(stem(self.from)) => stem(self.to).into(),
            _ => self.new_path(path, written, lead)?,
        };
        (new != written).then_some(new)
    }

    /// Paths start beside the file that includes them, or else in its mod, or else at the top of the project.
    fn new_path(&self, path: &str, written: &str, lead: &str) -> Option<String> {
        let bases = |path| {
            let beside = matches!(lead, "include" | "from").then(|| folder_of(path));
            beside.into_iter().chain([mod_folder(path), ""])
        };
        if !written.contains('.') {
            return None;
        }
        let (rank, target) = bases(path)
            .map(|base| normalise_path(&format!("{base}{written}")))
            .enumerate()
            .find(|(_, target)| (self.existed)(target))?;
        let new_target = self.moved(&target);
        if new_target == target && bases(path).nth(rank) == bases(self.moved(path)).nth(rank) {
            return None;
        }
        bases(self.moved(path)).skip(rank).find_map(|base| new_target.strip_prefix(base)).map(String::from)
    }
}

/// What scripts call the scene at a project path.
fn scene_name(path: &str) -> &str {
    path.strip_prefix("scenes/").and_then(|name| name.strip_suffix(".toml")).unwrap_or(path)
}

fn mod_folder(path: &str) -> &str {
    let name = path.strip_prefix("mods/").and_then(|rest| rest.split_once('/'));
    name.map_or("", |(_, within)| &path[..path.len() - within.len()])
}
