//! One number for the whole of a world, to tell whether two runs have played alike.

use super::{ATTRIBUTES, NO_ENTITY, World};
use crate::Value;
use crate::state::State;

/// FNV-1a over little-endian bytes, so that every platform and release agrees.
pub(crate) struct StateHasher(u64);

impl Default for StateHasher {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl StateHasher {
    pub fn integer(&mut self, integer: impl Into<u64>) {
        self.bytes(&integer.into().to_le_bytes());
    }

    pub fn floats(&mut self, floats: impl IntoIterator<Item = f32>) {
        floats.into_iter().for_each(|float| self.bytes(&float.to_le_bytes()));
    }

    pub fn finish(self) -> u64 {
        self.0
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn value(&mut self, value: &Value) {
        match *value {
            Value::Boolean(flag) => self.integer(flag),
            Value::Integer(integer) => self.integer(integer.cast_unsigned()),
            Value::Number(number) => self.integer(number.to_bits()),
            Value::String(ref text) => {
                self.integer(text.len() as u64);
                self.bytes(text.as_bytes());
            }
            Value::Vec2(vector) => self.floats(vector),
            Value::Vec3(vector) => self.floats(vector),
            Value::Entity(id) => self.integer(id.unwrap_or(NO_ENTITY)),
        }
    }
}

impl State {
    /// [`World::state_hash`], with the velocities of the bodies and the targets of the agents.
    pub(crate) fn hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        hasher.integer(self.world.borrow().state_hash());
        self.physics.borrow().hash(&mut hasher);
        self.navigation.borrow().hash(&mut hasher);
        hasher.finish()
    }
}

impl World {
    /// A hash of every entity's id and attributes, bit for bit. It is the same on every platform.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        hasher.integer(self.last_fresh_id);
        for (id, entity) in self.entities().into_iter().filter_map(|id| Some((id, self.describe(id).ok()?))) {
            hasher.integer(id);
            hasher.floats(entity.rotation.quat.to_array());
            ATTRIBUTES.iter().for_each(|attribute| hasher.value(&(attribute.get)(&entity)));
        }
        hasher.finish()
    }
}
