//! Named actions: the table `[input]` of a manifest.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Control;
use crate::LoadError;
use crate::names::did_you_mean;
use crate::project::Field;

#[derive(Clone, Default)]
pub(crate) struct Actions(IndexMap<String, Vec<Binding>, FxBuildHasher>);

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub control: Control,
    /// 1, or -1 where the name has a `-` before it.
    pub sign: f32,
}

impl Actions {
    pub fn read(field: Field) -> Result<Self, LoadError> {
        let action = |field: Field| {
            let bindings = match field.elements() {
                Some(elements) => elements.map(Binding::read).collect::<Result<_, _>>()?,
                None => vec![Binding::read(field)?],
            };
            Ok((field.key.to_owned(), bindings))
        };
        field.table()?.fields().map(action).collect::<Result<_, _>>().map(Self)
    }

    /// The number of the action, which is less than [`Self::count`].
    pub(super) fn find(&self, name: &str) -> Result<usize, String> {
        self.0.get_index_of(name).ok_or_else(|| {
            let advice = did_you_mean(name, self.0.keys().map(String::as_str));
            format!("`[input]` in ophan.toml has no action `{name:.60}`{advice}")
        })
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn bindings_of(&self, action: usize) -> &[Binding] {
        &self.0[action]
    }
}

impl Binding {
    fn read(field: Field) -> Result<Self, LoadError> {
        let text =
            field.string().map_err(|_| field.expected(r#"a list of names, such as `["KeyD", "-KeyA"]`"#))?.trim();
        let (sign, name) = match text.strip_prefix('-') {
            Some(name) => (-1.0, name),
            None => (1.0, text.trim_start_matches('+')),
        };
        Ok(Self { control: name.trim_start().parse().map_err(|cause| field.error(cause))?, sign })
    }
}
