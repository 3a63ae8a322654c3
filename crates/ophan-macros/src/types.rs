//! `#[derive(Bind)]`

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DataEnum, DeriveInput, Field, Fields, Ident};

use crate::attributes::Options;

/// What differs from one kind of type to another.
struct Derived {
    /// The traits that the binder needs of it.
    traits: TokenStream,
    script_type: TokenStream,
    /// The binder's method for it.
    declare: Ident,
    members: TokenStream,
    /// The doc comments of members that have no declaration of their own to carry one.
    member_docs: String,
}

pub fn derive(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let ident = &input.ident;
    if !input.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(&input.generics, "a generic type is bound by hand, as a template"));
    }
    let allowed: &[&str] = if matches!(input.data, Data::Enum(_)) { &["name"] } else { &["name", "value", "plain"] };
    let options = Options::take(&mut input.attrs, allowed)?;
    let Derived { traits, script_type, declare, members, member_docs } = match &mut input.data {
        Data::Struct(data) if options.has("plain") => plain(ident, &mut data.fields)?,
        Data::Struct(data) => host(ident, &mut data.fields, options.has("value"))?,
        Data::Enum(data) => enumeration(ident, data)?,
        Data::Union(_) => return Err(syn::Error::new_spanned(ident, "a union cannot be bound")),
    };
    let (name, doc) = (options.name(ident), format!("{}\n{member_docs}", options.doc).trim().to_owned());
    let declaration = quote_spanned!(ident.span()=> binder.#declare::<Self>(#name));
    Ok(quote! {
        #traits

        impl ::ophan::Bind for #ident {
            type Script = #script_type;
            const NAME: &'static str = #name;

            fn bind(binder: &mut ::ophan::Binder) {
                let mut ty = #declaration;
                ty.doc(#doc);
                #members
            }
        }
    })
}

fn list_item(name: &str, doc: &str) -> String {
    if doc.is_empty() { String::new() } else { format!("\n- `{name}`: {}", doc.replace('\n', " ")) }
}

fn name_of(field: &Field) -> syn::Result<Ident> {
    field.ident.clone().ok_or_else(|| syn::Error::new_spanned(field, "a field that scripts see needs a name"))
}

fn host(ident: &Ident, fields: &mut Fields, is_value: bool) -> syn::Result<Derived> {
    let mut members = if is_value { quote_spanned!(ident.span()=> ty.copyable();) } else { quote!() };
    for field in fields {
        let options = Options::take(&mut field.attrs, &["skip", "name", "readonly"])?;
        if !options.is_bound(&field.vis) {
            continue;
        }
        let (member, ty, doc) = (name_of(field)?, &field.ty, &options.doc);
        let name = options.name(&member);
        members.extend(quote_spanned! {member.span()=>
            ty.getter(#name, |this: &Self| ::core::clone::Clone::clone(&this.#member)).doc(#doc);
        });
        if !options.has("readonly") {
            members.extend(quote_spanned! {member.span()=>
                ty.setter(#name, |this: &mut Self, value: #ty| this.#member = value).params(["value"]);
            });
        }
    }
    Ok(Derived {
        traits: quote!(impl ::ophan::HostType for #ident {}),
        script_type: quote!(::ophan::erased::Host<Self>),
        declare: Ident::new(if is_value { "value_type" } else { "reference_type" }, ident.span()),
        members,
        member_docs: String::new(),
    })
}

fn plain(ident: &Ident, fields: &mut Fields) -> syn::Result<Derived> {
    let (mut members, mut names, mut member_docs) = (Vec::new(), Vec::new(), String::new());
    for field in &mut *fields {
        let (options, member) = (Options::take(&mut field.attrs, &["name"])?, name_of(field)?);
        member_docs += &list_item(&options.name(&member), &options.doc);
        names.push(options.name(&member));
        members.push(member);
    }
    let types = fields.iter().map(|field| &field.ty);
    let traits = quote! {
        impl ::ophan::Plain for #ident {
            type Fields = (#(#types,)*);
            const FIELD_NAMES: &'static [&'static str] = &[#(#names),*];

            #[inline]
            fn to_fields(self) -> Self::Fields {
                (#(self.#members,)*)
            }

            #[inline]
            fn from_fields((#(#members,)*): Self::Fields) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self { #(#members),* })
            }
        }
    };
    Ok(Derived {
        traits,
        script_type: quote!(Self),
        declare: Ident::new("plain", ident.span()),
        members: quote!(),
        member_docs,
    })
}

fn enumeration(ident: &Ident, data: &mut DataEnum) -> syn::Result<Derived> {
    let (mut names, mut member_docs) = (Vec::new(), String::new());
    for variant in &mut data.variants {
        if !variant.fields.is_empty() {
            return Err(syn::Error::new_spanned(&variant.fields, "a script enum is a number, so it cannot carry data"));
        }
        let options = Options::take(&mut variant.attrs, &["name"])?;
        member_docs += &list_item(&options.name(&variant.ident), &options.doc);
        names.push(options.name(&variant.ident));
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let traits = quote! {
        #(const _: () = assert!(#ident::#variants as i128 == #ident::#variants as i32 as i128, "a script enum is an `int`");)*

        impl ::ophan::Plain for #ident {
            type Fields = i32;
            const FIELD_NAMES: &'static [&'static str] = &["value"];

            #[inline]
            fn to_fields(self) -> i32 {
                self as i32
            }

            #[inline]
            fn from_fields(value: i32) -> ::core::option::Option<Self> {
                match value {
                    #(_ if value == Self::#variants as i32 => ::core::option::Option::Some(Self::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }
        }

        impl ::ophan::Enum for #ident {
            const VALUES: &'static [(&'static str, i32)] = &[#((#names, Self::#variants as i32)),*];
        }
    };
    Ok(Derived {
        traits,
        script_type: quote!(Self),
        declare: Ident::new("enumeration", ident.span()),
        members: quote!(),
        member_docs,
    })
}
