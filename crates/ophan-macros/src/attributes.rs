//! Reads doc comments and `#[ophan(…)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Visibility};

/// The options that are written `key = "text"`. All others stand alone.
const WITH_TEXT: &[&str] = &["name", "default", "group", "namespace"];

#[derive(Default)]
pub struct Options {
    given: Vec<(String, String)>,
    pub doc: String,
}

impl Options {
    /// Also removes the `#[ophan]` attributes, which the compiler does not know outside a derive.
    pub fn take(attributes: &mut Vec<Attribute>, allowed: &[&str]) -> syn::Result<Self> {
        let mut options = Self { given: Vec::new(), doc: doc(attributes) };
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("ophan")) {
            options.add(attribute.meta.require_list()?.tokens.clone(), allowed)?;
        }
        Ok(options)
    }

    pub fn add(&mut self, list: TokenStream, allowed: &[&str]) -> syn::Result<()> {
        let parser = syn::meta::parser(|meta| {
            let key = meta.path.to_token_stream().to_string();
            if !allowed.contains(&key.as_str()) {
                return Err(meta.error(format!("`{key}` is not an option here; there is `{}`", allowed.join("`, `"))));
            }
            let text = if WITH_TEXT.contains(&key.as_str()) {
                meta.value()?.parse::<LitStr>()?.value()
            } else {
                String::new()
            };
            self.given.push((key, text));
            Ok(())
        });
        parser.parse2(list)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.given.iter().find(|option| option.0 == key).map(|option| option.1.as_str())
    }

    pub fn has(&self, key: &str) -> bool {
        self.text(key).is_some()
    }

    /// The name that scripts use.
    pub fn name(&self, rust_name: &Ident) -> String {
        self.text("name").map_or_else(|| rust_name.unraw().to_string(), str::to_owned)
    }

    /// What is `pub` is bound, and so is what has options, unless one of them is `skip`.
    pub fn is_bound(&self, visibility: &Visibility) -> bool {
        !self.has("skip") && (matches!(visibility, Visibility::Public(_)) || !self.given.is_empty())
    }
}

fn doc(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    };
    let lines: Vec<_> = attributes.iter().filter_map(line).collect();
    lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Makes `binding` exist only where the item with these attributes does.
pub fn under_cfg(attributes: &[Attribute], binding: TokenStream) -> TokenStream {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)* { #binding })
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn an_unknown_option_lists_the_known_ones() {
        let error = Options::take(&mut vec![parse_quote!(#[ophan(red_only)])], &["skip", "readonly"]).err().unwrap();
        assert_eq!(error.to_string(), "`red_only` is not an option here; there is `skip`, `readonly`");
    }
}
