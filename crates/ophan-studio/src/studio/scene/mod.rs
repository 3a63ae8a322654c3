//! The tree, the viewport and the inspector. They show a world and ask for [`Change`]s, which go to the scene's file
//! while it is edited and to the game while it plays.

mod draft;
mod hierarchy;
mod inspector;
pub mod live;
mod orbit;
mod tables;
mod tree;
mod viewport;

use ophan_game::{Game, Id, Value};

pub use self::draft::Draft;
pub use self::inspector::Inspector;
pub use self::tree::Tree;
pub use self::viewport::SceneViewport;

const SHAPES: [&str; 7] = ["Cube", "Sphere", "Cylinder", "Capsule", "Plane", "Rectangle2D", "Circle2D"];

/// What the three panels share for a frame.
pub struct Subject<'a> {
    pub game: &'a Game,
    /// The scene's path, or nothing for a game that is playing.
    pub path: Option<&'a str>,
    /// None stands for the scene itself.
    pub selected: &'a mut Id,
    pub changes: Vec<(Id, Change)>,
}

/// To one entity. A script is known by its place among the entity's.
pub enum Change {
    /// A child of this kind.
    Add(String),
    Duplicate,
    Delete,
    Attribute(&'static str, Value),
    Attach(String),
    Detach(usize),
    /// A key of an attachment. No value removes it.
    Setting(usize, &'static str, Option<Value>),
    Property(usize, String, Option<Value>),
}

pub struct Attachment {
    pub file: String,
    /// They cannot change while a game plays.
    pub settings: Option<Settings>,
    pub properties: Vec<Property>,
    /// Why the script does not load.
    pub fault: Option<String>,
}

/// A text that is empty was left out.
pub struct Settings {
    pub class: String,
    pub order: i64,
    pub context: String,
    pub autostart: bool,
    pub end_action: String,
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub value: Value,
    /// Whether the scene sets it, rather than the script.
    pub is_written: bool,
}

impl Subject<'_> {
    fn is_live(&self) -> bool {
        self.path.is_none()
    }

    fn change(&mut self, change: Change) {
        self.changes.push((*self.selected, change));
    }
}

impl Attachment {
    /// Adds what the script itself declares, in its order and with its types.
    pub fn complete(&mut self, declared: &Result<Vec<Property>, String>) {
        self.fault = declared.as_ref().err().cloned();
        let mut written = std::mem::take(&mut self.properties);
        for default in declared.iter().flatten() {
            let mut property = written.extract_if(.., |it| it.name == default.name).next().unwrap_or(default.clone());
            property.value = property.value.to_kind(default.value.kind()).unwrap_or(property.value);
            self.properties.push(property);
        }
        self.properties.extend(written);
    }
}

/// How a scene writes an attribute: `can_collide` for `CanCollide`.
fn key_of(attribute: &str) -> String {
    let spaced = attribute.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
    spaced.skip(1).collect::<String>().to_lowercase()
}
