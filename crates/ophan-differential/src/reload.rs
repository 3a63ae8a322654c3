//! Reloads a program whose tasks are waiting. It goes on alike in every mode and leaks nothing, and neither a reload
//! that fails nor one that only moves things about changes what it does.
//!
//! Input that starts with `/` is two scripts with a form feed between them. Any other generates a program and its edits.

use std::task::Poll;

use ophan::{Error, Module, Task};

use crate::Choices;
use crate::front_end::{dialect, halves, is_repeatable};
use crate::generate::{Program, Style};
use crate::modes::{Mode, OPTIMISED, PLAIN, Transcript, assert_same, tear_down};

const BUDGET: u64 = 100_000;
const MOST_TURNS: usize = 300;

/// Replacements in a generated program that keep all its state and its meaning.
const HARMLESS_EDITS: &[(&str, &str)] = &[
    ("    int id = ", "    double wide = 2;\n    string pad = \"pad\";\n    int id = "),
    ("    Node@ next;\n", "    Node@ next;\n    Shape@ unused;\n"),
    ("    int first = 1;\n    string second;", "    string second;\n    int first = 1;"),
    ("    int side = 3;", "    Pair corner;\n    dictionary notes;\n    int side = 3;"),
    ("    int area(int scale) { return n", "    void early() {}\n    int area(int scale) { return n"),
    ("class Leaf : Node {", "class Leaf : Node {\n    int8 veins = 5;"),
    ("final class Square", "class Square"),
    ("int deep(", "class Fancy : Node { int area(int) override { return 0; } }\nint deep("),
    ("enum Mood", "\n\nint[] extra = {1};\nenum Mood"),
    ("return 2 * x;", "return x + x;"),
];
/// Those that lose or change something, or that fail.
const OTHER_EDITS: &[(&str, &str)] = &[
    ("Leaf", "Twig"),
    ("Square", "Box"),
    ("Pair", "Couple"),
    ("Shape", "Form"),
    ("Rule", "Law"),
    ("Node", "Knot"),
    ("next", "after"),
    ("area", "extent"),
    ("twice", "doubled"),
    ("table", "ledger"),
    ("Calm, Wary = 2, Angry", "Angry, Calm, Wary"),
    ("Angry", "Cross"),
    ("uint8 small", "uint16 small"),
    ("uint8", "uint16"),
    ("int side", "double side"),
    ("int64 gl = 5", "int8 gl = 5"),
    ("int n = 0", "int n = forget()"),
    ("Node@ next;", "Node@ next = shared;"),
    ("Node@ shared = Node(4)", "Node@ shared = Leaf(5)"),
    ("{5, 6, 7, 8}", "{8, 7}"),
    ("x - gi", "x + gj"),
    ("    Pair pair;", "    Pair pair;\n    int risky = 10 / (gi & 1);"),
    ("any box;", "any box;\nNode@ kept = pick(shared, null);\nint risky = ints[9];"),
    ("any box;", "any box;\nvoid OnReload() { nodes.reverse(); forget(); }"),
    ("    Node() {}", "    Node() {}\n    void OnReload() { @next = null; print(\"again \"); }"),
    ("any box;", "any box"),
];

struct Case {
    versions: Vec<String>,
    /// The fuel of a turn, for tasks that are paused wherever they are.
    slice: Option<u64>,
    turns_between: usize,
    mode: Mode,
    is_generated: bool,
    is_harmless: bool,
}

impl Case {
    fn generated(choices: &mut Choices) -> Self {
        let (mode, is_harmless) = (choices.one_of(&OPTIMISED), choices.one_in(3));
        // Even a harmless edit changes what fuel a constructor takes, and so where a turn ends.
        let slice = (!is_harmless && choices.one_in(2)).then(|| 1 + choices.below(60) as u64);
        let turns_between = 1 + choices.below(3);
        let edits: Vec<Vec<_>> = (0..=choices.below(3)).map(|_| pick_edits(is_harmless, choices)).collect();
        let mut program = Program::new(Style { is_portable: is_harmless, waits: true }, choices);
        let text = |program: &Program| program.text().replace("createCoRoutine(rounds, null);", "");
        let mut versions = vec![text(&program)];
        for edits in edits {
            if !is_harmless && choices.one_in(2) {
                program.rewrite(choices);
            }
            versions.push(edits.iter().fold(text(&program), |text, (from, to)| text.replace(from, to)));
        }
        Self { versions, slice, turns_between, mode, is_generated: true, is_harmless }
    }

    fn written(bytes: &[u8]) -> Self {
        let [old, new] = <[_; 2]>::from(halves(bytes)).map(|half| String::from_utf8_lossy(half).into_owned());
        Self {
            versions: vec![old.clone(), new, old],
            slice: Some(1 + bytes.len() as u64 % 7),
            turns_between: 1,
            mode: OPTIMISED[usize::from(bytes.len().is_multiple_of(8))],
            is_generated: false,
            is_harmless: false,
        }
    }

