//! Lists the bound functions under the names that Lua and JavaScript call them by.

use std::rc::Rc;

use indexmap::IndexMap;
use ophan::Engine;
use ophan::reflect::{self, Enumeration, Reader, Structure};
use rustc_hash::FxHashMap;

use super::data::reflected;
use super::forms::{self, Form};
use super::signature::{Signature, unqualified};
use crate::angelscript::read_value;

/// The overloads of one bound name.
pub(super) type Overloads = Rc<[Rc<reflect::Function>]>;

/// The namespaces that have a table of their own. Any other is a prefix within `rustic`.
const TABLES: [(&str, &str); 2] = [("Events", "Events"), ("Instance", "instance")];

/// Every function and type that a game has bound, apart from AngelScript's standard library.
pub struct Api {
    functions: Vec<Function>,
    /// By AngelScript's name, with its namespace.
    pub(super) bound: FxHashMap<String, Overloads>,
    enumerations: Vec<Rc<Enumeration>>,
    pub(super) structures: Vec<Rc<Structure>>,
}

/// A function with all its overloads.
#[derive(Clone)]
pub struct Function {
    path: String,
    signatures: Vec<Signature>,
    pub(super) body: Body,
}

#[derive(Clone)]
pub(super) enum Body {
    Bound(Overloads),
    Form(Form),
    Adapter,
}

impl Api {
    /// Reads what is bound now.
    pub fn new(engine: &Engine) -> Self {
        if let Ok(public_value) = engine.type_named("PublicValue") {
            _ = public_value.set_user_data(Reader::new(|value| read_value(value).map(|value| reflected(&value))));
        }
        let bindings = engine.bindings();
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        for function in bindings.functions().iter().filter(|it| it.is_callable() && ophan_graph::is_script_api(it)) {
            by_name.entry((function.namespace(), function.name())).or_default().push(Rc::new(function.clone()));
        }
        let (mut bound, mut by_path) = (FxHashMap::default(), IndexMap::<_, Vec<_>>::new());
        for ((namespace, name), overloads) in by_name {
            by_path.entry(Self::path_of(namespace, name)).or_default().extend(overloads.iter().cloned());
            bound.insert(
                if namespace.is_empty() { name.into() } else { format!("{namespace}::{name}") },
                overloads.into(),
            );
        }
        let derived =
            by_path.into_iter().map(|(path, overloads)| (path.clone(), Function::bound(path, overloads.into())));
        let mut functions: IndexMap<_, _> = derived.collect();
        for function in forms::all(&bound) {
            functions.insert(function.path.clone(), function);
        }
        for (alias, original) in forms::ALIASES {
            if let Some(function) = functions.get(original).cloned() {
                functions.insert(alias.into(), Function { path: alias.into(), ..function });
            }
        }
        Self {
            functions: functions.into_values().collect(),
            bound,
            enumerations: bindings.enumerations().iter().filter(|it| !it.is_standard()).cloned().collect(),
            structures: bindings.structures().iter().filter(|it| !it.has_reader()).cloned().collect(),
        }
    }

    /// Where scripts find a bound function: `Save::Get` is `rustic.save_get`, and `Events::On` is `Events.on`.
    pub fn path_of(namespace: &str, name: &str) -> String {
        match TABLES.iter().find(|(own, _)| *own == namespace) {
            Some((_, table)) => format!("{table}.{}", snake_case(name)),
            None => {
                let parts = namespace.split("::").filter(|part| !part.is_empty()).chain([name]);
                format!("rustic.{}", parts.map(snake_case).collect::<Vec<_>>().join("_"))
            }
        }
    }

    /// The functions, in the order in which they were bound.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Each enum's name, which is that of a global table of its values.
    pub fn enumerations(&self) -> impl Iterator<Item = (&str, &Enumeration)> {
        self.enumerations.iter().map(|it| (unqualified(it.name()), &**it))
    }

    /// The name and the fields of each kind of record.
    pub fn structures(&self) -> impl Iterator<Item = (&str, &Structure)> {
        self.structures.iter().map(|it| (unqualified(it.name()), &**it))
    }
}

impl Function {
    pub(super) fn new(path: &str, signatures: Vec<Signature>, body: Body) -> Self {
        Self { path: path.into(), signatures, body }
    }

    pub(super) fn bound(path: String, overloads: Overloads) -> Self {
        Self { path, signatures: overloads.iter().map(|it| Signature::of(it)).collect(), body: Body::Bound(overloads) }
    }

    /// The tables that lead to it from the global one, and its name: `Game.scene.Find`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path of its table, which is empty for the global one, and its name.
    pub fn table_and_name(&self) -> (&str, &str) {
        self.path.rsplit_once('.').unwrap_or(("", &self.path))
    }

    /// The ways to call it.
    pub fn signatures(&self) -> &[Signature] {
        &self.signatures
    }

    /// Whether the adapter writes it, because it takes the script's functions, waits, or formats any value. The
    /// [`Bridge`](super::Bridge) has what those need, and calls all the others.
    pub fn is_adapters(&self) -> bool {
        matches!(self.body, Body::Adapter)
    }
}

/// `GetHTTPPort2D` gives `get_http_port2d`.
fn snake_case(name: &str) -> String {
    let (letters, mut words): (Vec<_>, _) = (name.chars().collect(), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0 && letter.is_uppercase() && {
            let (previous, next) = (letters[index - 1], letters.get(index + 1));
            previous.is_lowercase() || previous != '_' && next.is_some_and(|next| next.is_lowercase())
        };
        words.extend(starts_word.then_some('_').into_iter().chain(letter.to_lowercase()));
    }
    words
}
