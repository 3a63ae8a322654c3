//! Turns a designer's names into identifiers that mean nothing else.
//!
//! A reload finds fields and enum values by name, so a name depends only on what it names, unless two collide.

use rustc_hash::{FxHashMap, FxHashSet};

/// The language's own words, the standard library's types, and what the compiler writes by itself.
const RESERVED: &str = "abstract and auto bool break case cast catch class const continue default delete do double \
    else enum explicit external false final float for foreach from funcdef function get if import in inout int int8 \
    int16 int32 int64 interface is mixin namespace not null or out override private property protected return set \
    shared super switch this true try typedef uint uint8 uint16 uint32 uint64 using void while xor \
    any array complex const_weakref coroutine datetime dictionary dictionaryIter dictionaryValue f64 file filesystem \
    grid ref string weakref throw Vector2 Vector3 Vector4 Quaternion Color \
    CometBehaviour CometEngine Debug Events ExecutionResult FlowNode GraphNode GraphUpdater Graphs PureNode \
    ScriptNode Time FieldOf IsRunning OnEntry OnReload ResolveInput ResumeEntry StartGraph StopGraph Subscribe \
    UpdateGraph graphIsRunning graphIsStarting opAssign node pin variable";

const MAX_LENGTH: usize = 64;

pub(crate) fn reserved() -> FxHashSet<String> {
    RESERVED.split_whitespace().map(String::from).collect()
}

/// Joins the ASCII words of any text, each after the first with a capital: `gold reward!` gives `goldReward`.
pub(crate) fn identifier(text: &str, fallback: &str) -> String {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut name = words.next().unwrap_or(fallback).to_owned();
    name.extend(words.map(capitalised));
    name.truncate(MAX_LENGTH);
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `GetPosition` gives `getPosition`, and `AND` gives `and`.
pub(crate) fn uncapitalised(word: &str) -> String {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    word[..capitals].to_ascii_lowercase() + &word[capitals..]
}

/// The names that one scope has given out.
#[derive(Clone)]
pub(crate) struct Names<'a> {
    reserved: &'a FxHashSet<String>,
    /// With the last suffix that was tried on each.
    taken: FxHashMap<String, u32>,
}

impl<'a> Names<'a> {
    pub fn new(reserved: &'a FxHashSet<String>) -> Self {
        Self { reserved, taken: FxHashMap::default() }
    }

    fn is_free(&self, name: &str) -> bool {
        !self.reserved.contains(name) && !self.taken.contains_key(name)
    }

    /// `wanted` if that is free, and else `wanted_2`, `wanted_3` and so on.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.is_free(&name) {
            let suffix = self.taken.entry(wanted.into()).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    /// A name for each text. Those that can keep theirs choose first, and the order of the texts plays no part.
    pub fn for_all(&mut self, texts: &[&str], fallback: &str) -> Vec<String> {
        let mut names: Vec<_> = texts.iter().map(|text| identifier(text, fallback)).collect();
        let mut order = Vec::from_iter(0..texts.len());
        order.sort_by_key(|&index| (names[index] != texts[index] || !self.is_free(texts[index]), texts[index]));
        for index in order {
            // Texts that lose letters, as all Cyrillic ones do, must not trade names when another is added.
            if !texts[index].is_ascii() {
                let digest = texts[index].bytes().fold(0u16, |sum, byte| sum.wrapping_mul(257) ^ u16::from(byte));
                names[index] = format!("{}_{digest:04x}", names[index]);
            }
            names[index] = self.fresh(&names[index]);
        }
        names
    }
}
