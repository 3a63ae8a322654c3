//! Writes a well-typed program. It is free to raise exceptions, and to run out of fuel or depth.

mod forms;

use std::collections::BTreeSet;
use std::fmt::Write;

use self::forms::{ARRAYS, Forms, HANDLES, INTEGERS, Type, VALUES, element};
use crate::Choices;

const MOST_FUNCTIONS: usize = 5;
/// Enough for `auto` to compile a loop and enter it in the middle, or to compile what it calls.
const HOT_TURNS: usize = 40_000;

#[derive(Clone, Copy)]
pub struct Style {
    /// It does the same in C++ AngelScript, and shows nothing of when its objects die.
    pub is_portable: bool,
    /// It calls `yield`.
    pub waits: bool,
}

pub struct Program {
    style: Style,
    /// Each function's result and text. One calls only those before it.
    functions: Vec<(Type, String)>,
}

impl Program {
    pub fn new(style: Style, choices: &mut Choices) -> Self {
        let mut program = Self { style, functions: Vec::new() };
        for _ in 0..=choices.below(MOST_FUNCTIONS) {
            let result = any_type(choices);
            program.functions.push((result, Writer::function(&program.functions, result, style, choices)));
        }
        program
    }

    /// Gives one function another body.
    pub fn rewrite(&mut self, choices: &mut Choices) {
        let index = choices.below(self.functions.len());
        let text = Writer::function(&self.functions[..index], self.functions[index].0, self.style, choices);
        self.functions[index].1 = text;
    }

    /// `rounds` calls each function a few times. `main` does that too, and then lets one raise.
    pub fn text(&self) -> String {
        let mut text = format!("const bool PORTABLE = {};\n{}", self.style.is_portable, include_str!("prelude.as"));
        let types = BTreeSet::from_iter([INTEGERS, VALUES, HANDLES, ARRAYS].concat());
        for ty in types.into_iter().filter(|ty| forms::places(ty) == ["spare_T"] || element(ty).is_some()) {
            let value = match ty {
                "bool" => "false",
                "dictionary@" => "table",
                _ if element(ty).is_some() => forms::arrays(ty)[0],
                _ => "3",
            };
            let _ = writeln!(text, "{ty} {} = {value};", spare(ty));
        }
        text.extend(self.functions.iter().map(|(_, function)| function.as_str()));
        text += "void rounds(dictionary@) {\nfor (int round = 0; round < 6; round++) {\n";
        for index in 0..self.functions.len() {
            let _ = writeln!(text, "try {{ f{index}(round, \"text\", Node(round)); }} catch {{ caught(); }}");
        }
        let (pause, start) = if self.style.waits { ("yield();", "createCoRoutine(rounds, null);") } else { ("", "") };
        let last = if self.style.is_portable { "" } else { "f0(1, gs, shared);" };
        text + &format!("settle(); {pause}\n}}\n}}\nvoid main() {{\n{start} rounds(null); {last}\n}}\n")
    }
}

fn any_type(choices: &mut Choices) -> Type {
    let family = choices.one_of(&[VALUES, VALUES, VALUES, HANDLES, ARRAYS]);
    choices.one_of(family)
}

/// The global that is the place of a type for which the prelude has none.
fn spare(ty: Type) -> String {
    format!("spare_{}", ty.replace("[]", "s").replace('@', ""))
}

/// Writes one function.
struct Writer<'a, 'b> {
    choices: &'a mut Choices<'b>,
    style: Style,
    callable: &'a [(Type, String)],
    result: Type,
    text: String,
    /// The variables in scope, and the elements that the enclosing loops are at.
    places: Vec<(String, Type)>,
    counters: Vec<String>,
    name_count: usize,
}

impl<'a, 'b> Writer<'a, 'b> {
    fn function(callable: &'a [(Type, String)], result: Type, style: Style, choices: &'a mut Choices<'b>) -> String {
        let text = format!("{result} f{}(int i, string s, Node@ h) {{\n", callable.len());
        let places = [("i", "int"), ("s", "string"), ("h", "Node@")].map(|(name, ty)| (name.to_owned(), ty)).into();
        let mut writer = Self { choices, style, callable, result, text, places, counters: Vec::new(), name_count: 0 };
        // Small ones get inlined.
        for _ in 0..writer.choices.one_of(&[0, 1, 2, 3, 5, 8]) {
            writer.statement(3);
        }
        writer.line("return <T>;\n}", result);
        writer.text
    }

