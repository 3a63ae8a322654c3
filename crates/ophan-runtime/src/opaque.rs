//! `Debug` for the public types whose contents would tell a reader nothing, or need a running engine to be shown.

use crate::{Charge, Tracer, TypeInfo, Value, ValueRef};

/// Implements `Debug` as just the name, for each of a list such as `Task<R>; Source<'_>;`.
#[macro_export]
macro_rules! opaque {
    ($($name:ident $(<$($lifetime:lifetime $(,)?)? $($parameter:ident),*>)?;)*) => {$(
        impl$(<$($parameter),*>)? std::fmt::Debug for $name$(<$($lifetime,)? $($parameter),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque! { Charge; Tracer<'_>; TypeInfo; Value; ValueRef<'_>; }
