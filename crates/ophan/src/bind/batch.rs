//! Types that know how to bind themselves, which the macros implement.

use super::Binder;
use super::spec::ScriptType;

/// A type with its binding. `#[derive(Bind)]` implements this.
pub trait Bind {
    /// What [`Binder::extend`] knows it as.
    type Script: ScriptType;
    /// What scripts call it.
    const NAME: &'static str;

    /// Binds the type, and its fields or values.
    fn bind(binder: &mut Binder);
}

/// A type with bindings for its `impl` block. `#[ophan::methods]` implements this.
pub trait BindMethods: Bind {
    /// Binds its constructors, methods, associated functions and constants.
    fn bind_methods(binder: &mut Binder);
}

impl Binder {
    /// Binds a type that derives [`Bind`].
    pub fn add<T: Bind>(&mut self) -> &mut Self {
        T::bind(self);
        self
    }

    /// Binds a type's `#[ophan::methods]` block.
    pub fn add_methods<T: BindMethods>(&mut self) -> &mut Self {
        T::bind_methods(self);
        self
    }
}
