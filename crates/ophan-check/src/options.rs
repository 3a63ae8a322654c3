//! What a host may change about the language.

use ophan_syntax::{Diagnostic, Severity};

/// The dialect. The default is standard AngelScript.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The switches that the parser reads too. With `implicit_handles`, a type marked so is a handle without `@`.
    pub syntax: ophan_syntax::Options,
    pub property_accessors: PropertyAccessors,
    /// An enum's values are only found through its name.
    pub require_enum_scope: bool,
    /// A script's type hides a host's of the same name, and so does a value of its enum.
    pub script_names_first: bool,
    /// `/` on two integers gives a `double`, so `1 / 2` is 0.5.
    pub disable_integer_division: bool,
    /// A script may not declare global variables.
    pub disallow_globals: bool,
    pub warnings: Warnings,
    /// `&inout` works for every type. References stay memory-safe.
    pub unsafe_references: bool,
    /// `object.method` converts to a funcdef, as `Funcdef(object.method)` does.
    pub bound_method_delegates: bool,
    /// As before release 2.38, a constructor's assignments build no fields, and those with
    /// an initialiser are built after `super(…)`.
    pub legacy_member_initialization: bool,
    /// A module may declare nothing at all.
    pub allow_empty_modules: bool,
    /// The API groups whose bindings the module may use, or `None` for all.
    pub api_groups: Option<Vec<String>>,
    /// Statements that the module has in the place of declarations.
    pub snippet: Option<crate::Snippet>,
    /// Only the diagnostics are wanted, so no tree is kept and there is never a module.
    pub only_diagnose: bool,
    /// How many bytes of the caller's stack are known to be free. Where that may be too few, checking takes a thread.
    pub stack_left: usize,
}

/// Which functions named `get_x` or `set_x` make a property `x`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PropertyAccessors {
    Disabled,
    /// Only the host's.
    Host,
    /// All, with or without the word `property`.
    All,
    /// Those declared with the word `property`.
    #[default]
    Marked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    Ignore,
    #[default]
    Report,
    /// A module with a warning does not compile.
    Deny,
}

impl Warnings {
    pub(crate) fn apply(self, diagnostics: &mut Vec<Diagnostic>) {
        let is_warning = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Warning;
        match self {
            Self::Ignore => diagnostics.retain(|diagnostic| !is_warning(diagnostic)),
            Self::Report => {}
            Self::Deny => {
                for diagnostic in diagnostics.iter_mut().filter(|diagnostic| is_warning(diagnostic)) {
                    diagnostic.severity = Severity::Error;
                    diagnostic.notes.push("the host treats warnings as errors".into());
                }
            }
        }
    }
}
