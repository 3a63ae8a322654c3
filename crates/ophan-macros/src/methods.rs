//! `#[ophan::methods]`

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ImplItem, ImplItemFn, ItemImpl};

use crate::attributes::{Options, under_cfg};
use crate::function;

pub fn expand(mut block: ItemImpl) -> syn::Result<TokenStream> {
    if block.trait_.is_some() || !block.generics.params.is_empty() {
        let message = "only a type's own `impl` block, without generics, can be bound";
        return Err(syn::Error::new_spanned(&block.self_ty, message));
    }
    let mut bindings = Vec::new();
    for item in &mut block.items {
        match item {
            ImplItem::Fn(item) => bindings.extend(method(item)?),
            ImplItem::Const(item) => {
                let (options, ident) = (Options::take(&mut item.attrs, &["skip", "name"])?, &item.ident);
                let binding = in_namespace(function::constant(quote!(Self::#ident), ident, &options));
                bindings.extend(options.is_bound(&item.vis).then(|| under_cfg(&item.attrs, binding)));
            }
            _ => {}
        }
    }
    let ty = &block.self_ty;
    Ok(quote! {
        #block

        impl ::ophan::BindMethods for #ty {
            fn bind_methods(binder: &mut ::ophan::Binder) {
                #(#bindings)*
            }
        }
    })
}

fn in_namespace(binding: TokenStream) -> TokenStream {
    quote!(binder.namespace(<Self as ::ophan::Bind>::NAME, |binder| { #binding });)
}

fn method(item: &mut ImplItemFn) -> syn::Result<Option<TokenStream>> {
    let allowed = [function::OPTIONS, &["constructor", "explicit", "getter", "setter"]].concat();
    let options = Options::take(&mut item.attrs, &allowed)?;
    if !options.is_bound(&item.vis) {
        return Ok(None);
    }
    let ident = item.sig.ident.clone();
    let (name, span, path) = (options.name(&ident), ident.span(), quote!(Self::#ident));
    let member = match item.sig.receiver() {
        None if name == "new" || options.has("constructor") => quote_spanned!(span=> constructor(#path)),
        None => {
            let binding = in_namespace(function::global(path, &mut item.sig, &options)?);
            return Ok(Some(under_cfg(&item.attrs, binding)));
        }
        Some(_) if options.has("getter") => {
            let name = name.strip_prefix("get_").unwrap_or(&name);
            quote_spanned!(span=> getter(#name, #path))
        }
        Some(_) if options.has("setter") => {
            let name = name.strip_prefix("set_").unwrap_or(&name);
            quote_spanned!(span=> setter(#name, #path))
        }
        Some(_) => quote_spanned!(span=> method(#name, #path)),
    };
    let details = function::details(&mut item.sig, &options)?;
    let binding = quote_spanned!(span=> binder.extend::<<Self as ::ophan::Bind>::Script>().#member #details;);
    Ok(Some(under_cfg(&item.attrs, binding)))
}
