//! Writes what is bound as a Markdown reference, and as the `as.predefined` file that editors read.

use ophan_types::{FuncDef, FuncRole, GlobalDef, Registry, Type, TypeDef, TypeId, TypeKind, numeric};

/// One declaration, as a script would write it in its own scope.
struct Line<'a> {
    text: String,
    doc: &'a str,
}

/// A type with its members, or the functions and globals of a namespace.
struct Section<'a> {
    namespace: &'a str,
    /// The API group of its functions.
    group: &'a str,
    ty: Option<(TypeId, &'a TypeDef)>,
    lines: Vec<Line<'a>>,
}

pub(crate) struct Reference<'a> {
    registry: &'a Registry,
    sections: Vec<Section<'a>>,
}

impl<'a> Reference<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        let mut reference = Self { registry, sections: Vec::new() };
        for (id, def) in registry.types().filter(|(_, def)| def.module.is_none() && def.parent.is_none()) {
            match def.kind {
                _ if def.instance_of.is_some() => {}
                TypeKind::Funcdef(_) => reference.add_global(&def.namespace, "", funcdef(registry, def)),
                TypeKind::String | TypeKind::Enum { .. } | TypeKind::Plain | TypeKind::Host => {
                    let lines = members(registry, def);
                    reference.sections.push(Section {
                        namespace: &def.namespace,
                        group: "",
                        ty: Some((id, def)),
                        lines,
                    });
                }
                _ => {}
            }
        }
        for (_, def) in registry.globals().filter(|(_, def)| def.module.is_none()) {
            reference.add_global(&def.namespace, "", variable(registry, def));
        }
        for (_, def) in registry.functions() {
            if def.is_host() && def.owner.is_none() && def.type_arguments.is_empty() && !def.name.starts_with('$') {
                reference.add_global(&def.namespace, &def.group, function(registry, def));
            }
        }
        reference.sections.sort_by_key(|section| section.ty.is_none());
        reference
    }

    fn add_global(&mut self, namespace: &'a str, group: &'a str, line: Line<'a>) {
        match self
            .sections
            .iter_mut()
            .find(|section| section.ty.is_none() && (section.namespace, section.group) == (namespace, group))
        {
            Some(section) => section.lines.push(line),
            None => self.sections.push(Section { namespace, group, ty: None, lines: vec![line] }),
        }
    }

    pub fn markdown(&self) -> String {
        let section = |section: &Section| {
            let heading = match (section.ty, section.namespace) {
                (Some((id, def)), _) => format!("## `{}`\n\n{}", self.registry.type_name(Type::of(id)), def.doc),
                (None, "") => "## Functions".into(),
                (None, namespace) => format!("## Namespace `{namespace}`"),
            };
            let heading =
                if section.group.is_empty() { heading } else { format!("{heading} (group `{}`)", section.group) };
            let item =
                |line: &Line| format!("\n- `{}`{}{}", line.text, if line.doc.is_empty() { "" } else { ": " }, line.doc);
            format!("{}\n{}", heading.trim_end(), section.lines.iter().map(item).collect::<String>())
                .trim_end()
                .to_owned()
        };
        self.sections.iter().map(section).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn predefined(&self) -> String {
        let comment = |doc: &str| doc.lines().map(|line| format!("// {line}\n")).collect::<String>();
        let block = |head: &str, body: &str| {
            format!("{head} {{\n{}}}\n", body.lines().map(|line| format!("    {line}\n")).collect::<String>())
        };
        let section = |section: &Section| {
            let is_enum = matches!(section.ty, Some((_, TypeDef { kind: TypeKind::Enum { .. }, .. })));
            let (keyword, end) = if is_enum { ("enum", ',') } else { ("class", ';') };
            let mut text: String =
                section.lines.iter().map(|it| format!("{}{}{end}\n", comment(it.doc), it.text)).collect();
            if let Some((_, def)) = section.ty {
                let parameters = def.template.iter().flat_map(|template| &template.parameters);
                text = comment(&def.doc)
                    + &block(&format!("{keyword} {}", generic(self.registry, &def.name, parameters)), &text);
            }
            if section.namespace.is_empty() { text } else { block(&format!("namespace {}", section.namespace), &text) }
        };
        self.sections.iter().map(section).collect::<Vec<_>>().join("\n")
    }
}

fn generic<'p>(registry: &Registry, name: &str, parameters: impl Iterator<Item = &'p TypeId>) -> String {
    let parameters: Vec<_> = parameters.map(|&id| &*registry[id].name).collect();
    if parameters.is_empty() { name.into() } else { format!("{name}<{}>", parameters.join(", ")) }
}

fn members<'a>(registry: &'a Registry, def: &'a TypeDef) -> Vec<Line<'a>> {
    let plain = |text| Line { text, doc: "" };
    if let TypeKind::Enum { values, .. } = &def.kind {
        return values.iter().map(|(name, value)| plain(format!("{name} = {value}"))).collect();
    }
    let children = def.children.iter().map(|&child| funcdef(registry, &registry[child]));
    let fields = def.fields.iter().map(|field| plain(format!("{} {}", registry.type_name(field.ty), field.name)));
    let functions = def.constructors.iter().chain(&def.methods).map(|&id| &registry[id]);
    let visible = functions.filter(|def| !def.name.starts_with('$')).map(|def| function(registry, def));
    children.chain(fields).chain(visible).collect()
}

fn funcdef<'a>(registry: &Registry, def: &'a TypeDef) -> Line<'a> {
    let TypeKind::Funcdef(signature) = &def.kind else { unreachable!("only a funcdef has a parent") };
    Line { text: format!("funcdef {}", registry.signature_text(&def.name, signature)), doc: &def.doc }
}

fn variable<'a>(registry: &Registry, def: &'a GlobalDef) -> Line<'a> {
    let value = registry.primitive(def.ty.id).zip(def.constant).filter(|(primitive, _)| primitive.is_integer());
    let value =
        value.map(|(primitive, bits)| format!(" = {}", numeric::to_integer(primitive, bits))).unwrap_or_default();
    Line { text: format!("{} {}{value}", registry.type_name(def.ty), def.name), doc: &def.doc }
}

fn function<'a>(registry: &Registry, def: &'a FuncDef) -> Line<'a> {
    let mut text = registry.signature_text(&generic(registry, &def.name, def.type_parameters.iter()), &def.signature);
    if def.role == FuncRole::Constructor {
        text.drain(..=registry.type_name(def.signature.result).len());
    }
    let traits = def.traits;
    let words = [(traits.is_const, " const"), (traits.is_explicit, " explicit"), (traits.is_property, " property")];
    text.extend(words.into_iter().filter_map(|(holds, word)| holds.then_some(word)));
    Line { text, doc: &def.doc }
}
