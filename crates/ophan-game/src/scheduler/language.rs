//! What the scheduler asks of a language. It knows nothing else about any.

use std::any::Any;
use std::fmt::{self, Display, Write};
use std::rc::Rc;
use std::task::Poll;

use ophan::internal::Blame;
use ophan::{Error, ScriptObject};

use super::{Callback, DirectCall, Host, InstanceId, Owner, Reloading, Script, Signal};
use crate::world::Id;
use crate::{Context, Entry, Level, LoadError, Snapshot, Value};

/// A way to run the scripts that have certain extensions.
pub trait Language: Any {
    /// The extensions of its files, in lower case and without the dot.
    fn extensions(&self) -> &[&str];

    /// Compiles a file, and runs nothing. It is asked once for each file and class.
    fn load(&self, request: &Request) -> Result<Rc<dyn Behaviour>, LoadError>;

    /// Runs whatever the files of `owner` that were loaded need before their first instance.
    fn initialize(&self, _host: &Host, _owner: &Rc<Owner>) -> Result<(), Failure> {
        Ok(())
    }

    /// The project has new files. This comes before any behaviour is loaded again for its [sources](Behaviour::sources).
    fn reload(&self, _reloading: &Reloading) {}

    /// Other words for a failure, if it has passed through code that this language generated.
    fn explain(&self, _host: &Host, _failure: &Failure) -> Option<String> {
        None
    }

    /// Forgets all that it has of a mod, whose instances are gone.
    fn unload(&self, _owner: &Rc<Owner>) {}
}

/// A loaded script, which makes instances.
pub trait Behaviour: Any {
    /// Makes an instance, which is the one that is [running](Host::running) meanwhile.
    fn create(&self, birth: &Birth) -> Result<Rc<dyn Instance>, Failure>;

    /// For a script that is an AngelScript module: an instance of the [object](Instance::object) of an old one, which a
    /// reload has moved to this version. Without one, the attachment starts afresh.
    fn take_over(&self, _birth: &Birth, _old: &dyn Instance) -> Option<Rc<dyn Instance>> {
        None
    }

    /// The name of the field that holds a property in an instance's [object](Instance::object).
    fn field_name<'a>(&'a self, property: &'a str) -> &'a str {
        property
    }

    /// The side that the script says it is meant for.
    fn context(&self) -> Context {
        Context::Shared
    }

    /// The properties that its instances keep themselves. The scheduler keeps any other that an attachment has.
    fn fields(&self) -> &[Rc<str>] {
        &[]
    }

    /// The value that a property has once it is given `value`, or why it cannot be.
    fn fit(&self, _name: &str, value: &Value) -> Result<Value, String> {
        Ok(value.clone())
    }

    /// The project paths of the files that it has read. It is loaded again when one of them changes.
    fn sources(&self) -> Vec<Rc<str>> {
        Vec::new()
    }
}

/// One attachment's script, with variables of its own.
pub trait Instance: Any {
    /// Whether it has this callback. It is asked when the instance is made, and after a reload.
    fn defines(&self, callback: Callback) -> bool;

    /// Runs a callback that it defines, within the budget of the engine's [meter](Host::meter).
    fn call(&self, signal: &Signal) -> Result<(), Failure>;

    /// Reads one of its behaviour's [fields](Behaviour::fields).
    fn field(&self, _name: &str) -> Option<Value> {
        None
    }

    /// Sets one of those to a value that [fits](Behaviour::fit).
    fn set_field(&self, _name: &str, _value: &Value) -> Result<(), Failure> {
        Ok(())
    }

    /// Takes over what outlasts a reload from the instance that it has replaced.
    fn inherit(&self, _old: &dyn Instance) -> Result<(), Failure> {
        Ok(())
    }

    /// The script object that it is, if it is one.
    fn object(&self) -> Option<&ScriptObject> {
        None
    }

    /// Gives a clone one of the [fields](Behaviour::fields) of its original, if it has a quicker way than through a
    /// [`Value`], and says whether it did.
    #[doc(hidden)]
    fn copy_field(&self, _position: usize, _original: &dyn Instance) -> bool {
        false
    }

