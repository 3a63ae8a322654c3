//! Interned names: equal text is an equal number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A name in an [`Interner`]. Its number is dense, so it can index a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        /// Words that have a meaning in some places, and are ordinary names elsewhere. Every interner has them.
        impl Symbol {
            $(pub const $name: Symbol = Symbol(Known::$name as u32);)*
        }

        const KNOWN_TEXTS: &[&str] = &[$($text),*];
    };
}

known_symbols! {
    THIS "this" SUPER "super" VALUE "value" FROM "from" FUNCTION "function" GET "get" SET "set"
    SHARED "shared" EXTERNAL "external" ABSTRACT "abstract" FINAL "final"
    OVERRIDE "override" EXPLICIT "explicit" PROPERTY "property" DELETE "delete"
}

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Interner {
    symbols: FxHashMap<Arc<str>, Symbol>,
    texts: Vec<Arc<str>>,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner = Self { symbols: FxHashMap::default(), texts: Vec::new() };
        for text in KNOWN_TEXTS {
            interner.intern(text);
        }
        interner
    }
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text = Arc::<str>::from(text);
            self.texts.push(text.clone());
            self.symbols.insert(text, symbol);
            symbol
        })
    }

    /// The symbol for `text`, if it has been interned.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    /// Every name that it has.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }

    /// The text of `symbol`, in a form that is cheap to keep.
    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        &self.texts[symbol.index()]
    }
}
