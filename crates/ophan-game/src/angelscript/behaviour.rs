//! A script class and its objects as the scheduler sees them. Callbacks are looked up once, for all instances.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

use ophan::{Class, FunctionInfo, Position, ScriptObject, Task};

use super::tags::Tags;
use super::types::PublicType;
use crate::names::nearest;
use crate::scheduler::{
    Behaviour, Birth, Callback, Coroutine, DirectCall, Failure, Handler, Host, Instance, InstanceId, Signal,
};
use crate::world::Id;
use crate::{Context, Entry, Level, LoadError, Value, ValueKind};

#[derive(Clone)]
pub(crate) struct ClassBehaviour(Rc<Shared>);

struct Shared {
    handlers: [Option<Handler>; Callback::ALL.len()],
    host: Host,
    class: Class,
    context: Context,
    /// The public fields that hold public values; and the type of each, and its index among all fields.
    fields: (Vec<Rc<str>>, Vec<(PublicType, usize)>),
}

pub(crate) struct ClassInstance {
    pub object: ScriptObject,
    shared: Rc<Shared>,
    id: InstanceId,
    entity: Id,
    address: Cell<usize>,
}

impl ClassBehaviour {
    /// Leaves out the callbacks that the game's context skips, and warns of near misses.
    pub fn new(host: &Host, class: Class) -> Result<Self, LoadError> {
        if !class.has_default_constructor() {
            let text = format!("`{}` cannot be attached, which takes a constructor without parameters", class.name());
            return Err(LoadError::new(located(class.position(), &text)));
        }
        let tags = Tags::of(&class)?;
        let mut handlers = [const { None }; _];
        for &callback in Callback::ALL {
            let fitting = |name: &&str| {
                let overloads = class.methods().iter().filter(|method| method.name == **name && fits(callback, method));
                overloads.max_by_key(|method| (host.context().runs(tags.of_method(method)), method.params.len()))
            };
            let Some(method) = callback.names().iter().find_map(fitting) else {
                for miss in class.methods().iter().filter(|method| callback.resembles(&method.name)) {
                    let text = format!("`{}` is not a callback; did you mean `{}`?", miss.name, callback.declaration());
                    host.say_once(&Entry::new(Level::Warning, located(miss.position.as_ref(), &text)));
                }
                continue;
            };
            if host.context().runs(tags.of_method(method)) {
                handlers[callback as usize] = Some(handler(&class, method)?);
            }
        }
        let public =
            class.fields().iter().enumerate().filter(|(_, field)| field.is_public).filter_map(|(index, field)| {
                let ty = PublicType::named(&field.type_name, field.metadata.iter().any(|text| text == "Entity"))?;
                Some((Rc::from(&*field.name), (ty, index)))
            });
        let fields = public.unzip();
        Ok(Self(Rc::new(Shared { handlers, host: host.clone(), class, context: tags.of_class(), fields })))
    }

    pub fn class(&self) -> &Class {
        &self.0.class
    }

    /// Makes an instance of an object of this class.
    pub fn adopt(&self, object: ScriptObject, id: InstanceId, entity: Id) -> ophan::Result<ClassInstance> {
        let address = object.erased().inspect(|object| self.0.host.0.directory.add(object, id, entity))?.address();
        Ok(ClassInstance { object, shared: self.0.clone(), id, entity, address: Cell::new(address) })
    }
}

impl Shared {
    fn field_type(&self, name: &str) -> Option<PublicType> {
        self.fields.0.iter().rposition(|field| **field == *name).map(|index| self.fields.1[index].0)
    }
}

impl Behaviour for ClassBehaviour {
    fn create(&self, birth: &Birth) -> Result<Rc<dyn Instance>, Failure> {
        Ok(Rc::new(self.adopt(self.0.class.create()?, birth.id, birth.entity)?))
    }

    fn take_over(&self, birth: &Birth, old: &dyn Instance) -> Option<Rc<dyn Instance>> {
        let object = old.object().filter(|object| self.0.class.is_class_of(object))?;
        Some(Rc::new(self.adopt(object.clone(), birth.id, birth.entity).ok()?))
    }

    fn context(&self) -> Context {
        self.0.context
    }

    fn fields(&self) -> &[Rc<str>] {
        &self.0.fields.0
    }

