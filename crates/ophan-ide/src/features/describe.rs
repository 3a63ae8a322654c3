//! Says what a name stands for, as a script would declare it.

use ophan_check::analysis::Target;
use ophan_types::{FuncId, FuncRole, Primitive, Registry, Type, TypeId, TypeKind, numeric};

/// The kinds of thing that editors tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Namespace,
    Class,
    Interface,
    Enum,
    /// A funcdef, a typedef or the parameter of a template.
    OtherType,
    EnumValue,
    Function,
    Method,
    Field,
    Property,
    Variable,
    Parameter,
    This,
}

pub(super) fn kind(registry: &Registry, target: &Target) -> Kind {
    match *target {
        Target::Local(local) if local.is_parameter => Kind::Parameter,
        Target::Local(_) | Target::Global(_) => Kind::Variable,
        Target::This(_) => Kind::This,
        Target::Function(id) => match registry[id].role {
            FuncRole::Free => Kind::Function,
            FuncRole::Method => Kind::Method,
            FuncRole::Constructor | FuncRole::Destructor => Kind::Class,
        },
        Target::Property(_) => Kind::Property,
        Target::Field(..) => Kind::Field,
        Target::EnumValue(..) => Kind::EnumValue,
        Target::Type(id) => match registry[id].kind {
            TypeKind::Interface => Kind::Interface,
            TypeKind::Enum { .. } => Kind::Enum,
            TypeKind::Funcdef(_) | TypeKind::Parameter(_) => Kind::OtherType,
            _ => Kind::Class,
        },
        Target::Alias(..) => Kind::OtherType,
        Target::Mixin(_) => Kind::Class,
        Target::Namespace(_) => Kind::Namespace,
    }
}

/// The type of a variable, a field or a property.
pub(super) fn type_of(registry: &Registry, target: &Target) -> Option<Type> {
    Some(match *target {
        Target::Local(local) => local.ty,
        Target::This(class) => Type::of(class),
        Target::Global(id) => registry[id].ty,
        Target::Field(owner, index) => registry[owner].fields[index as usize].ty,
        Target::Property(id) => {
            let signature = &registry[id].signature;
            if signature.result.is_void() { signature.params.last()?.ty } else { signature.result }
        }
        _ => return None,
    })
}

/// `name` is how the source spells it.
pub(super) fn declaration(registry: &Registry, target: &Target, name: &str) -> String {
    let type_name = |id: TypeId| registry.type_name(Type::of(id));
    let variable = |scope: &str| {
        let (ty, separator) =
            (type_of(registry, target).unwrap_or(Type::ERROR), if scope.is_empty() { "" } else { "::" });
        format!("{} {scope}{separator}{name}", registry.type_name(ty))
    };
    match *target {
        Target::Local(_) | Target::This(_) => variable(""),
        Target::Global(id) => {
            let def = &registry[id];
            let value =
                registry.primitive(def.ty.id).zip(def.constant).map(|(primitive, bits)| constant(primitive, bits));
            variable(&def.namespace) + &value.map(|value| format!(" = {value}")).unwrap_or_default()
        }
        Target::Function(id) => registry.declaration(id),
        Target::Property(id) => variable(&registry[id].owner.map_or_else(|| registry[id].namespace.clone(), type_name)),
        Target::Field(owner, _) => variable(&type_name(owner)),
        Target::EnumValue(id, index) => match &registry[id].kind {
            TypeKind::Enum { values, .. } => format!("{}::{name} = {}", type_name(id), values[index as usize].1),
            _ => name.into(),
        },
        Target::Type(id) => match (&registry[id].kind, registry[id].base) {
            (TypeKind::Funcdef(signature), _) => {
                format!("funcdef {}", registry.signature_text(&type_name(id), signature))
            }
            (TypeKind::Enum { .. }, _) => format!("enum {}", type_name(id)),
            (TypeKind::Interface, _) => format!("interface {}", type_name(id)),
            (_, Some(base)) => format!("class {} : {}", type_name(id), type_name(base)),
            (_, None) => format!("class {}", type_name(id)),
        },
        Target::Alias(_, id) => format!("typedef {} {name}", type_name(id)),
        Target::Mixin(_) => format!("mixin class {name}"),
        Target::Namespace(ref path) => format!("namespace {path}"),
    }
}

fn constant(primitive: Primitive, bits: u64) -> String {
    match primitive {
        Primitive::Bool => (bits != 0).to_string(),
        Primitive::Float => format!("{:?}f", f32::from_bits(bits as u32)),
        Primitive::Double => format!("{:?}", f64::from_bits(bits)),
        Primitive::Uint64 => bits.to_string(),
        _ => numeric::to_integer(primitive, bits).to_string(),
    }
}

/// What was written for `target`: the member of a template for that of an instance, and the class for `this`.
pub(super) fn written(registry: &Registry, target: &Target) -> Target {
    let template = |id: TypeId| registry[id].instance_of.as_ref().map(|(template, _)| *template);
    let function = |id: FuncId| {
        let def = &registry[id];
        let twin = || {
            let [instance, template] = [def.owner?, template(def.owner?)?].map(|it| &registry[it]);
            let [own, original] = [instance, template].map(|it| it.constructors.iter().chain(&it.methods).copied());
            let is_namesake = |other: &FuncId| registry[*other].name == def.name;
            original.filter(is_namesake).nth(own.filter(is_namesake).position(|other| other == id)?)
        };
        twin().unwrap_or(id)
    };
    match *target {
        Target::Type(id) | Target::This(id) => Target::Type(template(id).unwrap_or(id)),
        Target::Function(id) => Target::Function(function(id)),
        Target::Property(id) => Target::Property(function(id)),
        _ => target.clone(),
    }
}
