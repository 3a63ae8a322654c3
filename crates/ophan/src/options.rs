//! The dialect switches, by the names that a command line or a project file uses.

use ophan_check::{Options, PropertyAccessors, Warnings};
use ophan_syntax::NamedArguments;

use crate::{Error, Result};

/// The switches that change the language. The default is standard AngelScript.
#[derive(Clone, Debug, Default)]
pub struct Dialect(pub(crate) Options);

const SWITCH: &str = "true|false";

impl Dialect {
    /// Each option's name, its values (the default is the last of a switch, else the first), and its meaning.
    #[doc(hidden)]
    pub const OPTIONS: &[(&str, &str, &str)] = &[
        ("character_literals", SWITCH, "'a' is a number instead of a string"),
        ("multiline_strings", SWITCH, "an ordinary string may hold line breaks"),
        ("unicode_identifiers", SWITCH, "names may hold characters beyond ASCII"),
        ("implicit_handles", SWITCH, "a type declared as `class@ Name` is a handle without `@`"),
        ("require_enum_scope", SWITCH, "an enum's values are only found through its name"),
        ("disable_integer_division", SWITCH, "1 / 2 is 0.5"),
        ("disallow_globals", SWITCH, "scripts may not declare global variables"),
        ("unsafe_references", SWITCH, "`&inout` works for every type, and stays memory-safe"),
        ("bound_method_delegates", SWITCH, "`object.method` converts to a funcdef"),
        ("script_names_first", SWITCH, "a script's type or enum value hides a host's of the same name"),
        ("allow_empty_modules", SWITCH, "a module need not declare anything"),
        ("legacy_member_initialization", SWITCH, "a constructor's assignments build no fields, as before 2.38"),
        ("property_accessors", "marked|disabled|host|all", "which `get_x` and `set_x` functions make a property"),
        ("named_arguments", "colon|warn|equals", "whether `f(name = value)` names an argument"),
        ("warnings", "report|ignore|deny", "what becomes of warnings"),
    ];

    /// Sets one of the [`OPTIONS`](Self::OPTIONS). A name may have `-` for `_`, and a switch also takes `1`, `0`, `on`
    /// and `off`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let name = name.replace('-', "_");
        let Some(&(_, values, _)) = Self::OPTIONS.iter().find(|(known, ..)| *known == name) else {
            let known: Vec<_> = Self::OPTIONS.iter().map(|(name, ..)| *name).collect();
            return Err(Error::lookup(format!("there is no option `{name}`; there are {}", known.join(", "))));
        };
        let canonical = match value {
            "1" | "on" => "true",
            "0" | "off" => "false",
            _ => value,
        };
        let Some(choice) = values.split('|').position(|each| each == canonical) else {
            return Err(Error::lookup(format!("`{name}` takes {}, not `{value}`", values.replace('|', " or "))));
        };
        let (options, is_on) = (&mut self.0, canonical == "true");
        match &*name {
            "character_literals" => options.syntax.character_literals = is_on,
            "multiline_strings" => options.syntax.multiline_strings = is_on,
            "unicode_identifiers" => options.syntax.unicode_identifiers = is_on,
            "implicit_handles" => options.syntax.implicit_handles = is_on,
            "require_enum_scope" => options.require_enum_scope = is_on,
            "disable_integer_division" => options.disable_integer_division = is_on,
            "disallow_globals" => options.disallow_globals = is_on,
            "unsafe_references" => options.unsafe_references = is_on,
            "bound_method_delegates" => options.bound_method_delegates = is_on,
            "script_names_first" => options.script_names_first = is_on,
            "allow_empty_modules" => options.allow_empty_modules = is_on,
            "legacy_member_initialization" => options.legacy_member_initialization = is_on,
            "property_accessors" => {
                use PropertyAccessors::*;
                options.property_accessors = [Marked, Disabled, Host, All][choice];
            }
            "named_arguments" => {
                use NamedArguments::*;
                options.syntax.named_arguments = [Colon, WarnOnEquals, Equals][choice];
            }
            "warnings" => options.warnings = [Warnings::Report, Warnings::Ignore, Warnings::Deny][choice],
            _ => unreachable!("every listed option has an arm"),
        }
        Ok(self)
    }

    /// Defines a word for `#if`.
    pub fn define(&mut self, word: &str) -> &mut Self {
        self.0.syntax.defines.push(word.into());
        self
    }
}
