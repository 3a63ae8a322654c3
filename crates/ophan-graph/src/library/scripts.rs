//! Finds the nodes that a project writes as AngelScript classes.

use std::collections::BTreeMap;

use ophan::{Class, FieldInfo, FunctionInfo, Module};

use crate::node_type::{Fallback, Object, Pin};
use crate::runtime::{FLOW_NODE, FLOW_OUTPUTS, NODES_FILE, PURE_NODE};
use crate::{Library, NodeType, PinType, template};

const MENU_ITEM: &str = "GraphNodeMenuItem";

impl Library {
    /// Whether a script's text may declare nodes, so that it is worth compiling to find them.
    #[doc(hidden)]
    pub fn may_declare_nodes(text: &str) -> bool {
        text.contains(MENU_ITEM)
    }

    /// Adds each class with a `[GraphNodeMenuItem]` that these modules declare in their own files, in the place of any
    /// node that has its path. A flow node is created once, since its constructor names its outputs.
    ///
    /// The result has a line `FILE:LINE:COL: MESSAGE` for each class that is left out.
    pub fn add_script_nodes(&mut self, modules: &[Module]) -> Vec<String> {
        let (mut mistakes, mut declarers) = (Vec::new(), BTreeMap::new());
        for module in modules {
            for class in module.classes().unwrap_or_default() {
                self.supertypes.entry(class.name().into()).or_default().extend_from_slice(class.supertypes());
                let place = class.position().filter(|place| *place.file == *module.name());
                let Some((place, menu)) = place.zip(attribute(class.metadata(), MENU_ITEM)) else { continue };
                let node = self.script_node(module, &class, menu).and_then(|node| {
                    let rival = declarers.insert(node.path.clone(), place.clone());
                    rival.map_or(Ok(node), |rival| Err(format!("has the same path as the one at {rival}")))
                });
                match node {
                    Ok(node) => self.register(node),
                    Err(cause) => mistakes.push(format!("{place}: the node `{}` {cause}", class.name())),
                }
            }
        }
        mistakes
    }

    fn script_node(&self, module: &Module, class: &Class, menu: &str) -> Result<NodeType, String> {
        let path = module.eval::<String>(menu).ok().filter(|path| !path.is_empty());
        let path = path.ok_or_else(|| format!("needs a path, as in [{MENU_ITEM}(\"Math/Add\")]"))?;
        let derives_from = |base: &str| class.supertypes().iter().any(|it| it == base);
        let is_inherited = |method: &FunctionInfo| method.position.as_ref().is_some_and(|it| &*it.file == NODES_FILE);
        let defines = |name: &str| class.methods().iter().any(|method| method.name == name && !is_inherited(method));
        let mut node = match (derives_from(PURE_NODE), derives_from(FLOW_NODE)) {
            _ if class.is_abstract() => return Err("is abstract".into()),
            (true, _) if !defines("Evaluate") => return Err("needs the method `void Evaluate(GraphNode graph)`".into()),
            (true, _) => NodeType::pure(&path).run("$object.Evaluate(GraphNode(this));"),
            (_, true) => flow_node(&path, class)?,
            _ => return Err("must derive from `PureNode` or `FlowNode`".into()),
        };
        if let Some(parts) = attribute(class.metadata(), "NodeColor") {
            let color = module.eval::<ophan::Vector3>(&format!("Vector3({parts})"));
            node = node.colored(color.map_err(|_| "needs three numbers, as in [NodeColor(0.2, 0.2, 0.5)]")?.into());
        }
        for (index, field) in class.fields().iter().enumerate() {
            if attribute(&field.metadata, "Input").is_some() {
                node = node.with_input(Pin { fallback: Fallback::Untouched, ..self.pin(field, format!("in{index}"))? });
            }
            if attribute(&field.metadata, "Output").is_some() {
                let read = format!("Graphs::GetPin($object, {}, $out{index});", template::quote(&field.name));
                node = node.with_output(self.pin(field, format!("out{index}"))?).run(&read);
            }
        }
        let is_lazy = defines("ResolveInputsManually");
        node.object = Some(Object::Script { module: module.name().into(), class: class.name().into(), is_lazy });
        Ok(node.doc(&format!("The class {} of {}.", class.name(), module.name())))
    }

    fn pin(&self, field: &FieldInfo, key: String) -> Result<Pin, String> {
        let name = field.type_name.as_str();
        let ty = match name {
            "uint" if attribute(&field.metadata, "Entity").is_some() => PinType::Entity,
            "int8" | "int16" | "uint8" | "uint16" => PinType::Int,
            _ if field.is_enum => PinType::Int,
            _ if name.ends_with('@') => {
                name.trim_start_matches("const ").parse::<PinType>().map_err(|it| it.to_string())?
            }
            // Files have more names for types than scripts do, and a script's own class may be called `Entity`.
            _ => name
                .parse()
                .ok()
                .filter(|ty: &PinType| ty.in_script() == name && self.check_type(ty).is_ok())
                .ok_or_else(|| {
                    format!("has the pin `{}`, whose type `{name}` no wire can carry; use a handle", field.name)
                })?,
        };
        Ok(Pin { key, ..Pin::new(&field.name, ty) })
    }
}

fn flow_node(path: &str, class: &Class) -> Result<NodeType, String> {
    let outputs = class.create().and_then(|object| object.get::<Vec<String>>(FLOW_OUTPUTS));
    let outputs = outputs.map_err(|error| format!("cannot be created: {error}"))?;
    let node = NodeType::flow(path)
        .keeps("exit", PinType::String, "\"\"")
        .start("$object.EnterNode();")
        .run("$exit = $object.ExecuteNode(GraphNode(this));")
        .until("!$exit.isEmpty()");
    Ok(outputs.iter().fold(node, |node, name| node.exit(name, &format!("$exit == {}", template::quote(name)))))
}

/// The arguments of `[Name(arguments)]`, or nothing for `[Name]`, which may be one of several in its brackets.
fn attribute<'a>(metadata: &'a [String], name: &str) -> Option<&'a str> {
    metadata.iter().flat_map(|text| template::split_list(text)).find_map(|item| {
        let rest = item.trim().strip_prefix(name)?.trim_start();
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('(')?.strip_suffix(')') }
    })
}
