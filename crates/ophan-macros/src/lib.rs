//! Internal to Ophan: the macros that bind a struct, an enum, an `impl` block or a module at once.
//!
//! They write only calls of `ophan`'s public binder, each with the span of the item that it binds, so that an error
//! in a binding names that item's line.

mod attributes;
mod function;
mod methods;
mod module;
mod types;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Implements `Bind` for a struct or an enum, so that `Binder::add` binds it with its doc comments.
///
/// A struct becomes a reference type whose `pub` fields are properties. On the type, `#[ophan(…)]` takes `value` (no
/// handles, copied by `Clone`), `plain` (only numbers, held in registers) and `name = "…"`. On a field it takes `skip`,
/// `readonly` and `name = "…"`; on a variant, `name = "…"`.
#[proc_macro_derive(Bind, attributes(ophan))]
pub fn derive_bind(item: TokenStream) -> TokenStream {
    finish(types::derive(parse_macro_input!(item)))
}

/// Implements `BindMethods` from the `pub` items of an `impl` block, for `Binder::add_methods`.
///
/// `new` is a constructor. Other functions without `self`, and constants, go in a namespace that is named after the
/// type. On a function, `#[ophan(…)]` takes `skip`, `name = "…"`, `group = "…"`, `suspends`, `constructor`, `explicit`,
/// `getter` and `setter`; on a parameter, `default = "script source"`.
#[proc_macro_attribute]
pub fn methods(arguments: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    finish(methods::expand(parse_macro_input!(item)))
}

/// Adds `pub fn bind(&mut Binder)` to a module, which binds all that is in it.
///
/// That is its `pub` functions and constants, its types that derive `Bind`, its `#[ophan::methods]` blocks, and the
/// modules inside it that have this attribute. The attribute takes `namespace = "…"` and `group = "…"`.
#[proc_macro_attribute]
pub fn module(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(module::expand(arguments.into(), parse_macro_input!(item)))
}

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}
