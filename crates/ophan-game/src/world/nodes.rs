//! All that it takes to read and to move an entity at the top of the scene, in a table that machine code uses directly.

use std::rc::Rc;

use glam::Vec3;
use ophan::internal::{Access, Row, VectorTable};

use super::{Id, NO_ENTITY};

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// In the parent's space.
    pub position: Vec3,
    pub parent: Id,
    /// Whether the record's cache is up to date, and so must be dropped by a change.
    pub is_placed: bool,
}

/// The rows that may be read hold positions in world space, and nothing depends on those that may be written.
pub(crate) type Positions = Rc<VectorTable<(Id, bool)>>;

#[derive(Default)]
pub(super) struct Nodes(pub Positions);

impl Nodes {
    #[inline]
    pub fn get(&self, id: Id) -> Option<Node> {
        let Row { vector, rest: (parent, is_placed), .. } = self.0.get(id)?;
        Some(Node { position: vector.into(), parent, is_placed })
    }

    pub fn set(&self, id: Id, Node { position, parent, is_placed }: Node) {
        let access = match (parent, is_placed) {
            (NO_ENTITY, false) => Access::ReadAndWrite,
            (NO_ENTITY, true) => Access::Read,
            _ => Access::None,
        };
        self.0.set(id, Row { vector: position.into(), access, rest: (parent, is_placed) });
    }

    pub fn remove(&self, id: Id) {
        self.0.remove(id);
    }
}

impl Drop for Nodes {
    /// Bindings keep the table of a game's first world. Once that is replaced they must find nothing in it, and ask.
    fn drop(&mut self) {
        self.0.clear();
    }
}
