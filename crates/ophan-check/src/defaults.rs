//! The syntax trees of default arguments that are declared outside the module.
//!
//! A default argument is checked anew at each call that needs it. For the host's functions and those of earlier
//! modules there is only the text in the registry, and each distinct text is parsed here once.

use ophan_syntax::ast::{Ast, ExprId};
use ophan_syntax::{Options, SourceMap, parse_expression};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Defaults {
    ast: Ast,
    sources: SourceMap,
    /// `None` for text that is not an expression.
    parsed: FxHashMap<String, Option<ExprId>>,
    /// How many of the registry's functions have had their defaults added.
    pub(crate) functions_seen: usize,
}

impl Defaults {
    pub(crate) fn ast(&self) -> &Ast {
        &self.ast
    }

    pub(crate) fn get(&self, text: &str) -> Option<ExprId> {
        self.parsed.get(text).copied().flatten()
    }

    pub(crate) fn add(&mut self, text: &str, options: &Options) {
        if !self.parsed.contains_key(text) {
            let file = self.sources.add("default argument", text);
            let expr = parse_expression(&mut self.ast, &self.sources, file, options).ok();
            self.parsed.insert(text.to_owned(), expr);
        }
    }
}
