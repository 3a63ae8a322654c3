//! A list that is nearly always empty, and so takes only one word of its node.

use std::ops::Deref;

#[derive(Clone, Debug)]
pub struct Rare<T>(Option<Box<Box<[T]>>>);

impl<T> Default for Rare<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<Box<[T]>> for Rare<T> {
    fn from(elements: Box<[T]>) -> Self {
        Self((!elements.is_empty()).then(|| Box::new(elements)))
    }
}

impl<T> Deref for Rare<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_deref().map_or(&[], |elements| elements)
    }
}
