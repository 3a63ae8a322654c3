//! Makes a node of each function that a host has bound.

use std::collections::btree_map::Entry;

use ophan::TypeUsage;
use ophan::reflect::{Bindings, Function, Parameter, Shape};

use super::maths::parts_of;
use crate::node_type::{Fallback, Kind, Pin};
use crate::pin_type::PUBLIC_VALUE;
use crate::{Library, NodeType, PinType, names};

/// The namespaces that serve graphs themselves, or only rename what has a node already.
const HIDDEN: [&str; 2] = ["Graphs", "CometEngine"];

/// An entity input that is the graph's own entity by default.
pub(super) fn own_entity(name: &str) -> Pin {
    Pin { fallback: Fallback::Code("GetEntity()".into()), ..Pin::new(name, PinType::Entity) }
}

impl Library {
    pub(super) fn add_bindings(&mut self, bindings: &Bindings) {
        let mut ambiguous = Vec::new();
        for enumeration in bindings.enumerations() {
            self.reserved.insert(enumeration.name().into());
            for (name, _) in enumeration.values() {
                let qualified = format!("{}::{name}", enumeration.name());
                match self.constants.entry(name.clone()) {
                    Entry::Vacant(entry) => drop(entry.insert(qualified.clone())),
                    Entry::Occupied(_) => ambiguous.push(name),
                }
                self.constants.insert(qualified.clone(), qualified);
            }
        }
        ambiguous.into_iter().for_each(|name| drop(self.constants.remove(name)));

        for structure in bindings.structures().iter().filter(|it| !it.is_standard() && !is_hidden(it.name())) {
            self.reserved.insert(structure.name().into());
            if let Ok(ty @ PinType::Structure(_)) = structure.name().parse::<PinType>() {
                self.structures.insert(structure.name().into());
                let fields =
                    structure.fields().iter().filter_map(|it| Some((it.name(), pin_type(it.shape(), it.usage())?)));
                self.insert(parts_of(&format!("{ty}/Break"), ty, fields));
            }
        }

        for function in bindings.functions() {
            self.reserved.insert(function.name().into());
            if let Some(mut node) = node(function).filter(|_| is_script_api(function)) {
                if self.get(&node.path).is_some() {
                    let types: Vec<_> = node.inputs[1..].iter().map(|pin| pin.ty.to_string()).collect();
                    node.path += &format!("({})", types.join(", "));
                }
                self.insert(node);
            }
        }
    }
}

/// Whether a host has bound this function for scripts at large, and not for compiled graphs or as a second name.
#[doc(hidden)]
pub fn is_script_api(function: &Function) -> bool {
    !function.is_standard() && !is_hidden(function.namespace())
}

fn is_hidden(name: &str) -> bool {
    name.split("::").next().is_some_and(|namespace| HIDDEN.contains(&namespace))
}

/// In the Script API, each `uint` is an entity.
fn pin_type(shape: &Shape, usage: &TypeUsage) -> Option<PinType> {
    Some(match shape {
        _ if usage.name() == PUBLIC_VALUE => PinType::Structure(PUBLIC_VALUE.into()),
        Shape::Bool => PinType::Bool,
        Shape::Integer { bits: 64, is_signed: true } => PinType::Int64,
        Shape::Integer { bits: 64, .. } => PinType::UInt64,
        Shape::Integer { .. } if *shape == Shape::UINT => PinType::Entity,
        Shape::Integer { .. } | Shape::Enumeration(_) => PinType::Int,
        Shape::Float if usage.name().contains("double") => PinType::Double,
        Shape::Float => PinType::Float,
        Shape::String => PinType::String,
        Shape::Any => PinType::Any,
        Shape::Structure(structure) if !structure.is_standard() || structure.name() == "Vector3" => {
            structure.name().parse().ok()?
        }
        Shape::Array(element) if !is_converted(element) => pin_type(element, usage.arguments().first()?)?.array(),
        Shape::Opaque if usage.is_handle() => PinType::Handle(class_of(usage).into()),
        _ => return None,
    })
}