    #[doc(hidden)]
    fn direct_call(&self, _callback: Callback) -> Option<DirectCall> {
        None
    }
}

/// A call that is waiting, and that goes on when its [wait](Host::wait) is over.
pub trait Coroutine {
    /// Runs it until it ends, or has asked to wait again.
    fn resume(&mut self) -> Result<Poll<()>, Failure>;
}

/// What is called for an event.
pub trait Listener: Any {
    /// Takes arguments of the event's declared types.
    fn hear(&self, arguments: &[Value]) -> Result<(), Failure>;
}

/// A file that a [`Language`] is asked to load.
#[non_exhaustive]
pub struct Request<'a> {
    /// The scheduler that will run it.
    pub host: &'a Host,
    /// The game or the mod that it belongs to.
    pub owner: &'a Rc<Owner>,
    /// The files that it may read, itself among them.
    pub files: Snapshot,
    /// Its project path.
    pub path: &'a str,
    /// The class that the attachment names.
    pub class: Option<&'a str>,
    /// Where the attachment is written, as `FILE:LINE:COL`.
    pub(crate) site: Option<String>,
}

impl Request<'_> {
    /// An error about the attachment rather than the file, such as a class that is not there.
    pub fn error(&self, message: impl Display) -> LoadError {
        LoadError::at(self.site.as_deref(), message)
    }
}

/// An instance that a [`Behaviour`] is asked to make.
#[non_exhaustive]
pub struct Birth<'a> {
    /// What the scheduler will know it by.
    pub id: InstanceId,
    /// Its entity, or 0 for a global or scene script.
    pub entity: Id,
    /// Its attachment.
    pub script: &'a Script,
}

/// Why an instance cannot go on.
#[derive(Clone, Debug)]
pub struct Failure(Box<Cause>);

#[derive(Clone, Debug)]
struct Cause {
    text: String,
    is_breach: bool,
    blame: Blame,
}

impl Failure {
    /// `text` starts with `FILE:LINE:COL: message`, and any further lines are the stack.
    pub fn new(text: impl Into<String>) -> Self {
        Self(Box::new(Cause { text: text.into(), is_breach: false, blame: Blame::Running }))
    }

    /// Marks it as a breach of the owner's fuel, memory or permissions, which stops a whole mod.
    #[must_use]
    pub fn breach(mut self) -> Self {
        self.0.is_breach = true;
        self
    }

    /// Whether it is marked so.
    pub fn is_breach(&self) -> bool {
        self.0.is_breach
    }

    pub(super) fn blame(&self) -> Blame {
        self.0.blame
    }

    pub(super) fn explained(&self, host: &Host) -> Self {
        let languages = host.0.library.borrow().languages.clone();
        let text = languages.iter().find_map(|language| language.explain(host, self));
        text.map_or_else(|| self.clone(), |text| Self(Box::new(Cause { text, ..*self.0 })))
    }

    pub(crate) fn entry(&self) -> Entry {
        Entry::new(Level::Error, self.to_string())
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl std::error::Error for Failure {}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let Error::Exception(uncaught) = error else { return Self::new(error.to_string()) };
        let mut text = uncaught.stack().first().map(|frame| format!("{}: ", frame.position)).unwrap_or_default();
        text.push_str(uncaught.message());
        for frame in uncaught.stack() {
            let _ = write!(text, "\nin {} at {}", frame.function, frame.position);
        }
        if uncaught.omitted_frames() > 0 {
            let _ = write!(text, "\nand {} more calls", uncaught.omitted_frames());
        }
        let is_breach = !uncaught.is_catchable() || uncaught.is_out_of_memory();
        Self(Box::new(Cause { text, is_breach, blame: uncaught.blame() }))
    }
}

impl From<Failure> for LoadError {
    fn from(failure: Failure) -> Self {
        Self::new(failure.0.text)
    }
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Failure::from(error).into()
    }
}
