//! Checks the attachments of a file against their scripts, and plans the instances.

use std::rc::Rc;

use crate::project::{Attachment, Document, Written};
use crate::scheduler::{Blueprint, Host, Owner, Scope};
use crate::state::State;
use crate::world::{Id, NO_ENTITY};
use crate::{LoadError, Value, ValueKind};

/// How many errors a file's attachments are reported for. One slip can be repeated in every entity of a scene.
const MAX_ERRORS: usize = 100;

/// A file whose attachments are being checked.
pub(super) struct Casting<'a> {
    pub host: &'a Host,
    pub document: &'a Document,
    /// Looks up `{ entity = path }`.
    pub find: &'a dyn Fn(&str) -> Option<Id>,
    /// Whose file it is.
    pub author: &'a Rc<Owner>,
    /// Whom the game's scripts run as.
    pub sponsor: &'a Rc<Owner>,
}

impl Casting<'_> {
    pub fn cast<'a>(
        &self,
        groups: impl IntoIterator<Item = (Scope, Id, &'a [Attachment])>,
    ) -> Result<Vec<Blueprint>, LoadError> {
        let (mut blueprints, mut errors) = (Vec::new(), Vec::new());
        let all = groups.into_iter().flat_map(|(scope, entity, group)| group.iter().map(move |it| (scope, entity, it)));
        for (scope, entity, attachment) in all {
            match self.plan(scope, entity, attachment) {
                Ok(blueprint) => blueprints.extend(blueprint),
                Err(error) => errors.extend_from_slice(error.entries()),
            }
            if errors.len() >= MAX_ERRORS {
                break;
            }
        }
        LoadError::check(errors).map(|()| blueprints)
    }

    fn plan(&self, scope: Scope, entity: Id, attachment: &Attachment) -> Result<Option<Blueprint>, LoadError> {
        let mut script = attachment.script.clone();
        let loaded = self.host.load(&script, self.author, || Some(self.document.place(attachment.offset)))?;
        for property in &attachment.properties {
            let name = &property.name;
            let value = match &property.value {
                Written::Value(value) => Ok(value.clone()),
                Written::Entity(path) => (self.find)(path)
                    .map(Value::entity)
                    .ok_or_else(|| format!("the entity `{path}` is not in the scene")),
            };
            // An id would mean another entity each time that the scene is loaded.
            let fitting = value.and_then(|value| match loaded.behaviour().fit(name, &value)? {
                Value::Entity(_) if value.kind() != ValueKind::Entity => {
                    Err(format!("the property `{name}` must be an entity, as in `{{ entity = \"Room/Door\" }}`"))
                }
                fitting => Ok(fitting),
            });
            script.properties.push((name.clone(), fitting.map_err(|it| self.document.error(property.offset, it))?));
        }
        Ok(self.host.plan(scope, entity, script, loaded, self.sponsor))
    }
}

impl State {
    /// Plans the global scripts of the game's manifest or a mod's.
    pub(super) fn cast_globals(
        &self,
        document: &Document,
        scripts: &[Attachment],
        owner: &Rc<Owner>,
        find: &dyn Fn(&str) -> Option<Id>,
    ) -> Result<Vec<Blueprint>, LoadError> {
        Casting { host: &self.host, document, find, author: owner, sponsor: owner }.cast([(
            Scope::Global,
            NO_ENTITY,
            scripts,
        )])
    }

    /// Compiles them, and checks all but the entities that they name.
    pub(crate) fn load_globals(
        &self,
        document: &Document,
        scripts: &[Attachment],
        owner: &Rc<Owner>,
    ) -> Result<(), LoadError> {
        self.cast_globals(document, scripts, owner, &|_| Some(NO_ENTITY)).map(drop)
    }

    /// Makes their instances.
    pub(crate) fn start_globals(
        &self,
        document: &Document,
        scripts: &[Attachment],
        owner: &Rc<Owner>,
    ) -> Result<(), LoadError> {
        let blueprints = self.cast_globals(document, scripts, owner, &|path| self.world.borrow().find(path))?;
        self.host.initialize_up_to(owner)?;
        self.instantiate(blueprints).map_err(|refusal| LoadError::new(refusal.to_string()))
    }
}
