//! What binding a function needs beyond its Rust type: parameter names, defaults and its doc comment.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{FnArg, Ident, Pat, Signature, Type};

use crate::attributes::Options;

pub const OPTIONS: &[&str] = &["skip", "name", "group", "suspends"];

/// The calls that follow `binder.function(…)` or the like.
pub fn details(signature: &mut Signature, options: &Options) -> syn::Result<TokenStream> {
    if let Some(generic) = signature.generics.type_params().next() {
        return Err(syn::Error::new_spanned(generic, "a generic function cannot be bound; mark it `#[ophan(skip)]`"));
    }
    let mut params = Vec::new();
    for input in &mut signature.inputs {
        let FnArg::Typed(param) = input else { continue };
        let options = Options::take(&mut param.attrs, &["name", "default"])?;
        if is_hidden(&param.ty) {
            continue;
        }
        let rust_name =
            if let Pat::Ident(pattern) = &*param.pat { pattern.ident.unraw().to_string() } else { String::new() };
        let name = options.text("name").unwrap_or(rust_name.trim_start_matches('_'));
        params.push(options.text("default").map_or_else(|| name.to_owned(), |default| format!("{name} = {default}")));
    }
    let (doc, group) = (&options.doc, options.text("group").into_iter());
    let flags = ["suspends", "explicit"].into_iter().filter(|flag| options.has(flag));
    let flags = flags.map(|flag| Ident::new(flag, signature.ident.span()));
    Ok(quote!(.params([#(#params),*]).doc(#doc) #(.group(#group))* #(.#flags())*))
}

/// Whether it is `&Call` or `State<T>`, which the engine passes and scripts do not see.
fn is_hidden(ty: &Type) -> bool {
    let last = |ty: &Type| if let Type::Path(path) = ty { path.path.segments.last().cloned() } else { None };
    match ty {
        Type::Reference(reference) => last(&reference.elem).is_some_and(|last| last.ident == "Call"),
        _ => last(ty).is_some_and(|last| last.ident == "State" && !last.arguments.is_none()),
    }
}

/// Binds the function at `path` as a global one.
pub fn global(path: TokenStream, signature: &mut Signature, options: &Options) -> syn::Result<TokenStream> {
    let (name, details) = (options.name(&signature.ident), details(signature, options)?);
    Ok(quote_spanned!(signature.ident.span()=> binder.function(#name, #path) #details;))
}

pub fn constant(path: TokenStream, ident: &Ident, options: &Options) -> TokenStream {
    let (name, doc) = (options.name(ident), &options.doc);
    quote_spanned!(ident.span()=> binder.constant(#name, #path).doc(#doc);)
}
