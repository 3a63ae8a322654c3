//! Variables and their parts. One is changed by running an assignment to it, so the language's rules apply.

use std::fmt;
use std::ops::Range;

use ophan_runtime::{Family, InRuntime, Location, Value};
use ophan_types::{FuncDef, TypeKind};

use super::Frame;
use crate::show::{Parts, Step, describe, own_type};
use crate::{Error, Result};

/// What the snippets that read and assign call the start of a path.
const BASE: &str = "__base";

/// A variable, a part of one, or the result of an evaluation, with the value that it had when this was made.
///
/// It keeps that value alive, so drop it before the scripts go on.
#[derive(Clone)]
pub struct Variable {
    frame: Frame,
    name: String,
    value: Value,
    /// A variable, and the way from there to this, such as `.position.x`.
    path: Option<(Base, String)>,
}

#[derive(Clone)]
enum Base {
    Variable(Location),
    /// An object, under its own type.
    Object(Value),
}

impl Variable {
    pub(super) fn root(frame: &Frame, name: String, location: Location) -> Self {
        let value = location.get();
        Self { frame: frame.clone(), name, value, path: Some((Base::Variable(location), String::new())) }
    }

    pub(super) fn computed(frame: &Frame, name: String, value: Value) -> Self {
        Self { frame: frame.clone(), name, value, path: None }
    }

    /// Such as `speed`, `[3]` or `["key"]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its declared type, as a script writes it.
    pub fn type_name(&self) -> String {
        self.value.type_info().name()
    }

    /// Its value, which [`erased::read`](crate::erased::read) turns into a Rust one.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// How many fields, properties, elements or entries it has.
    pub fn part_count(&self) -> usize {
        Parts::of(self.value.view()).map_or_else(|| self.properties().len(), |parts| parts.len())
    }

    /// Whether its parts are those of a container, and so may be many.
    pub fn is_container(&self) -> bool {
        Parts::of(self.value.view()).is_some_and(|parts| parts.is_container())
    }

    /// Those of its parts that are in `range`. The parts of a bound type are its properties, whose getters this calls.
    pub fn parts(&self, range: Range<usize>) -> Vec<Self> {
        let base = own_type(self.value.view()).map(|object| (Base::Object(object), String::new()));
        let base = base.as_ref().or(self.path.as_ref());
        let path = |step: &Step| base.map(|(base, way)| (base.clone(), format!("{way}{}", step.accessor())));
        let part = |(step, value): (Step, Value)| Self {
            frame: self.frame.clone(),
            name: step.to_string(),
            value,
            path: path(&step),
        };
        // Unlike an object, a plain value is a copy, and a part may have been assigned since it was made.
        let is_plain = self.value.type_info().family() == Family::Plain;
        let fresh = self.path.as_ref().filter(|_| is_plain).and_then(|path| self.run(path, |path| path).ok());
        match Parts::of(
            fresh.as_ref().filter(|it| it.type_info().family() == Family::Plain).unwrap_or(&self.value).view(),
        ) {
            Some(parts) => parts.get(range).into_iter().map(part).collect(),
            None => {
                let steps = self.properties().into_iter().take(range.end).skip(range.start).map(Step::Field);
                let read = |step: Step| self.run(&path(&step)?, |path| path).ok().map(|value| (step, value));
                steps.filter_map(read).map(part).collect()
            }
        }
    }

    /// Assigns it an expression, which is evaluated in its frame, and reads it again.
    pub fn assign(&mut self, expression: &str) -> Result<()> {
        let path = self.path.as_ref().ok_or_else(|| Error::lookup(format!("`{}` is not a variable", self.name)))?;
        let handle = if self.value.type_info().family() == Family::Handle { "@" } else { "" };
        self.run(path, |path| format!("{handle}{path} = {expression}\n;"))?;
        self.value = self.run(path, |path| path)?;
        Ok(())
    }

    fn run(&self, (base, way): &(Base, String), snippet: impl FnOnce(String) -> String) -> Result<Value> {
        let location = match base {
            Base::Variable(location) => location.clone(),
            Base::Object(object) => Location::holding(object).map_err(|it| Error::lookup(it.to_string()))?,
        };
        self.frame.run(&snippet(format!("{BASE}{way}")), Some((BASE, &location)))
    }

    /// The names of a bound type's properties that take no index.
    fn properties(&self) -> Vec<String> {
        let Some(object) = own_type(self.value.view()) else { return Vec::new() };
        let (id, registry) = (object.type_info().ty().id, object.type_info().runtime().registry());
        let is_getter = |def: &&FuncDef| def.traits.is_property && def.signature.params.is_empty();
        let types = registry.lineage(id).filter(|&id| matches!(registry[id].kind, TypeKind::Host));
        let methods = types.flat_map(|id| &registry[id].methods).map(|&id| &registry[id]);
        methods.filter(is_getter).filter_map(|def| def.name.strip_prefix("get_")).map(String::from).collect()
    }
}

/// The value on one line, as [`describe`](crate::erased::describe) gives it.
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(self.value.view()))
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {self}", self.name)
    }
}
