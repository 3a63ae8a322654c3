//! Global variables.

use crate::{ModuleId, Type};

crate::index_type! {
    /// A global variable in the [`Registry`](crate::Registry).
    GlobalId
}

#[derive(Clone, Debug)]
pub struct GlobalDef {
    pub name: String,
    pub namespace: String,
    /// `None` for what the host binds.
    pub module: Option<ModuleId>,
    pub ty: Type,
    /// The value of a `const` number that is known when compiling, as [`numeric`](crate::numeric) bits.
    pub constant: Option<u64>,
    pub metadata: Vec<String>,
    pub doc: String,
}