    fn statement(&mut self, depth: usize) {
        match self.choices.below(if depth == 0 { 14 } else { 24 }) {
            0..7 => {
                let form = self.form(forms::STATEMENTS);
                self.line(form, self.result);
            }
            7..10 => {
                let ty = any_type(self.choices);
                self.declare("<T>", ty);
            }
            10 if !self.callable.is_empty() => {
                let callee = self.choices.below(self.callable.len());
                self.declare(&format!("f{callee}(<int>, <string>, <Node@>)"), self.callable[callee].0);
            }
            11 if self.style.waits => self.text += "yield();\n",
            12 if !self.counters.is_empty() => {
                let jump = self.choices.one_of(&["if (<bool>) break;", "if (<bool>) continue;"]);
                self.line(jump, self.result);
            }
            10..13 => {
                let (array, ty) = self.array();
                self.change(&array, ty);
            }
            13 => self.line("if (<bool>) return <T>;", self.result),
            14 | 15 => {
                self.line("if (<bool>)", self.result);
                self.block(depth);
                self.text += "else ";
                self.block(depth);
            }
            16..19 => self.loop_over_array(depth),
            19 | 20 => self.counted_loop(depth),
            21 => {
                self.line("switch (<int> & 3) {", self.result);
                for label in ["case 0:", "case 1:", "default:"] {
                    self.text += label;
                    self.block(depth);
                    self.text += self.choices.one_of(&["break;\n", ""]);
                }
                self.text += "}\n";
            }
            _ => {
                // In C++, a `try` also catches what a call just before it raises.
                self.text += "gj++; try ";
                self.block(depth);
                self.text += "catch ";
                self.block(depth);
            }
        }
    }

    fn block(&mut self, depth: usize) {
        self.scope(|writer| (0..=writer.choices.below(3)).for_each(|_| writer.statement(depth - 1)));
    }

    fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let (places, counters) = (self.places.len(), self.counters.len());
        self.text += "{\n";
        inside(self);
        self.text += "}\n";
        self.places.truncate(places);
        self.counters.truncate(counters);
    }

    fn name(&mut self) -> String {
        self.name_count += 1;
        format!("v{}", self.name_count)
    }

    fn declare(&mut self, value: &str, ty: Type) {
        let name = self.name();
        self.line(&format!("T {name} = {value};"), ty);
        self.places.push((name, ty));
    }

    /// A hot loop does most of its statements only now and then, which keeps the output short.
    fn counted_loop(&mut self, depth: usize) {
        let (counter, is_hot) = (self.name(), self.counters.is_empty() && self.choices.one_in(6));
        let turns = if is_hot { format!("(i == 1 ? {HOT_TURNS} : 3)") } else { "3".into() };
        let _ = write!(self.text, "for (int {counter} = 0; {counter} < {turns}; {counter}++) ");
        self.scope(|writer| {
            writer.counters.push(counter.clone());
            if is_hot {
                let work = writer.choices.one_of(&["i ^= twice($k) & 0;", "gl += ints[$k & 1];", "gd += <=double>;"]);
                writer.line(&format!("{work}\nif ($k % 9000 < 2)").replace("$k", &counter), "int");
            }
            writer.block(depth);
        });
    }

    /// Its body indexes that array, and others that may be the same one, and changes their lengths.
    fn loop_over_array(&mut self, depth: usize) {
        let ((array, ty), counter) = (self.array(), self.name());
        let item = element(ty).expect("it is an array");
        let spell = |form: &str| form.replace("$a", &array).replace("$k", &counter);
        let usual = self.form(forms::LOOPS);
        let head = if self.choices.one_in(8) { "foreach (E $k_item, uint $k : $a)" } else { usual };
        self.line(&spell(head), ty);
        self.scope(|writer| {
            writer.counters.push(counter.clone());
            for _ in 0..=writer.choices.below(4) {
                let indexed = if writer.choices.one_in(4) { writer.array_of(ty) } else { array.clone() };
                let place = spell(&format!("{indexed}[{}]", writer.choices.one_of(forms::INDICES)));
                match writer.choices.below(8) {
                    0 | 1 => writer.declare(&place, item),
                    2 | 3 => writer.line(&format!("{}{place} = <T>;", if item == "Node@" { "@" } else { "" }), item),
                    4 => writer.change(&indexed, ty),
                    5 => writer.line(&spell("if (<bool>) $k++;"), ty),
                    _ => writer.statement(depth - 1),
                }
                writer.places.push((place, item));
            }
        });
    }

    fn array(&mut self) -> (String, Type) {
        let ty = self.choices.one_of(ARRAYS);
        (self.array_of(ty), ty)
    }

    fn array_of(&mut self, ty: Type) -> String {
        self.known_place(ty).unwrap_or_else(|| self.choices.one_of(forms::arrays(ty)).into())
    }

    fn change(&mut self, array: &str, ty: Type) {
        let form = self.form(forms::ARRAY_CHANGES);
        self.line(&form.replace("$a", array), ty);
    }

    fn line(&mut self, template: &str, ty: Type) {
        let depth = self.choices.one_of(&[0, 1, 1, 2, 2, 3]);
        let line = self.fill(template, ty, depth);
        let _ = writeln!(self.text, "{line}");
    }

    fn form(&mut self, forms: Forms) -> &'static str {
        let form = self.choices.one_of(forms);
        form.strip_prefix(['!', '?']).map_or(form, |rest| if self.style.is_portable { forms[0] } else { rest })
    }

    fn fill(&mut self, template: &str, ty: Type, depth: usize) -> String {
        let mut named = vec![("T", ty), ("E", element(ty).unwrap_or(ty))];
        let numbers = &["int", "double", "float", "uint", "int64", "uint64", "uint8", "int16"][..];
        for (name, family) in [("I", INTEGERS), ("N", numbers), ("V", VALUES), ("H", HANDLES)] {
            if template.contains(&format!("{name}>")) {
                named.push((name, self.choices.one_of(family)));
            }
        }
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (mut text, mut rest) = (String::new(), template);
        while let Some(next) = rest.chars().next() {
            let hole = rest.strip_prefix('<').and_then(|inside| inside.split_once('>'));
            let hole = hole.filter(|_| !text.ends_with(is_word)).and_then(|(inside, after)| {
                let name = inside.trim_start_matches('=');
                let known = [VALUES, HANDLES, ARRAYS].into_iter().flatten().map(|&ty| (ty, ty));
                named.iter().copied().chain(known).find(|it| it.0 == name).map(|(_, ty)| (inside, ty, after))
            });
            if let Some((inside, ty, after)) = hole {
                let filled = if inside.starts_with('=') { self.place(ty, depth) } else { self.expression(ty, depth) };
                let is_wild = self.style.is_portable && inside == "N" && matches!(ty, "float" | "double");
                text += &if is_wild { format!("{ty}(tame({filled}))") } else { filled };
                rest = after;
                continue;
            }
            let (word, after) = rest.split_at(rest.find(|it| !is_word(it)).unwrap_or(rest.len()).max(next.len_utf8()));
            match named.iter().find(|it| it.0 == word) {
                Some((_, ty)) => text += ty,
                None if word == "spare_T" => text += &spare(ty),
                None => text += word,
            }
            rest = after;
        }
        text
    }

    fn known_place(&mut self, ty: Type) -> Option<String> {
        let known: Vec<_> = self.places.iter().rev().filter(|place| place.1 == ty).collect();
        (!known.is_empty() && !self.choices.one_in(3)).then(|| self.choices.one_of(&known).0.clone())
    }

    fn place(&mut self, ty: Type, depth: usize) -> String {
        self.known_place(ty).unwrap_or_else(|| {
            let form = if depth == 0 { forms::places(ty)[0] } else { self.form(forms::places(ty)) };
            self.fill(form, ty, depth.saturating_sub(1))
        })
    }

    fn expression(&mut self, ty: Type, depth: usize) -> String {
        let callee = self.callable.iter().rposition(|function| function.0 == ty).filter(|_| !self.style.is_portable);
        let form = match (self.choices.below(if depth == 0 { 4 } else { 14 }), callee) {
            (0, _) => self.form(forms::literals(ty)).into(),
            (1, _) if INTEGERS.contains(&ty) && !self.counters.is_empty() => {
                format!("T({})", self.choices.one_of(&self.counters))
            }
            (1, _) if element(ty).is_some() => format!("handle({})", self.array_of(ty)),
            (1..4, _) => return self.place(ty, depth),
            (4, _) => "(<bool> ? <T> : <T>)".into(),
            (5, Some(callee)) => format!("f{callee}(<int>, <string>, <Node@>)"),
            (6..10, _) if ty == "int" => self.form(forms::INTS).into(),
            _ => self.form(forms::expressions(ty)).into(),
        };
        self.fill(&form, ty, depth.saturating_sub(1))
    }
}
