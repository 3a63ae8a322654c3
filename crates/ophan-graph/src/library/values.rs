//! The nodes for variables, strings and arrays.

use super::Settings;
use super::maths::{fallible, formula};
use super::settings::{bad, check_pin_count};
use crate::PinType::{Any, Bool, Float, Int, String as Text};
use crate::node_type::Pin;
use crate::pin_type::Family;
use crate::{NodeType, Problem, Value, template};

pub(super) fn nodes() -> Vec<NodeType> {
    [variables(), strings(), arrays()].concat()
}

fn variables() -> Vec<NodeType> {
    vec![
        NodeType::pure("Variable/Get").doc("Gives the `variable` as its output `value`.").inline().configured(
            &["variable"],
            |node, settings| {
                settings.variable().map(|(variable, field)| node.output("value", variable.ty.clone(), field))
            },
        ),
        NodeType::flow("Variable/Set")
            .doc("Sets the `variable` to its input `value`, and gives that as an output too.")
            .inline()
            .next()
            .configured(&["variable"], |node, settings| {
                let (variable, field) = settings.variable()?;
                let node = node.input("value", variable.ty.clone()).run(&format!("{field} = $value;"));
                Ok(node.output("value", variable.ty.clone(), field))
            }),
        formula("Variable/Constant", &[("value", Any)], Any, "$value").doc("One value for several inputs."),
    ]
}

fn strings() -> Vec<NodeType> {
    vec![
        fallible("String/Concat", &[("a", Text), ("b", Text)], Text, "$a + $b").doc("One text after the other."),
        NodeType::pure("String/Format")
            .doc("Its `format` as `result`, with an input for each {name} in that. {{ and }} give a brace.")
            .configured(&["format"], format),
        formula("String/Length", &[("text", Text)], Int, "int($text.length())").doc("The number of bytes."),
        formula("String/Contains", &[("text", Text), ("part", Text)], Bool, "$text.findFirst($part) >= 0")
            .doc("Whether the part is in the text."),
        fallible("String/Substring", &[("text", Text), ("start", Int)], Text, "$text.substr(uint($start), $count)")
            .optional("count", Int, -1)
            .doc("Some bytes of the text. A negative count takes all the rest."),
        formula("String/ToNumber", &[("text", Text)], Float, "float(parseFloat($text))")
            .doc("The number at the start of the text, or 0."),
        fallible("String/Split", &[("text", Text)], Text.array(), "$text.split($separator)")
            .optional("separator", Text, " ")
            .doc("The pieces between the separators."),
        fallible("String/Join", &[("pieces", Text.array())], Text, "join($pieces, $separator)")
            .optional("separator", Text, " ")
            .doc("The pieces with the separator between them."),
    ]
}

fn format(mut node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let (mut rest, mut text, mut terms) = (settings.text("format")?, String::new(), Vec::new());
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        text += &rest[..at];
        if let Some(after) = after.strip_prefix(brace) {
            text += brace;
            rest = after;
            continue;
        }
        let name;
        (name, rest) = (after.split_once('}').filter(|(name, _)| brace == "{" && !name.is_empty()))
            .ok_or_else(|| bad("a brace in `format` must be doubled, or enclose a name"))?;
        let index = node.inputs.iter().position(|pin| pin.name == name).unwrap_or(node.inputs.len());
        if index == node.inputs.len() {
            node = node.with_input(Pin { key: format!("in{index}"), ..Pin::new(name, Text) });
        }
        terms.extend((!text.is_empty()).then(|| template::quote(&std::mem::take(&mut text))));
        terms.push(format!("$in{index}"));
        check_pin_count(terms.len() / 2)?;
    }
    text += rest;
    terms.extend((!text.is_empty() || terms.is_empty()).then(|| template::quote(&text)));
    Ok(node.output("result", Text, &terms.join(" + ")))
}

fn arrays() -> Vec<NodeType> {
    let of_array = |path| NodeType::pure(path).input("array", Any.array());
    vec![
        NodeType::pure("Array/Make")
            .doc("An array of the inputs item0, item1 and so on, for `count` of them, or 2.")
            .assigns("result", Any.array())
            .configured(&["count"], |node, settings| {
                let add = |node: NodeType, index| {
                    node.optional(&format!("item{index}"), Any, Value::Null)
                        .run(&format!("$result.insertLast($item{index});"))
                };
                Ok((0..settings.count(2)?).fold(node.run("$result.resize(0);"), add))
            }),
        of_array("Array/Length").inline().output("result", Int, "int($array.length())").doc("The number of items."),
        of_array("Array/Get")
            .optional("index", Int, 0)
            .output("result", Any, "$array[uint($index)]")
            .doc("The item at an index, counted from 0. It is an error if there is none."),
        of_array("Array/Find")
            .of(Family::Comparable)
            .input("item", Any)
            .output("result", Int, "$array.find($item)")
            .doc("The index of the first such item, or -1."),
        of_array("Array/Append")
            .input("item", Any)
            .assigns("result", Any.array())
            .run("$result = $array;\n$result.insertLast($item);")
            .doc("A copy with one more item at its end."),
        of_array("Array/RemoveAt")
            .optional("index", Int, 0)
            .assigns("result", Any.array())
            .run("$result = $array;\n$result.removeAt(uint($index));")
            .doc("A copy without the item at an index. It is an error if there is none."),
    ]
}
