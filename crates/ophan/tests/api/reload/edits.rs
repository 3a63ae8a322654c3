//! Applies random edits to classes under a random graph of objects, and compares all that survives with a model.

use std::collections::BTreeMap;

use ophan::{Backend, Engine, Result};

const SEEDS: u64 = 12;
const EDITS: usize = 8;
const CLASSES: usize = 4;
const OBJECTS: usize = 14;
/// Each widens to all that follow it.
const NUMBERS: [&str; 4] = ["int8", "int", "int64", "double"];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number(usize),
    Text,
    Colour,
    /// To that class.
    Handle(usize),
    List,
    Table,
    Boxed,
    Weak,
    Delegate,
}

#[derive(Clone)]
struct Field {
    name: String,
    kind: Kind,
    initial: usize,
}

/// A number, the digits of a text, the name of a colour, or the index of an object.
type Value = Option<usize>;

#[derive(Clone, Default)]
struct Program {
    /// Each is an earlier class.
    bases: [Option<usize>; CLASSES],
    fields: [Vec<Field>; CLASSES],
    colours: Vec<usize>,
    names: usize,
}

impl Field {
    fn declaration(&self) -> String {
        let Self { name, initial, .. } = self;
        match self.kind {
            Kind::Number(width) => format!("{} {name} = {initial};", NUMBERS[width]),
            Kind::Text => format!("string {name} = '{initial}';"),
            Kind::Colour => format!("Colour {name} = Colour{initial};"),
            Kind::Handle(class) => format!("C{class}@ {name};"),
            Kind::List => format!("array<Root@> {name};"),
            Kind::Table => format!("dictionary {name};"),
            Kind::Boxed => format!("ref {name};"),
            Kind::Weak => format!("weakref<Root> {name};"),
            Kind::Delegate => format!("Find@ {name};"),
        }
    }

    fn is_link(&self) -> bool {
        !matches!(self.kind, Kind::Number(_) | Kind::Text | Kind::Colour)
    }

    fn first_value(&self) -> Value {
        (!self.is_link()).then_some(self.initial)
    }

    /// A statement that gives `place` a value, and an expression that is true while it has that value.
    fn set_and_check(&self, place: &str, value: Value) -> (String, String) {
        let (n, to) = (value.unwrap_or(0), value.map_or("null".into(), |n| format!("all[{n}]")));
        let plain = |text: String| (format!("{place} = {text}"), format!("{place} == {text}"));
        match self.kind {
            Kind::Number(_) => plain(n.to_string()),
            Kind::Text => plain(format!("'{n}'")),
            Kind::Colour => plain(format!("Colour{n}")),
            Kind::Handle(class) => (format!("@{place} = cast<C{class}>({to})"), format!("{place} is {to}")),
            Kind::List => (format!("{place} = {{{to}}}"), format!("first({place}) is {to}")),
            Kind::Table => (format!("@{place}['k'] = {to}"), format!("cast<Root>({place}['k']) is {to}")),
            Kind::Boxed => (format!("@{place} = {to}"), format!("cast<Root>({place}) is {to}")),
            Kind::Weak => (format!("@{place} = {to}"), format!("{place}.get() is {to}")),
            Kind::Delegate => (format!("@{place} = Find({to}.find)"), format!("call({place}) is {to}")),
        }
    }
}

impl Program {
    fn text(&self) -> String {
        let colours: Vec<_> = self.colours.iter().map(|name| format!("Colour{name}")).collect();
        let class = |class: usize| {
            let base = self.bases[class].map_or("Root".into(), |base| format!("C{base}"));
            format!(
                "class C{class} : {base} {{ {} }}\n",
                self.fields[class].iter().map(Field::declaration).collect::<String>()
            )
        };
        format!(
            "enum Colour {{ {} }} funcdef Root@ Find(); class Root {{ Root@ find() {{ return this; }} }} array<Root@> all;
             Root@ first(array<Root@>@ list) {{ return list.isEmpty() ? null : list[0]; }}
             Root@ call(Find@ find) {{ return find is null ? null : find(); }}\n{}",
            colours.join(", "),
            (0..CLASSES).map(class).collect::<String>()
        )
    }

    fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&class| self.bases[class])
    }

    fn all_fields(&self, class: usize) -> impl Iterator<Item = &Field> {
        self.lineage(class).flat_map(|class| &self.fields[class])
    }

    fn fits(&self, field: &Field, class: usize) -> bool {
        if let Kind::Handle(wanted) = field.kind { self.lineage(class).any(|each| each == wanted) } else { true }
    }

    fn add_field(&mut self, random: &mut Random) {
        let (class, name) = (random.below(CLASSES), format!("f{}", self.names));
        let at = random.below(self.fields[class].len() + 1);
        self.fields[class].insert(at, Field { name, kind: random_kind(random), initial: random.below(3) });
        self.names += 1;
    }

    fn edit(&mut self, random: &mut Random) {
        let (class, other) = (random.below(CLASSES), random.below(CLASSES));
        let Some(at) = self.fields[class].len().checked_sub(1).map(|last| random.below(last + 1)) else {
            return self.add_field(random);
        };
        let field = &mut self.fields[class][at];
        match (random.below(8), field.kind) {
            (0, _) => drop(self.fields[class].remove(at)),
            (1, _) => self.fields[class].swap(0, at),
            (2, _) => {
                let field = self.fields[class].remove(at);
                self.fields[other].push(field);
            }
            (3, Kind::Number(_)) => field.kind = Kind::Number(random.below(NUMBERS.len())),
            (3, _) => field.kind = Kind::Number(0),
            (4, _) => field.initial = random.below(3),
            (5, _) => self.bases[class] = Some(other).filter(|&base| base < class),
            (6, _) => self.colours.swap(0, random.below(3)),
            _ => self.add_field(random),
        }
    }

    /// What an object of `class` has in each field after a reload to `new`.
    fn carry(
        &self,
        new: &Self,
        classes: &[usize],
        class: usize,
        values: &BTreeMap<String, Value>,
    ) -> BTreeMap<String, Value> {
        let carry = |field: &Field| {
            let old =
                self.all_fields(class).find(|old| old.name == field.name).filter(|old| match (old.kind, field.kind) {
                    (Kind::Number(from), Kind::Number(to)) => from <= to && old.initial == field.initial,
                    (from, to) => from == to && (field.is_link() || old.initial == field.initial),
                });
            let value = old.map_or(field.first_value(), |old| values[&old.name]);
            (field.name.clone(), value.filter(|&to| !field.is_link() || new.fits(field, classes[to])))
        };
        new.all_fields(class).map(carry).collect()
    }
}

fn random_kind(random: &mut Random) -> Kind {
    let (number, handle) = (Kind::Number(random.below(NUMBERS.len())), Kind::Handle(random.below(CLASSES)));
    [
        number,
        number,
        handle,
        handle,
        Kind::Text,
        Kind::Colour,
        Kind::List,
        Kind::Table,
        Kind::Boxed,
        Kind::Weak,
        Kind::Delegate,
    ][random.below(11)]
}

fn play(seed: u64) -> Result<()> {
    let (mut random, mut program) = (Random(seed), Program { colours: vec![0, 1, 2], ..Program::default() });
    (0..16).for_each(|_| program.add_field(&mut random));
    let engine = Engine::builder().backend(Backend::Vm).build()?;
    let mut module = engine.load(program.text())?;
    let classes: Vec<_> = (0..OBJECTS).map(|_| random.below(CLASSES)).collect();
    module.eval::<()>(&classes.iter().map(|class| format!("all.insertLast(C{class}());")).collect::<String>())?;
    let held = module.get::<Vec<ophan::ScriptObject>>("all")?;
    let first_values =
        |&class: &usize| program.all_fields(class).map(|it| (it.name.clone(), it.first_value())).collect();
    let mut model: Vec<BTreeMap<_, _>> = classes.iter().map(first_values).collect();
    let place = |at: usize, field: &Field| format!("cast<C{}>(all[{at}]).{}", classes[at], field.name);

    for _ in 0..EDITS {
        let mut statements = String::new();
        for (at, values) in model.iter_mut().enumerate() {
            for field in program.all_fields(classes[at]) {
                let value = random.below(if field.kind == Kind::Colour { 3 } else { OBJECTS });
                if random.below(3) == 0 && program.fits(field, classes[value]) {
                    statements += &(field.set_and_check(&place(at, field), Some(value)).0 + ";\n");
                    values.insert(field.name.clone(), Some(value));
                }
            }
        }
        module.eval::<()>(&statements)?;

        let old = program.clone();
        (0..=random.below(5)).for_each(|_| program.edit(&mut random));
        module.reload(program.text())?;
        let mut checks = String::new();
        for (at, values) in model.iter_mut().enumerate() {
            *values = old.carry(&program, &classes, classes[at], values);
            for field in program.all_fields(classes[at]) {
                let check = field.set_and_check(&place(at, field), values[&field.name]).1;
                checks += &format!("if (!({check})) throw(\"{check}\");\n");
            }
        }
        module.eval::<()>(&checks)?;
        assert!(module.get::<Vec<ophan::ScriptObject>>("all")? == held);
    }
    drop(held);
    super::assert_frees_all(&engine, &module)
}

#[test]
fn random_edits_keep_every_value_and_identity() {
    (0..SEEDS).for_each(|seed| play(seed).unwrap_or_else(|error| panic!("with seed {seed}: {error}")));
}