fn class_of(handle: &TypeUsage) -> &str {
    handle.name().trim_start_matches("const ").split('@').next().unwrap_or_default()
}

/// Whether its pin has another type than it has.
fn is_converted(shape: &Shape) -> bool {
    matches!(shape, Shape::Enumeration(_) | Shape::Integer { bits: 8 | 16, .. })
}

/// The group, and then the namespace unless that only repeats it.
fn menu(function: &Function) -> String {
    let namespace = function.namespace().replace("::", "/");
    let group = match function.group() {
        initials @ ("ui" | "ai") => initials.to_uppercase(),
        group => names::capitalised(group),
    };
    match (group.is_empty(), namespace.is_empty() || namespace == group) {
        (true, true) => "Core".into(),
        (true, false) => namespace,
        (false, true) => group,
        (false, false) => format!("{group}/{namespace}"),
    }
}

/// Nothing if no wire could carry one of its values.
fn node(function: &Function) -> Option<NodeType> {
    let is_callback = |it: &Parameter| *it.shape() == Shape::Any && ["callback", "function"].contains(&it.name());
    if function.is_template() || function.suspends() || function.parameters().iter().any(is_callback) {
        return None;
    }
    let mut node = NodeType::flow(&format!("{}/{}", menu(function), function.name())).doc(function.doc()).next();
    let mut arguments = Vec::new();
    for (index, parameter) in function.parameters().iter().enumerate() {
        let name = if parameter.name().is_empty() { format!("arg{index}") } else { parameter.name().into() };
        let pin = Pin::new(&name, pin_type(parameter.shape(), parameter.usage())?);
        arguments.push(argument(&pin, parameter)?);
        node = match parameter.default_argument() {
            _ if parameter.is_output() => node.with_output(pin),
            Some(default) => node.with_input(Pin { fallback: default_of(&pin, default), ..pin }),
            None if index == 0 && pin.ty == PinType::Entity => node.with_input(own_entity(&name)),
            None => node.with_input(pin),
        };
    }
    let scope = if function.namespace().is_empty() { String::new() } else { format!("{}::", function.namespace()) };
    let call = format!("{scope}{}({})", function.name(), arguments.join(", "));
    node = match function.result_shape() {
        Shape::Void => node.run(&format!("{call};")),
        shape => match pin_type(shape, function.result())? {
            ty @ PinType::Handle(_) => node.output("result", ty, &format!("Graphs::Handle({call})")),
            ty => node.output("result", ty, &call),
        },
    };
    // Nothing says whether a function that gives a value has an effect too, so the designer decides.
    if node.outputs.len() > 1 {
        node.kind = Kind::Either;
    }
    Some(node)
}

fn argument(pin: &Pin, parameter: &Parameter) -> Option<String> {
    let value = format!("${}", pin.key);
    Some(match (parameter.shape(), &pin.ty) {
        (shape, ty) if parameter.is_output() => {
            (!is_converted(shape) && !matches!(ty, PinType::Handle(_))).then_some(value)?
        }
        (Shape::Enumeration(enumeration), _) => format!("{}({value})", enumeration.name()),
        (_, PinType::Handle(class)) if !parameter.usage().is_function() => format!("cast<{class}>({value})"),
        (_, PinType::Handle(_)) => return None,
        _ => value,
    })
}

/// The default as a value of the pin's type, so that the call picks the same overload with it as with a wire.
fn default_of(pin: &Pin, default: &str) -> Fallback {
    match default.trim_end_matches('f').parse() {
        _ if default == "null" => Fallback::Value(crate::Value::Null),
        Ok(value) => Fallback::Value(value),
        Err(_) if pin.ty.is_number() => Fallback::Code(format!("{}({default})", pin.ty)),
        Err(_) => Fallback::Code(default.into()),
    }
}