    /// What the scripts print, and what the host sees. There is nothing if the first version does not load.
    fn observe(&self, mode: Mode, reloads: &[String]) -> Option<(String, Events)> {
        let (transcript, mut events) = (Transcript::default(), Events::default());
        let builder = transcript.builder(mode).dialect(dialect(&self.versions[0])).stress_heap(self.stresses_heap());
        let engine = builder.time_slicing(self.slice.is_some()).build().expect("it needs no folder");
        engine.set_budget(BUDGET);
        let mut module = engine.load(&self.versions[0]).inspect_err(|it| assert!(!self.is_generated, "{it}")).ok()?;
        let mut tasks = Vec::new();
        for turn in 0..MOST_TURNS {
            if turn.is_multiple_of(self.turns_between) {
                let index = turn / self.turns_between;
                if let Some(version) = index.checked_sub(1).and_then(|index| reloads.get(index)) {
                    events.reload(&mut module, version);
                }
                if index < self.versions.len() {
                    tasks.extend(module.function::<(), ()>("main").and_then(|main| main.start(())));
                }
            }
            tasks.retain_mut(|task| self.resume(task, &transcript, &mut events));
        }
        drop(tasks);
        events.is_cut_short |= engine.budget() == 0;
        let kept = tear_down(engine, &module);
        // A written destructor can make garbage for ever.
        assert!(kept == 0 || !self.is_generated, "\n{}\n// {kept} bytes are never freed", self.script());
        Some((transcript.text(), events))
    }

    /// Says whether the task goes on.
    fn resume(&self, task: &mut Task<()>, transcript: &Transcript, events: &mut Events) -> bool {
        let turn = if let Some(fuel) = self.slice { task.resume_for(fuel) } else { task.resume() };
        match &turn {
            Err(Error::ModuleGone) => events.is_cut_short = true,
            Err(Error::Exception(uncaught)) if self.is_harmless => transcript.note(uncaught.message()),
            Err(error) => transcript.note_error(error),
            Ok(_) => {}
        }
        matches!(turn, Ok(Poll::Pending))
    }

    fn stresses_heap(&self) -> bool {
        self.versions[0].len().is_multiple_of(2)
    }

    fn script(&self) -> String {
        let Self { slice, turns_between, .. } = self;
        format!("{}\n// a slice of {slice:?}, {turns_between} turns between", self.versions.join("// Reloaded as:\n"))
    }
}

#[derive(Default)]
struct Events {
    reloads: String,
    /// A task was stopped, or the fuel ran out.
    is_cut_short: bool,
    /// A reload has taken place, or its initialisers have run.
    has_had_effect: bool,
}

impl Events {
    fn reload(&mut self, module: &mut Module, version: &str) {
        let outcome = module.reload(version);
        self.has_had_effect |= !matches!(outcome, Err(Error::Compile(_)));
        self.reloads += &match outcome {
            Ok(reloaded) => format!("{:?} {}\n", reloaded.losses(), reloaded.exceptions().len()),
            Err(error) => format!("{error}\n"),
        };
    }
}

fn pick_edits(is_harmless: bool, choices: &mut Choices) -> Vec<(&'static str, &'static str)> {
    let mut edits: Vec<_> = HARMLESS_EDITS.iter().copied().filter(|_| choices.one_in(3)).collect();
    edits.extend((0..if is_harmless { 0 } else { choices.below(4) }).map(|_| choices.one_of(OTHER_EDITS)));
    edits
}

pub fn check(bytes: &[u8]) {
    let case = if bytes.starts_with(b"/") { Case::written(bytes) } else { Case::generated(&mut Choices::new(bytes)) };
    let Some((expected, events)) = case.observe(PLAIN, &case.versions[1..]) else { return };
    let (script, again) = (case.script(), |mode, reloads| case.observe(mode, reloads).expect("it loaded before"));
    if !is_repeatable(&script) {
        return;
    }
    let (found, other_events) = again(case.mode, &case.versions[1..]);
    assert_same(&events.reloads, &other_events.reloads, format_args!("what {:?} loses", case.mode), &script);
    assert_same(&expected, &found, format_args!("{:?}", case.mode), &script);
    if (case.is_harmless || !events.has_had_effect) && !events.is_cut_short {
        assert_same(&again(PLAIN, &[]).0, &expected, "the reloaded run", &script);
    }
}

#[test]
fn each_edit_finds_its_place() {
    let text = Program::new(Style { is_portable: false, waits: true }, &mut Choices::new(&[])).text() + "x - gi";
    let lost: Vec<_> = HARMLESS_EDITS.iter().chain(OTHER_EDITS).filter(|(from, _)| !text.contains(from)).collect();
    assert!(lost.is_empty(), "{lost:?}");
}
