//! A graph's class and its objects as the scheduler sees them: a script whose properties are named by its variables.

use std::any::Any;
use std::rc::Rc;

use ophan::ScriptObject;
use ophan_graph::{PinType, Role, Updater};

use super::program::Program;
use crate::Value;
use crate::angelscript::{ClassBehaviour, ClassInstance, PublicType};
use crate::names::nearest;
use crate::scheduler::{Behaviour, Birth, Callback, DirectCall, Failure, Host, Instance, Signal};

#[derive(Clone)]
pub(super) struct GraphBehaviour(Rc<Shared>);

struct Shared {
    class: ClassBehaviour,
    program: Program,
    variables: Vec<Slot>,
    properties: Vec<Rc<str>>,
}

/// A variable, and where its value is.
pub(super) struct Slot {
    pub name: Rc<str>,
    pub role: Role,
    pub field: String,
    /// None if it holds no public value.
    pub ty: Option<PublicType>,
}

pub(super) struct GraphInstance {
    pub script: ClassInstance,
    pub graph: GraphBehaviour,
}

impl Slot {
    fn is_property(&self) -> bool {
        matches!(self.role, Role::Public | Role::Input) && self.ty.is_some()
    }
}

impl GraphBehaviour {
    pub fn new(class: ClassBehaviour, program: Program) -> Self {
        let slots = program.compiled.variables().map(|(variable, field)| {
            let is_entity = variable.ty == PinType::Entity;
            let ty = PublicType::named(&if is_entity { "uint".into() } else { variable.ty.to_string() }, is_entity);
            Slot { name: variable.name.as_str().into(), role: variable.role, field: field.into(), ty }
        });
        let variables: Vec<_> = slots.collect();
        let properties = variables.iter().filter(|slot| slot.is_property()).map(|slot| slot.name.clone()).collect();
        Self(Rc::new(Shared { class, program, variables, properties }))
    }

    /// The graphs that are loaded, in the order of their paths.
    pub fn all(host: &Host) -> Vec<Self> {
        let library = host.0.library.borrow();
        let as_graph = |behaviour: Rc<dyn Any>| behaviour.downcast_ref::<Self>().cloned();
        let mut graphs: Vec<_> = library.loaded.values().filter_map(|loaded| as_graph(loaded.behaviour())).collect();
        graphs.sort_by(|a, b| a.program().file.path.cmp(&b.program().file.path));
        graphs.dedup_by(|a, b| a.program().file.path == b.program().file.path);
        graphs
    }

    pub fn at(host: &Host, path: &str) -> Option<Self> {
        Self::all(host).into_iter().find(|graph| graph.program().file.path == path)
    }

    pub fn program(&self) -> &Program {
        &self.0.program
    }

    pub fn variables(&self) -> &[Slot] {
        &self.0.variables
    }

    fn property(&self, name: &str) -> Option<(&str, PublicType)> {
        let slot = self.variables().iter().find(|slot| *slot.name == *name && slot.is_property())?;
        Some((&slot.field, slot.ty?))
    }

    fn adopt(&self, script: ClassInstance) -> Rc<dyn Instance> {
        Rc::new(GraphInstance { script, graph: self.clone() })
    }
}

impl Behaviour for GraphBehaviour {
    fn create(&self, birth: &Birth) -> Result<Rc<dyn Instance>, Failure> {
        let script = self.0.class.adopt(self.0.class.class().create()?, birth.id, birth.entity)?;
        if birth.script.autostart && self.program().compiled.has_entry() {
            Updater::new(&script.object).start()?;
        }
        Ok(self.adopt(script))
    }

    fn take_over(&self, birth: &Birth, old: &dyn Instance) -> Option<Rc<dyn Instance>> {
        let object = old.object().filter(|object| self.0.class.class().is_class_of(object))?;
        Some(self.adopt(self.0.class.adopt(object.clone(), birth.id, birth.entity).ok()?))
    }

    fn field_name<'a>(&'a self, property: &'a str) -> &'a str {
        self.property(property).map_or(property, |(field, _)| field)
    }

    fn fields(&self) -> &[Rc<str>] {
        &self.0.properties
    }

    fn fit(&self, name: &str, value: &Value) -> Result<Value, String> {
        if let Some((_, ty)) = self.property(name) {
            return ty.fit(value).map_err(|what| format!("the property `{name}` must be {what}"));
        }
        match self.variables().iter().find(|slot| *slot.name == *name) {
            Some(Slot { ty: None, .. }) => Err(format!("a property cannot set a variable of the type of `{name}`")),
            Some(_) => {
                Err(format!("the variable `{name}` is neither public nor an input, so a property cannot set it"))
            }
            None => match nearest(name, self.fields().iter().map(|it| &**it)).filter(|_| name.len() > 2) {
                Some(meant) => {
                    Err(format!("`{}` has no property `{name}`; did you mean `{meant}`?", self.program().name))
                }
                None => Ok(value.clone()),
            },
        }
    }
}

impl GraphInstance {
    pub fn of(instance: Rc<dyn Instance>) -> Option<Rc<Self>> {
        (instance as Rc<dyn Any>).downcast().ok()
    }

    pub fn updater(&self) -> Updater<'_> {
        Updater::new(&self.script.object)
    }
}

impl Instance for GraphInstance {
    fn defines(&self, callback: Callback) -> bool {
        self.script.defines(callback)
    }

    fn call(&self, signal: &Signal) -> Result<(), Failure> {
        self.script.call(signal)
    }

    fn field(&self, name: &str) -> Option<Value> {
        self.graph.property(name).and_then(|(field, ty)| ty.read_field(&self.script.object, field).ok())
    }

    fn set_field(&self, name: &str, value: &Value) -> Result<(), Failure> {
        Ok(self.graph.property(name).map_or(Ok(()), |(field, ty)| ty.write_field(&self.script.object, field, value))?)
    }

    fn inherit(&self, old: &dyn Instance) -> Result<(), Failure> {
        (old as &dyn Any).downcast_ref::<Self>().map_or(Ok(()), |old| self.script.inherit(&old.script))
    }

    fn object(&self) -> Option<&ScriptObject> {
        self.script.object()
    }

    fn direct_call(&self, callback: Callback) -> Option<DirectCall> {
        self.script.direct_call(callback)
    }
}
