//! `[server]`, `[client]` and `[shared]`. A class or a method without one has that of the nearest which it inherits.

use ophan::{Class, FunctionInfo};

use crate::Context;

/// A class, and then its bases from the nearest.
pub(super) struct Tags(Vec<Class>);

impl Tags {
    pub fn of(class: &Class) -> ophan::Result<Self> {
        let mut lineage = vec![class.clone()];
        while let Some(base) = lineage[lineage.len() - 1].base()? {
            lineage.push(base);
        }
        Ok(Self(lineage))
    }

    pub fn of_class(&self) -> Context {
        first_tag(self.0.iter().flat_map(Class::metadata))
    }

    pub fn of_method(&self, method: &FunctionInfo) -> Context {
        let is_same = |other: &&FunctionInfo| other.name == method.name && other.params == method.params;
        first_tag(self.0.iter().flat_map(Class::methods).filter(is_same).flat_map(|it| &it.metadata))
    }
}

fn first_tag<'a>(mut metadata: impl Iterator<Item = &'a String>) -> Context {
    metadata.find_map(|text| text.parse().ok()).unwrap_or_default()
}
