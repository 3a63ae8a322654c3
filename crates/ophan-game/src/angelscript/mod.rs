//! AngelScript as a [`Language`]: each file is a module, and each attachment an object of one of its classes.

mod api;
mod behaviour;
mod modules;
mod tags;
mod types;

use std::rc::Rc;

use ophan::{Class, Module};

pub(crate) use self::behaviour::{ClassBehaviour, ClassInstance};
pub(crate) use self::modules::{Modules, diagnostic, source};
pub(crate) use self::types::{PublicType, PublicValue, read_value};
use crate::LoadError;
use crate::names::did_you_mean;
use crate::scheduler::{Behaviour, Failure, Host, Language, Owner, Reloading, Request, Scheduler};

/// Runs `.as` and `.angelscript` files.
pub struct AngelScript {
    pub(crate) modules: Modules,
}

impl AngelScript {
    /// Adds the language to a scheduler, with the script functions that only it has.
    pub fn install(scheduler: &Scheduler) -> ophan::Result<Rc<Self>> {
        let language = Rc::new(Self { modules: Modules::default() });
        scheduler.engine().bind(|binder| api::bind(binder, scheduler.host()))?;
        scheduler.add_language(language.clone());
        Ok(language)
    }

    /// The module of the file at a project path, if it is loaded.
    pub fn module(&self, path: &str) -> Option<Module> {
        self.modules.get(path)
    }
}

impl Language for AngelScript {
    fn extensions(&self) -> &[&str] {
        &["as", "angelscript"]
    }

    fn load(&self, request: &Request) -> Result<Rc<dyn Behaviour>, LoadError> {
        let class = choose_class(&self.modules.load(request.host, request.path)?, request)?;
        Ok(Rc::new(ClassBehaviour::new(request.host, class)?))
    }

    fn initialize(&self, _host: &Host, owner: &Rc<Owner>) -> Result<(), Failure> {
        self.modules.initialize(owner)
    }

    fn reload(&self, reloading: &Reloading) {
        self.modules.reload(reloading);
    }

    fn unload(&self, owner: &Rc<Owner>) {
        self.modules.unload(owner);
    }
}

fn choose_class(module: &Module, request: &Request) -> Result<Class, LoadError> {
    let file = module.name();
    if let Some(name) = request.class {
        let Ok(class) = module.class(name) else {
            let advice = did_you_mean(name, module.classes()?.iter().map(Class::name));
            return Err(request.error(format_args!("`{file}` has no class `{name}`{advice}")));
        };
        let refusal = || request.error(format_args!("`{name}` is abstract, so it cannot be attached"));
        return if class.is_abstract() { Err(refusal()) } else { Ok(class) };
    }
    let mut classes = module.classes()?;
    classes.retain(|class| !class.is_abstract());
    // The file's own classes hide those that it includes.
    let is_own = |class: &Class| class.position().is_some_and(|position| *position.file == *file);
    if classes.iter().any(is_own) {
        classes.retain(is_own);
    }
    match classes.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(request.error(format_args!("`{file}` has no class to attach"))),
        several => {
            let names = several.iter().map(Class::name).collect::<Vec<_>>().join("`, `");
            Err(request.error(format_args!("`{file}` has several classes, so `class` must name one of `{names}`")))
        }
    }
}
