//! Internal to Ophan: types, signatures and declarations.
//!
//! The [`Registry`] is the engine's one table of everything declared, by the host or by a script. It is plain
//! data: it knows neither syntax nor memory layout, so the checker, the lowering and the runtime all read it.

mod behaviours;
mod declarations;
mod display;
mod function;
mod global;
mod intrinsic;
pub mod numeric;
mod registry;
mod succession;
mod table;
mod template;
mod type_def;
mod types;

pub use declarations::Declarations;
pub use function::{Access, BindingId, FuncDef, FuncId, FuncKind, FuncRole, FuncTraits, Param, Passing, Signature};
pub use global::{GlobalDef, GlobalId};
pub use intrinsic::Intrinsic;
pub use registry::{Mark, ModuleId, Registry};
pub use succession::{Renumbering, Succession};
pub use type_def::{
    ArgumentCheck, Behaviours, Field, Implementation, ListForm, Template, TypeDef, TypeFlags, TypeKind,
};
pub use types::{Primitive, Type, TypeId};

/// Declares an index into one of the compiler's tables.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("the limits on a source keep tables below 2^32 entries"))
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