    fn fit(&self, name: &str, value: &Value) -> Result<Value, String> {
        let Shared { class, fields, .. } = &*self.0;
        match (self.0.field_type(name), class.fields().iter().rfind(|field| field.name == name)) {
            (Some(PublicType::Integer(_)), _) if value.kind() == ValueKind::Entity => {
                Err(format!("to hold an entity, `{name}` must be declared as `[Entity] uint`"))
            }
            (Some(ty), _) => ty.fit(value).map_err(|what| format!("the property `{name}` must be {what}")),
            (None, Some(field)) if field.is_public => {
                Err(format!("a property cannot set `{name}`, which is a `{}`", field.type_name))
            }
            (None, Some(_)) => Err(format!("the field `{name}` is not public, so a property cannot set it")),
            // An attachment may have properties of its own, but one that is nearly a field is a slip.
            (None, None) => match nearest(name, fields.0.iter().map(|field| &**field)).filter(|_| name.len() > 2) {
                Some(meant) => Err(format!("`{}` has no property `{name}`; did you mean `{meant}`?", class.name())),
                None => Ok(value.clone()),
            },
        }
    }
}

/// Runs a task until it ends, or else waits as a coroutine of `instance`.
pub(super) fn run_or_keep(host: &Host, instance: InstanceId, mut task: Task) -> Result<(), Failure> {
    match task.resume()? {
        Poll::Ready(()) => Ok(()),
        Poll::Pending => {
            host.keep_coroutine(instance, Suspended(task)).map(drop).map_err(|it| Failure::new(it.to_string()).breach())
        }
    }
}

pub(super) struct Suspended(pub Task);

impl Coroutine for Suspended {
    fn resume(&mut self) -> Result<Poll<()>, Failure> {
        Ok(if self.0.is_stopped() { Poll::Ready(()) } else { self.0.resume()? })
    }
}

impl Instance for ClassInstance {
    fn defines(&self, callback: Callback) -> bool {
        self.shared.handlers[callback as usize].is_some()
    }

    fn call(&self, signal: &Signal) -> Result<(), Failure> {
        self.shared.host.0.directory.latest.set(self.address.get(), self.entity);
        let Some(handler) = &self.shared.handlers[signal.callback as usize] else { return Ok(()) };
        handler
            .call_or_start(&self.object, signal)?
            .map_or(Ok(()), |task| run_or_keep(&self.shared.host, self.id, task))
    }

    fn field(&self, name: &str) -> Option<Value> {
        self.shared.field_type(name)?.read_field(&self.object, name).ok()
    }

    fn set_field(&self, name: &str, value: &Value) -> Result<(), Failure> {
        Ok(self.shared.field_type(name).map_or(Ok(()), |ty| ty.write_field(&self.object, name, value))?)
    }

    fn copy_field(&self, position: usize, original: &dyn Instance) -> bool {
        let (ty, index) = self.shared.fields.1[position];
        let objects = self.object.erased().ok().zip(original.object().and_then(|object| object.erased().ok()));
        ty != PublicType::Entity && objects.is_some_and(|(own, other)| own.copy_field(index, &other))
    }

    fn inherit(&self, old: &dyn Instance) -> Result<(), Failure> {
        if let Some(old) = (old as &dyn Any).downcast_ref::<Self>() {
            // An object of a class that was not reloaded has not moved, and keeps its entry in the directory.
            let address = old.address.replace(0);
            if address != self.address.get() {
                self.shared.host.0.directory.remove(address, old.id, None);
            }
        }
        Ok(())
    }

    fn object(&self) -> Option<&ScriptObject> {
        Some(&self.object)
    }

    fn direct_call(&self, callback: Callback) -> Option<DirectCall> {
        self.shared.handlers[callback as usize].as_ref()?.direct_call(&self.object, self.entity)
    }
}

impl Drop for ClassInstance {
    fn drop(&mut self) {
        // One count is the root's, and one is taken here.
        let survivor = self.object.erased().ok().filter(|object| object.count() > 2);
        self.shared.host.0.directory.remove(self.address.get(), self.id, survivor.as_ref());
    }
}

fn handler(class: &Class, method: &FunctionInfo) -> ophan::Result<Handler> {
    match parameter_types(method).as_slice() {
        [] => class.method(&method.name).map(Handler::Plain),
        ["float"] => class.method(&method.name).map(Handler::Timed),
        ["uint"] => class.method(&method.name).map(Handler::Touched),
        _ => class.method(&method.name).map(Handler::TimedExactly),
    }
}

/// The name of a type without `const` and `&in`, which make no difference to a caller.
pub(super) fn bare(ty: &ophan::TypeUsage) -> &str {
    ty.name().trim_start_matches("const ").trim_end_matches("&in").trim_end()
}

fn parameter_types(method: &FunctionInfo) -> Vec<&str> {
    method.params.iter().map(bare).collect()
}

fn fits(callback: Callback, method: &FunctionInfo) -> bool {
    method.result.name() == "void"
        && match parameter_types(method).as_slice() {
            [] => true,
            ["float" | "double"] => callback.takes_time(),
            ["uint"] => callback.takes_entity(),
            _ => false,
        }
}

fn located(position: Option<&Position>, text: &str) -> String {
    position.map_or_else(|| text.into(), |position| format!("{position}: {text}"))
}
