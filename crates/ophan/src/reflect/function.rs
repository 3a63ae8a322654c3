//! A bound global function: its description, and calls of it with dynamic values.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use ophan_types::{FuncId, Passing};
use smallvec::SmallVec;

use super::shape::Shapes;
use super::{Shape, Value};
use crate::compile::Relation;
use crate::engine::Core;
use crate::glue::reflected::Arguments;
use crate::{Exception, ReferenceKind, Source, TypeUsage};

/// The function that a default argument is compiled into.
const DEFAULT: &str = "defaultArgument";

/// A bound global function, or one overload of it.
#[derive(Clone, Debug)]
pub struct Function {
    core: Weak<Core>,
    id: FuncId,
    name: String,
    namespace: String,
    declaration: String,
    doc: String,
    group: String,
    parameters: Vec<Parameter>,
    result: TypeUsage,
    result_shape: Shape,
    is_standard: bool,
    is_variadic: bool,
    is_template: bool,
    suspends: bool,
    is_callable: bool,
}

/// A parameter of a [`Function`].
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    default: Option<String>,
    usage: TypeUsage,
    shape: Shape,
    compiled_default: Cell<Option<FuncId>>,
}

impl Parameter {
    /// Empty if the binding names none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its default argument, in script source.
    pub fn default_argument(&self) -> Option<&str> {
        self.default.as_deref()
    }

    /// Its type, with its kind of reference.
    pub fn usage(&self) -> &TypeUsage {
        &self.usage
    }

    /// What its type is made of.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Whether it is `&out`.
    pub fn is_output(&self) -> bool {
        self.usage.reference() == Some(ReferenceKind::Out)
    }
}

impl Function {
    pub(super) fn new(core: &Rc<Core>, id: FuncId, shapes: &mut Shapes<'_>) -> Self {
        let registry = core.runtime.registry();
        let (def, signature) = (&registry[id], &registry[id].signature);
        let parameter = |param: &ophan_types::Param| Parameter {
            name: param.name.clone(),
            default: param.default.clone(),
            usage: TypeUsage::of_param(core, param),
            shape: shapes.of(param.ty),
            compiled_default: Cell::new(None),
        };
        let parameters: Vec<_> = signature.params.iter().map(parameter).collect();
        let result_shape = shapes.of(signature.result);
        let can_pass = |(param, it): (&ophan_types::Param, &Parameter)| match (param.passing, &it.shape) {
            (_, Shape::Opaque | Shape::Void) | (Passing::InOut, _) | (Passing::Out, Shape::Any) => false,
            (Passing::Out, _) => !signature.is_variadic,
            _ => true,
        };
        let is_template = !def.type_parameters.is_empty();
        let can_return = !signature.returns_reference && !matches!(result_shape, Shape::Opaque | Shape::Any);
        Self {
            core: Rc::downgrade(core),
            id,
            name: def.name.clone(),
            namespace: def.namespace.clone(),
            declaration: registry.declaration(id),
            doc: def.doc.clone(),
            group: def.group.clone(),
            result: TypeUsage::of_result(core, signature),
            result_shape,
            is_standard: id.index() < core.end_of_library.functions,
            is_variadic: signature.is_variadic,
            is_template,
            suspends: def.traits.suspends,
            is_callable: can_return
                && !is_template
                && !def.traits.suspends
                && signature.params.iter().zip(&parameters).all(can_pass),
            parameters,
        }
    }

    /// Without its namespace.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Such as `World::Doors`; empty for the global one.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The whole of it, as a script would declare it.
    pub fn declaration(&self) -> &str {
        &self.declaration
    }

    /// What its binding says of it.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// Its API group; empty for what every module may use.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Those that a script sees.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The type that it returns.
    pub fn result(&self) -> &TypeUsage {
        &self.result
    }

    /// What that type is made of.
    pub fn result_shape(&self) -> &Shape {
        &self.result_shape
    }

    /// Whether the standard library bound it, and not the host.
    pub fn is_standard(&self) -> bool {
        self.is_standard
    }

    /// Whether its last parameter stands for any number of arguments.
    pub fn is_variadic(&self) -> bool {
        self.is_variadic
    }

    /// Whether it is called with type arguments, as `find<Door>()` is.
    pub fn is_template(&self) -> bool {
        self.is_template
    }

