//! Cuts and damages real scripts at random points. The server must answer each request, and never with an error.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::client::Client;
use crate::repository;

const EDITS_PER_SCRIPT: usize = 6;
const DEBRIS: [&str; 24] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "<",
    ">",
    ".",
    "::",
    ";",
    ",",
    "@",
    "\"",
    "\"\"\"",
    "/*",
    "//",
    "\n#if A\n",
    "\n#endif\n",
    " class ",
    " function(",
    " case ",
    " x.",
    "é😀",
    "\n",
];

pub fn scripts(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join("tests/scripts").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "as"));
    paths.sort();
    paths
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// The damaged text, with the cursor at the damage.
    fn damage(&mut self, text: &str) -> String {
        let (before, after) = text.split_at(text.floor_char_boundary(self.below(text.len() + 1)));
        match self.below(8) {
            0 => format!("{before}‸"),
            1 | 2 => format!("{before}‸{}", &after[after.floor_char_boundary(self.below(40))..]),
            3 => format!("{before}{}‸{after}", &text[..text.floor_char_boundary(self.below(200))]),
            _ => format!("{before}{}‸{after}", DEBRIS[self.below(DEBRIS.len())]),
        }
    }
}

/// `OPHAN_SEED=n` tries other damage.
#[test]
fn damaged_scripts_are_answered_as_a_fresh_server_would_answer() {
    let seed = std::env::var("OPHAN_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut client, mut random, mut answers) = (Client::start(&[]), Random(seed), 0);
    for path in ["language", "errors"].into_iter().flat_map(scripts) {
        let Ok(mut text) = fs::read_to_string(&path).map(|text| text.replace('\r', "")) else { continue };
        let original = text.clone();
        client.set("main.as", &text);
        for edit in 0..EDITS_PER_SCRIPT {
            let marked = random.damage(if edit % 2 == 0 { &original } else { &text });
            text = marked.replace('‸', "");
            answers += usize::from(!client.set("main.as", &marked).items().is_empty());
            answers += usize::from(!client.hover().is_empty());
            for method in ["signatureHelp", "definition", "documentHighlight"] {
                client.ask(method, json!({}));
            }
        }
        let edited = (client.diagnostics("main.as"), client.ask("semanticTokens/full", json!({})));
        let fresh =
            (client.set("fresh.as", &text).diagnostics("fresh.as"), client.ask("semanticTokens/full", json!({})));
        assert_eq!(edited, fresh, "{text}");
        client.close("fresh.as");
    }
    assert!(answers > 100, "only {answers} requests found anything");
}

#[test]
fn the_deepest_nesting_is_survived() {
    let mut client = Client::start(&[]);
    for body in ["(".repeat(5000), "{".repeat(5000), "1+".repeat(24_000), "a.".repeat(30_000)] {
        client.set("main.as", &format!("void f() {{ {body}a‸ }}")).items();
        assert_ne!(client.diagnostics("main.as").len(), 0);
    }
}
