//! Types and declarations as a script writes them.

use crate::{FuncId, FuncRole, GlobalId, Param, Passing, Registry, Signature, Type, TypeId};

impl Registry {
    /// The name as a script writes it, such as `World::Door` or `array<Door@>`.
    pub fn type_name(&self, ty: Type) -> String {
        let def = &self[ty.id];
        let mut text = String::from(if ty.is_const { "const " } else { "" });
        let scope = def.parent.map_or_else(|| def.namespace.clone(), |parent| self.type_name(Type::of(parent)));
        if !scope.is_empty() {
            text += &scope;
            text += "::";
        }
        text += &def.name;
        let arguments: Vec<_> = match (&def.instance_of, &def.template) {
            (Some((_, arguments)), _) => arguments.iter().map(|&ty| self.type_name(ty)).collect(),
            (_, Some(template)) => template.parameters.iter().map(|&id| self[id].name.clone()).collect(),
            _ => Vec::new(),
        };
        if !arguments.is_empty() {
            text += &format!("<{}>", arguments.join(", "));
        }
        if ty.is_handle && ty.id != TypeId::NULL {
            text += if ty.is_const_handle { "@ const" } else { "@" };
        }
        text
    }

    /// The name with its class or namespace, such as `Door::open`.
    pub fn function_name(&self, id: FuncId) -> String {
        let def = &self[id];
        let scope = def.owner.map_or_else(|| def.namespace.clone(), |owner| self.type_name(Type::of(owner)));
        if scope.is_empty() { def.name.clone() } else { format!("{scope}::{}", def.name) }
    }

    /// The name with the class that declares it, such as `Door::isOpen`.
    pub fn field_name(&self, class: TypeId, index: usize) -> String {
        let field = &self[class].fields[index];
        format!("{}::{}", self.type_name(Type::of(field.owner)), field.name)
    }

    /// The name with its namespace, such as `World::gravity`.
    pub fn global_name(&self, id: GlobalId) -> String {
        let def = &self[id];
        if def.namespace.is_empty() { def.name.clone() } else { format!("{}::{}", def.namespace, def.name) }
    }

    /// The whole declaration, such as `bool Door::open(float speed = 1) const`.
    pub fn declaration(&self, id: FuncId) -> String {
        let def = &self[id];
        let mut name = match (def.role, def.owner) {
            (FuncRole::Constructor, Some(owner)) => self.type_name(Type::of(owner)),
            _ => self.function_name(id),
        };
        let parameters = def.type_parameters.iter().map(|&id| Type::of(id));
        let generics: Vec<_> = parameters.chain(def.type_arguments.clone()).map(|ty| self.type_name(ty)).collect();
        if !generics.is_empty() {
            name += &format!("<{}>", generics.join(", "));
        }
        let text = match def.role {
            FuncRole::Constructor | FuncRole::Destructor => format!("{name}({})", self.parameter_list(&def.signature)),
            FuncRole::Free | FuncRole::Method => self.signature_text(&name, &def.signature),
        };
        if def.traits.is_const { text + " const" } else { text }
    }

    /// A signature under some name, such as `int& at(uint index)`.
    pub fn signature_text(&self, name: &str, signature: &Signature) -> String {
        let reference = if signature.returns_reference { "&" } else { "" };
        format!("{}{reference} {name}({})", self.type_name(signature.result), self.parameter_list(signature))
    }

    /// A parameter without its name, such as `const string&in`.
    pub fn parameter_type(&self, param: &Param) -> String {
        let passing = match param.passing {
            Passing::Value => "",
            Passing::In => "&in",
            Passing::Out => "&out",
            Passing::InOut => "&",
        };
        self.type_name(param.ty) + passing
    }

    /// A parameter with its name and its default, such as `float speed = 1`.
    pub fn parameter_text(&self, param: &Param) -> String {
        let name = if param.name.is_empty() { String::new() } else { format!(" {}", param.name) };
        let default = param.default.as_ref().map(|text| format!(" = {text}")).unwrap_or_default();
        self.parameter_type(param) + &name + &default
    }

    fn parameter_list(&self, signature: &Signature) -> String {
        let list = signature.params.iter().map(|param| self.parameter_text(param)).collect::<Vec<_>>().join(", ");
        if signature.is_variadic { list + " ..." } else { list }
    }
}
