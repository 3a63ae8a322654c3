//! Script code that the host runs for ends of its own, such as a test, rather than by attaching it.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::Module;

use super::Game;
use crate::scheduler::{Behaviour, Birth, Callback, Coroutine, Failure, Instance, Loaded, Scope, Script, Signal, Wait};
use crate::{LoadError, NO_ENTITY};

/// What a coroutine of the host's belongs to.
struct Bystander;

impl Behaviour for Bystander {
    fn create(&self, _: &Birth) -> Result<Rc<dyn Instance>, Failure> {
        Ok(Rc::new(Self))
    }
}

impl Instance for Bystander {
    fn defines(&self, _: Callback) -> bool {
        false
    }

    fn call(&self, _: &Signal) -> Result<(), Failure> {
        Ok(())
    }
}

impl Game {
    /// The module of an AngelScript file, which is compiled and initialised now if nothing has needed it yet.
    #[doc(hidden)]
    pub fn load_module(&mut self, path: &str) -> Result<Module, LoadError> {
        let host = self.host();
        let path =
            self.state.files().resolve(path).map_err(|it| LoadError::new(format!("cannot read `{path}`: {it}")))?;
        let (module, owner) = (self.angelscript.modules.load(host, &path)?, host.owner_of(&path));
        host.run_as(&owner, None, || self.angelscript.modules.initialize(&owner))?;
        Ok(module)
    }

    /// Resumes `coroutine` after the next frame's `Update` calls, and from then on whenever its wait is over. It
    /// belongs to a global script of its own, so the script code in it can wait, listen and start more coroutines.
    #[doc(hidden)]
    pub fn start_coroutine(&mut self, coroutine: impl Coroutine + 'static) -> Result<(), LoadError> {
        let (host, name) = (self.host(), Rc::<str>::from(""));
        let (owner, behaviour) = (host.0.game.clone(), RefCell::new(Rc::new(Bystander) as Rc<dyn Behaviour>));
        let loaded = Loaded { path: name.clone(), class: None, asset_id: name, owner, behaviour };
        let blueprint =
            host.plan(Scope::Global, NO_ENTITY, Script::new("").order(i32::MAX), loaded.into(), &host.0.game);
        let kept = blueprint.map_or(Ok(None), |blueprint| host.make(blueprint, None)).and_then(|made| {
            host.wait(Wait::Frames(1));
            host.keep_coroutine(made.expect("the game's own script runs in every context"), coroutine)
        });
        kept.map(drop).map_err(|refusal| LoadError::new(refusal.to_string()))
    }
}