    /// Whether it can suspend its caller.
    pub fn suspends(&self) -> bool {
        self.suspends
    }

    /// Whether [`call`](Self::call) can call it. That takes no template, nothing that suspends, no
    /// [opaque](Shape::Opaque) type, no `&inout` or `?&out`, and no returned reference.
    pub fn is_callable(&self) -> bool {
        self.is_callable
    }

    /// Calls it, whatever its group, with an argument for each parameter. An `&out`'s is replaced by its new value.
    ///
    /// Arguments with defaults may be left out. A number must fit its parameter's range, and be whole for an integer.
    /// The call costs a unit of fuel, and more for long strings and lists.
    pub fn call(&self, arguments: &mut [Value]) -> Result<Value, Exception> {
        let core = Core::upgrade(&self.core)?;
        if !self.is_callable {
            return Err(Exception::new(format!("'{}' cannot be called with dynamic values", self.declaration)));
        }
        let fixed = self.parameters.len() - usize::from(self.is_variadic);
        if arguments.len() > fixed && !self.is_variadic {
            return Err(Exception::new(format!("Too many arguments for '{}'", self.declaration)));
        }
        core.runtime.spend(1)?;
        let function = core.runtime.function(self.id);
        let mut call = Arguments::new(&core);
        let mut outputs = SmallVec::<[_; 2]>::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let (ty, shape) = (function.param_type(index), &parameter.shape);
            let added = match arguments.get(index) {
                _ if index == fixed => call.add_variadic(ty, shape, arguments.get(index..).unwrap_or_default()),
                _ if parameter.is_output() => call.add_output(ty).map(|output| outputs.push((index, output))),
                None | Some(Value::Void) if parameter.default.is_some() => {
                    self.default_of(&core, index).and_then(|value| call.add(ty, shape, &value))
                }
                given => call.add(ty, shape, given.unwrap_or(&Value::Void)),
            };
            added.map_err(|exception| self.blame(index, exception))?;
        }
        let outputs = outputs.into_iter().map(|(index, output)| (index, output, &self.parameters[index].shape));
        #[allow(unsafe_code, reason = "this is where the arguments meet their function")]
        // SAFETY: each parameter was added with its own type and shape, and `is_callable` has ruled out the rest.
        unsafe {
            call.invoke(function, &self.result_shape, outputs, arguments)
        }
    }

    #[cold]
    fn blame(&self, index: usize, exception: Exception) -> Exception {
        if exception.fault().is_some() {
            return exception;
        }
        Exception::new(format!("{exception} for argument {} of '{}'", index + 1, self.declaration))
    }

    /// Evaluates a default argument anew, as a script's call does.
    fn default_of(&self, core: &Rc<Core>, index: usize) -> Result<Value, Exception> {
        let parameter = &self.parameters[index];
        let id = match parameter.compiled_default.get() {
            Some(id) => id,
            None => self.compile_default(core, index)?,
        };
        parameter.compiled_default.set(Some(id));
        #[allow(unsafe_code, reason = "this is where the arguments meet their function")]
        // SAFETY: it takes nothing, and returns the parameter's type.
        unsafe {
            Arguments::new(core).invoke(core.runtime.function(id), &parameter.shape, std::iter::empty(), &mut [])
        }
    }

    fn compile_default(&self, core: &Rc<Core>, index: usize) -> Result<FuncId, Exception> {
        let (ty, first) = (core.runtime.function(self.id).param_type(index).ty(), core.runtime.registry().mark());
        let (type_name, value) = (core.runtime.registry().type_name(ty), self.parameters[index].default_argument());
        let mut text = format!("{type_name} {DEFAULT}() {{ return {}; }}", value.unwrap_or_default());
        if !self.namespace.is_empty() {
            text = format!("namespace {} {{ {text} }}", self.namespace);
        }
        core.compile(Source::text("default argument", text), Relation::Alone)?.initialize()?;
        let registry = core.runtime.registry();
        let found = registry.functions_from(first.functions).find(|(_, def)| {
            let signature = &def.signature;
            let returns_it = signature.result.id == ty.id && !signature.returns_reference;
            def.name == DEFAULT && def.owner.is_none() && signature.params.is_empty() && returns_it
        });
        found.map(|(id, _)| id).ok_or_else(|| Exception::new("The default does not have the parameter's type"))
    }
}
