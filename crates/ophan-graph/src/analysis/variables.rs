//! The variables of a graph, and the fields that hold them.

use rustc_hash::FxHashMap;

use crate::names::Names;
use crate::{Library, Problem, ProblemKind, Variable, literal};

pub(crate) struct Variables<'a> {
    all: &'a [Variable],
    fields: Vec<String>,
    index_of: FxHashMap<&'a str, usize>,
}

impl<'a> Variables<'a> {
    pub fn new(all: &'a [Variable], names: &mut Names, library: &Library, problems: &mut Vec<Problem>) -> Self {
        let mut index_of = FxHashMap::default();
        for (index, Variable { name, ty, value, .. }) in all.iter().enumerate() {
            if *index_of.entry(name.as_str()).or_insert(index) != index {
                problems.push(Problem::new(ProblemKind::Duplicate, format!("two variables are named `{name}`")));
            }
            if let Err(cause) = library.check_type(ty).and_then(|()| literal::code(value, ty, &library.constants)) {
                problems.push(Problem::new(ProblemKind::TypeMismatch, format!("variable `{name}`: {cause}")));
            }
        }
        let texts: Vec<_> = all.iter().map(|variable| variable.name.as_str()).collect();
        Self { all, fields: names.for_all(&texts, "variable"), index_of }
    }

    pub fn find(&self, name: &str) -> Option<(&'a Variable, &str)> {
        self.index_of.get(name).map(|&index| (&self.all[index], self.fields[index].as_str()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a Variable, &str)> {
        self.all.iter().zip(self.fields.iter().map(String::as_str))
    }
}
