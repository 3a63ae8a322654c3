//! `#[ophan::module]`

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Attribute, Item, ItemEnum, ItemMod, ItemStruct, Path, Token, parse_quote};

use crate::attributes::{Options, under_cfg};
use crate::function;

pub fn expand(arguments: TokenStream, mut module: ItemMod) -> syn::Result<TokenStream> {
    let mut options = Options::default();
    options.add(arguments, &["namespace", "group"])?;
    let Some((_, items)) = &mut module.content else {
        return Err(syn::Error::new_spanned(&module.ident, "a bound module needs its body here, in braces"));
    };
    let bindings = items.iter_mut().map(binding).collect::<syn::Result<Vec<_>>>()?;
    let mut body = quote!(#(#bindings)*);
    if let Some(group) = options.text("group") {
        body = quote!(binder.group(#group, |binder| { #body }););
    }
    if let Some(namespace) = options.text("namespace") {
        body = quote!(binder.namespace(#namespace, |binder| { #body }););
    }
    items.push(parse_quote! {
        /// Binds all that is in this module, for `Engine::bind`.
        pub fn bind(binder: &mut ::ophan::Binder) {
            #body
        }
    });
    Ok(quote!(#module))
}

fn binding(item: &mut Item) -> syn::Result<Option<TokenStream>> {
    let (attributes, binding) = match item {
        Item::Fn(item) => {
            let (options, ident) = (Options::take(&mut item.attrs, function::OPTIONS)?, item.sig.ident.clone());
            if !options.is_bound(&item.vis) {
                return Ok(None);
            }
            (&item.attrs, function::global(quote!(self::#ident), &mut item.sig, &options)?)
        }
        Item::Const(item) => {
            let (options, ident) = (Options::take(&mut item.attrs, &["skip", "name"])?, &item.ident);
            if !options.is_bound(&item.vis) {
                return Ok(None);
            }
            (&item.attrs, function::constant(quote!(self::#ident), ident, &options))
        }
        Item::Struct(ItemStruct { attrs, ident, .. }) | Item::Enum(ItemEnum { attrs, ident, .. })
            if derives_bind(attrs) =>
        {
            (&*attrs, quote_spanned!(ident.span()=> binder.add::<#ident>();))
        }
        Item::Impl(item) if has_attribute(&item.attrs, "methods") => {
            let ty = &item.self_ty;
            (&item.attrs, quote!(binder.add_methods::<#ty>();))
        }
        Item::Mod(item) if has_attribute(&item.attrs, "module") => {
            let ident = &item.ident;
            (&item.attrs, quote!(self::#ident::bind(binder);))
        }
        _ => return Ok(None),
    };
    Ok(Some(under_cfg(attributes, binding)))
}

fn ends_in(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| ends_in(attribute.path(), name))
}

fn derives_bind(attributes: &[Attribute]) -> bool {
    let derives = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let lists =
        derives.filter_map(|derive| derive.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok());
    lists.flatten().any(|path| ends_in(&path, "Bind"))
}
