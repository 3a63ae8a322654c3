//! What a host may change about the syntax, and the limits that it may not.

/// The most bytes that the files of one module may have together.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// How far operands, statements, types and declarations may nest. One pair of brackets can hold an operand for each
/// level of precedence, so this leaves room for at least 256 pairs.
pub const MAX_NESTING: usize = 4096;
/// The greatest depth of a tree, in which each link of a flat chain such as `a + b + …` or `else if` counts as one.
pub const MAX_TREE_DEPTH: usize = 25_000;
/// How many syntax errors, and how many warnings, are reported for one module.
pub const MAX_DIAGNOSTICS: usize = 100;

/// The dialect, and the words that `#if` knows. The default is standard AngelScript.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub defines: Vec<String>,
    /// `'a'` is a number instead of a string.
    pub character_literals: bool,
    /// An ordinary string may hold line breaks.
    pub multiline_strings: bool,
    /// Names may hold characters beyond ASCII.
    pub unicode_identifiers: bool,
    /// `class@ Name` is accepted.
    pub implicit_handles: bool,
    pub named_arguments: NamedArguments,
    pub form: Form,
}

/// What kind of text is read, and how much of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Script,
    /// A script's declarations. Each function's body stands as an empty block, to be read as a [`crate::fragment`].
    Outline,
    /// The outline of an `as.predefined` file, which may also declare what only a host can: templates, `?` and `...`.
    Predefined,
}

/// What `f(name = value)` means. `f(name: value)` always names an argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NamedArguments {
    /// It is an assignment.
    #[default]
    Colon,
    /// It names an argument, with a warning.
    WarnOnEquals,
    /// It names an argument.
    Equals,
}
