//! Finds a type from the text that a script would write for it, such as `array<const Game::Door@>@`.

use ophan_types::{Registry, Type, TypeId, TypeKind};

/// How deep template arguments may nest in such a text.
const MOST_NESTING: usize = 32;

/// `is_visible` says which script types can be named; the host's always can.
pub fn parse_type(registry: &mut Registry, text: &str, is_visible: &dyn Fn(TypeId) -> bool) -> Result<Type, String> {
    let mut reader = Reader { registry, rest: text, is_visible };
    let ty = reader.ty(MOST_NESTING)?;
    if reader.rest.trim().is_empty() { Ok(ty) } else { Err(format!("`{text}` is not a type")) }
}

struct Reader<'a> {
    registry: &'a mut Registry,
    rest: &'a str,
    is_visible: &'a dyn Fn(TypeId) -> bool,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn ty(&mut self, nesting: usize) -> Result<Type, String> {
        let first = self.word();
        let is_const = first == "const";
        let name = if is_const { self.word() } else { first };
        let mut id = self.find(name)?;
        let mut arguments = Vec::new();
        while nesting > 0 && self.eat(if arguments.is_empty() { '<' } else { ',' }) {
            arguments.push(self.ty(nesting - 1)?);
        }
        let template = self.registry[id].template.clone();
        let expected = template.as_ref().map_or(0, |template| template.parameters.len());
        if arguments.len() != expected || expected > 0 && !self.eat('>') {
            return Err(format!("`{name}` takes {expected} template arguments"));
        }
        if let Some(template) = template {
            if arguments.iter().any(|&argument| argument.is_void()) {
                return Err(format!("`{name}` cannot hold `void`"));
            }
            // An argument may be in the middle of being bound.
            for argument in &arguments {
                if self.registry[argument.id].module.is_none() {
                    self.registry.fill_behaviours(argument.id);
                }
            }
            template.check.map_or(Ok(()), |check| check(self.registry, &arguments))?;
            id = self.registry.instantiate(id, &arguments);
        }
        let is_handle = self.eat('@') || self.registry.funcdef(id).is_some();
        if is_handle && (!self.registry.is_object(Type::of(id)) || self.registry[id].flags.is_value) {
            return Err(format!("`{name}` is a value type, so it has no handles"));
        }
        Ok(Type { id, is_handle, is_const, is_const_handle: false })
    }

    fn find(&self, qualified: &str) -> Result<TypeId, String> {
        let (namespace, name) = qualified.rsplit_once("::").unwrap_or(("", qualified));
        let found = self.registry.types().find(|(id, def)| {
            let has_name = !matches!(def.kind, TypeKind::Null | TypeKind::Parameter(_));
            (&*def.name, &*def.namespace) == (name, namespace)
                && has_name
                && def.parent.is_none()
                && def.instance_of.is_none()
                && (def.module.is_none() || (self.is_visible)(*id))
        });
        found.map(|(id, _)| id).ok_or_else(|| format!("there is no type named `{qualified}`"))
    }
}
