//! Whose a function is, as its gate and a visit need to know.

use ophan_types::{FuncId, Registry, TypeId};

use crate::AccountId;

/// Where a function belongs: to a sandbox, in one of its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tenancy {
    pub sandbox: AccountId,
    pub(super) term: u32,
}

impl Tenancy {
    pub(super) const NONE: Self = Self { sandbox: AccountId::MAIN, term: 0 };

    /// Set while only `shared` code has been entered, whose visit may be on terms that the rest must not get.
    pub const SHARED_ONLY: u64 = 1;

    /// As compiled code has it.
    pub fn bits(self) -> u64 {
        (self.sandbox.bits() << u32::BITS | u64::from(self.term)) << 1
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        Self { sandbox: AccountId::from_bits(bits >> 1 >> u32::BITS), term: (bits >> 1) as u32 }
    }
}

/// What another module can declare again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SharedCode {
    Class(TypeId),
    Function(FuncId),
}

impl SharedCode {
    pub(super) fn of(registry: &Registry, function: FuncId) -> Option<Self> {
        let def = &registry[function];
        def.traits.is_shared.then(|| def.owner.map_or(Self::Function(function), Self::Class))
    }

    pub(super) fn exists(self, registry: &Registry) -> bool {
        match self {
            Self::Class(id) => registry.has_type(id),
            Self::Function(id) => registry.has_function(id),
        }
    }
}
