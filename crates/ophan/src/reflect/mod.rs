//! Reflection over what is bound, and calls of bound functions with values whose types are known only at run time.
//!
//! This is for whatever is derived from the bindings: another language's view of them, or a palette of nodes.
//!
//! ```
//! use ophan::reflect::Value;
//!
//! let engine = ophan::Engine::new();
//! engine.bind(|b| {
//!     b.function("roll", |sides: i32| sides / 2 + 1).params(["sides = 6"]);
//! })?;
//! let bindings = engine.bindings();
//! let roll = bindings.functions().iter().find(|function| !function.is_standard()).unwrap();
//! assert_eq!(roll.parameters()[0].name(), "sides");
//! assert_eq!(roll.call(&mut [Value::Integer(20)])?, Value::Integer(11));
//! assert_eq!(roll.call(&mut [])?, Value::Integer(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod function;
mod shape;
mod value;

use std::rc::Rc;

pub use self::function::{Function, Parameter};
use self::shape::Shapes;
pub(crate) use self::shape::Storage;
pub use self::shape::{Enumeration, Field, Reader, Shape, Structure};
pub use self::value::Value;
use crate::engine::Core;

/// What was bound when [`Engine::bindings`](crate::Engine::bindings) was called, in the order of binding.
#[derive(Debug)]
pub struct Bindings {
    functions: Vec<Function>,
    enumerations: Vec<Rc<Enumeration>>,
    structures: Vec<Rc<Structure>>,
}

impl Bindings {
    pub(crate) fn new(core: &Rc<Core>) -> Self {
        let registry = core.runtime.registry();
        let mut shapes = Shapes::new(core, &registry);
        let (mut enumerations, mut structures) = (Vec::new(), Vec::new());
        for (id, _) in registry.types().filter(|(_, def)| def.module.is_none() && def.instance_of.is_none()) {
            match shapes.of(ophan_types::Type::of(id)) {
                Shape::Enumeration(enumeration) => enumerations.push(enumeration),
                Shape::Structure(structure) => structures.push(structure),
                _ => {}
            }
        }
        let functions = registry
            .functions()
            .filter(|(_, def)| def.is_host() && def.owner.is_none() && def.type_arguments.is_empty())
            .filter(|(_, def)| !def.name.starts_with('$'))
            .map(|(id, _)| Function::new(core, id, &mut shapes))
            .collect();
        Self { functions, enumerations, structures }
    }

    /// The global functions. Each overload is one.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The enums.
    pub fn enumerations(&self) -> &[Rc<Enumeration>] {
        &self.enumerations
    }

    /// The plain types, and the value types that have properties.
    pub fn structures(&self) -> &[Rc<Structure>] {
        &self.structures
    }
}
