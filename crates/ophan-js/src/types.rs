//! Describes the Script API to TypeScript, and to the editors that use it for JavaScript.

use std::collections::BTreeMap;
use std::fmt::Write;

use ophan_game::Game;
use ophan_game::bridge::{Api, Function, Signature, Type, callback_parameter};
use ophan_game::scheduler::Callback;

/// What may be a parameter's name in AngelScript, and not here.
const KEYWORDS: [&str; 13] = [
    "arguments",
    "class",
    "default",
    "delete",
    "export",
    "function",
    "in",
    "new",
    "this",
    "throw",
    "typeof",
    "var",
    "with",
];

const OPENING: &str = "// The Script API for JavaScript. `ophan types` writes this file.

/** An entity's id. Where there is no entity, it is undefined. */
type Entity = number;

/** What a reload keeps. Each instance has its own. */
declare var state: Record<string, any>;
/** What a script assigns its callbacks to. */
declare var behavior: Behavior;
declare const ophan: typeof rustic;
declare const console: Record<\"log\" | \"info\" | \"warn\" | \"error\", (...values: any[]) => void>;

interface Behavior {
  [member: string]: any;
";

/// A TypeScript declaration file for all that scripts have.
pub fn declarations(game: &Game) -> String {
    let api = &Api::new(game.engine());
    let mut text = String::from(OPENING);
    for callback in Callback::ALL {
        let parameter = callback_parameter(*callback);
        callback.names().iter().for_each(|name| _ = writeln!(text, "  {name}?({parameter}): void;"));
    }
    text += "}\n";
    for (name, structure) in api.structures() {
        let fields =
            structure.fields().iter().map(|it| format!("{}: {};\n", it.name(), type_name(&Type::of(it.shape()))));
        text += &format!("\n{}interface {name} {}\n", comment(structure.doc()), block(&fields.collect::<String>()));
    }
    for (name, enumeration) in api.enumerations() {
        let values = enumeration.values().iter().map(|(name, value)| format!("readonly {name}: {value};\n"));
        text +=
            &format!("\n{}declare const {name}: {};\n", comment(enumeration.doc()), block(&values.collect::<String>()));
    }
    let mut objects = BTreeMap::<_, Vec<_>>::new();
    api.functions().iter().for_each(|it| objects.entry(it.table_and_name().0).or_default().push(it));
    objects.into_iter().for_each(|(path, functions)| text += &object(path, &functions));
    text
}

fn object(path: &str, functions: &[&Function]) -> String {
    let (mut members, start) = (String::new(), if path.is_empty() { "declare function " } else { "" });
    for function in functions {
        for signature in function.signatures() {
            _ = writeln!(
                members,
                "{}{start}{}{};",
                comment(&signature.doc),
                function.table_and_name().1,
                call(signature)
            );
        }
    }
    match path.split_once('.') {
        _ if path.is_empty() => format!("\n{members}"),
        None => format!("\ndeclare const {path}: {};\n", block(&members)),
        // The scene's other members are the entities at its top.
        Some((outer, inner)) => {
            let inner = format!("{inner}: {} & Record<string, Entity | undefined>;\n", block(&members));
            format!("\ndeclare const {outer}: {};\n", block(&inner))
        }
    }
}

fn call(signature: &Signature) -> String {
    let parameters = signature.parameters.iter().enumerate().map(|(index, parameter)| {
        let name = format!("{}{}", parameter.name, if KEYWORDS.contains(&&*parameter.name) { "_" } else { "" });
        let ty = match &parameter.ty {
            Type::Record(name) => format!("{name} | number[]"),
            Type::Entity => "Entity | undefined".into(),
            other => type_name(other),
        };
        if signature.is_variadic && index + 1 == signature.parameters.len() {
            format!("...{name}: Array<{ty}>")
        } else {
            format!("{name}{}: {ty}", if parameter.is_optional { "?" } else { "" })
        }
    });
    let result = match &signature.results[..] {
        [] => "void".into(),
        [only] => type_name(only),
        several => format!("[{}]", several.iter().map(type_name).collect::<Vec<_>>().join(", ")),
    };
    format!("({}): {result}", parameters.collect::<Vec<_>>().join(", "))
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Integer => "number".into(),
        Type::List(element) => format!("{}[]", type_name(element)),
        Type::Optional(ty) => format!("{} | undefined", type_name(ty)),
        Type::Function => "(...values: any[]) => unknown".into(),
        Type::Wait => "Promise<void>".into(),
        other => other.to_string(),
    }
}

fn comment(doc: &str) -> String {
    if doc.is_empty() { String::new() } else { format!("/** {} */\n", doc.replace("*/", "*\\/")) }
}

fn block(members: &str) -> String {
    format!("{{\n{}}}", members.lines().map(|line| format!("  {line}\n")).collect::<String>())
}
