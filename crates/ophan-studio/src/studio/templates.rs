//! What a new file starts as.

use ophan_graph::Graph;

pub struct Template {
    /// As the menu has it.
    pub title: &'static str,
    pub folder: &'static str,
    pub extension: &'static str,
    /// The text, for the file's name in the form of an identifier.
    pub text: fn(&str) -> String,
}

pub const TEMPLATES: &[Template] = &[
    Template { title: "Graph", folder: "graphs", extension: "graph", text: |name| Graph::new(name).to_json() },
    Template { title: "AngelScript", folder: "scripts", extension: "as", text: |name| CLASS.replace("NAME", name) },
    Template { title: "Lua script", folder: "scripts", extension: "lua", text: |_| LUA.into() },
    Template { title: "JavaScript", folder: "scripts", extension: "js", text: |_| JAVASCRIPT.into() },
    Template { title: "Graph node", folder: "scripts", extension: "as", text: |name| NODE.replace("NAME", name) },
    Template { title: "Scene", folder: "scenes", extension: "toml", text: |_| "version = 1\n".into() },
];

const CLASS: &str = "class NAME
{
    void Start()
    {
    }

    void Update(float dt)
    {
    }
}
";

const NODE: &str = r#"using namespace CometEngine;
using namespace CometEngine::GraphNode;

[GraphNodeMenuItem("Custom/NAME")]
[NodeColor(0.2, 0.45, 0.5)]
class NAMENode : PureNode
{
    [Input] float value;
    [Output] float result;

    void Evaluate(GraphNode graph)
    {
        result = value;
    }
}
"#;

const LUA: &str = "return {
  Start = function()
  end,

  Update = function(dt)
  end,
}
";

const JAVASCRIPT: &str = "globalThis.behavior = {
  Start() {
  },

  Update(dt) {
  },
};
";

impl Template {
    /// The path of a file that is given this name. A name with a slash in it is a path from the top of the project.
    pub fn path(&self, name: &str) -> String {
        let name = name.strip_suffix(&format!(".{}", self.extension)).unwrap_or(name);
        let folder = if name.contains('/') { String::new() } else { format!("{}/", self.folder) };
        format!("{folder}{name}.{}", self.extension)
    }
}

/// `FrontDoor` for `front door`.
pub fn identifier(name: &str) -> String {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("Script{joined}") }
}
