//! `Debug` for the public types that hold closures or an engine's records, or only name a type.

use std::fmt;

use crate::erased::{
    AnyIn, AnyOut, ArrayOf, Const, ConstIfHandle, Dynamic, Given, HandleTo, Host, HostRef, Made, Parameter, Place,
    Variadic,
};
use crate::{
    Binder, Call, EngineBuilder, FunctionBinding, GlobalBinding, Profiler, Repl, Source, State, Task, TypeArgument,
    TypeBinder, opaque,
};

opaque! { EngineBuilder; Profiler; Repl; Source<'_>; Task<R>; }
opaque! { Binder; FunctionBinding; GlobalBinding; TypeArgument<'_>; TypeBinder<'_, D>; }
opaque! { AnyIn<'_>; AnyOut<'_>; ArrayOf<D>; Call; Given<'_, D>; HostRef<'_, T>; State<'_, T>; Variadic<P>; }
opaque! { Const<D>; ConstIfHandle<D>; Dynamic; HandleTo<D>; Host<T>; Made<D>; Place<D>; }

impl<const N: usize> fmt::Debug for Parameter<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Parameter<{N}>")
    }
}
