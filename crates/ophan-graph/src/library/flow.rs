//! The nodes that choose, repeat and wait.

use rustc_hash::FxHashSet;

use super::Settings;
use super::settings::bad;
use crate::PinType::{Any, Bool, Float, Int};
use crate::node_type::Reading::{Divisor, Held};
use crate::node_type::Shape;
use crate::pin_type::Family;
use crate::{NodeType, PinType, Problem, Value, literal, template};

/// The seconds since `$started`. Game time is rounded, so without a little more a wait could last a frame too long.
const ELAPSED: &str = "GetGameTime() - $started + 0.0005f";
const DEFAULT: &str = "Default";

pub(super) fn nodes() -> Vec<NodeType> {
    [choices(), loops(), waits()].concat()
}

fn choices() -> Vec<NodeType> {
    vec![
        NodeType::flow("Flow/Branch")
            .doc("Goes one of two ways.")
            .input("condition", Bool)
            .exit("True", "$condition")
            .exit("False", ""),
        NodeType::flow("Flow/Switch")
            .doc("Goes the way that is named after the value. `cases` lists the whole numbers or the strings.")
            .configured(&["cases"], switch),
        NodeType::flow("Flow/Sequence")
            .doc("Follows Then0 to its end, then Then1, and so on for `count` outputs, or 2.")
            .shaped(Shape::Sequence)
            .configured(&["count"], |node, settings| {
                Ok((0..settings.count(2)?).fold(node, |node, index| node.exit(&format!("Then{index}"), "")))
            }),
        NodeType::flow("Flow/Gate")
            .doc("Lets the flow through while it is open.")
            .optional("startClosed", Bool, false)
            .keeps("isToggled", Bool, "false")
            .exit("Next", "$isToggled == $startClosed")
            .control("Open", "$isToggled = $startClosed;")
            .control("Close", "$isToggled = !$startClosed;")
            .control("Toggle", "$isToggled = !$isToggled;"),
        NodeType::flow("Flow/DoOnce")
            .doc("Lets the flow through once, and once more after each Reset.")
            .keeps("isDone", Bool, "false")
            .exit_with("Next", "!$isDone", "$isDone = true;")
            .control("Reset", "$isDone = false;"),
        NodeType::flow("Flow/FlipFlop")
            .doc("Goes to A and B by turns.")
            .keeps("isA", Bool, "false")
            .run("$isA = !$isA;")
            .exit("A", "$isA")
            .exit("B", ""),
    ]
}

fn repeating(path: &str, body: &str, condition: &str, step: &'static str) -> NodeType {
    NodeType::flow(path).shaped(Shape::Loop { step }).exit(body, condition).exit("Completed", "")
}

fn loops() -> Vec<NodeType> {
    vec![
        repeating("Flow/ForLoop", "Body", "$index <= $last", "$index++")
            .doc("Follows Body for each index from first to last, both included.")
            .optional("first", Int, 0)
            .input("last", Int)
            .read(Held)
            .assigns("index", Int)
            .start("$index = $first;"),
        repeating("Flow/ForEach", "Body", "$index < int($array.length())", "$index++")
            .doc("Follows Body for each item that the array had at the start.")
            .input("array", Any.array())
            .read(Held)
            .assigns("index", Int)
            .assigns("item", Any)
            .start("$index = 0;")
            .run("$item = $array[$index];"),
        repeating("Flow/While", "Body", "$condition", "")
            .doc("Follows Body for as long as the condition holds.")
            .input("condition", Bool),
    ]
}

fn delay(path: &str, pin: &str) -> NodeType {
    NodeType::flow(path)
        .doc("Waits for some seconds of game time.")
        .optional(pin, Float, 1)
        .keeps("started", Float, "0")
        .start("$started = GetGameTime();")
        .until(&format!("{ELAPSED} >= ${pin}"))
        .next()
}

fn skipping(path: &str, frames: &str) -> NodeType {
    let node = NodeType::flow(path).keeps("runs", Int, "0").start("$runs = 0;").run("$runs++;");
    node.until(&format!("$runs > {frames}")).next()
}

fn waits() -> Vec<NodeType> {
    vec![
        delay("Flow/Delay", "delaySeconds"),
        // The functions of these names suspend a coroutine, which a graph does without.
        delay("Core/WaitSeconds", "seconds"),
        skipping("Core/WaitFrames", "$frames").optional("frames", Int, 1).doc("Waits for some frames."),
        skipping("Flow/NextFrame", "1").doc("Waits for one frame."),
        NodeType::flow("Flow/WaitUntil")
            .doc("Waits until the condition holds, which it asks in each frame.")
            .input("condition", Bool)
            .until("$condition")
            .next(),
        repeating("Flow/Timer", "Tick", "!$stop && ($count <= 0 || $ticks < $count)", "")
            .doc(
                "Follows Tick every so many seconds, at most once a frame, `count` times (0 for ever) or until `stop`.",
            )
            .optional("seconds", Float, 1)
            .optional("count", Int, 0)
            .optional("stop", Bool, false)
            .assigns("ticks", Int)
            .keeps("started", Float, "0")
            .keeps("ticked", Float, "0")
            .start("$ticks = 0;\n$started = $ticked = GetGameTime();")
            .until(&format!("GetGameTime() > $ticked && {ELAPSED} >= $seconds"))
            .run("$ticks++;\n$started += $seconds;\n$ticked = GetGameTime();"),
        repeating("Flow/Tween", "Update", "$progress < 1", "")
            .doc("Follows Update in each frame while `value` goes from `from` to `to`, gently if `eased`.")
            .of(Family::Continuous)
            .optional("from", Any, Value::Null)
            .input("to", Any)
            .optional("seconds", Float, 1)
            .read(Divisor)
            .optional("eased", Bool, false)
            .assigns("value", Any)
            .assigns("progress", Float)
            .keeps("started", Float, "0")
            .keeps("shown", Float, "0")
            .keeps("blend", Float, "0")
            .start("$progress = 0;\n$started = GetGameTime();\n$shown = -1;")
            .until("GetGameTime() > $shown")
            .run("$shown = GetGameTime();")
            .run(&format!("$progress = {ELAPSED} >= $seconds ? 1 : ($shown - $started) / $seconds;"))
            .run("$blend = $eased ? $progress * $progress * (3 - 2 * $progress) : $progress;")
            .run("$value = $from * (1 - $blend) + $to * $blend;"),
    ]
}

fn switch(node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let cases = settings.list("cases")?;
    let ty = if cases.iter().all(Value::is_number) { PinType::Int64 } else { PinType::String };
    let (mut node, mut names) = (node.input("value", ty.clone()), FxHashSet::default());
    for case in cases {
        let number = || literal::whole(case).filter(|&it| i64::try_from(it).is_ok()).map(|it| it.to_string());
        let name = case.as_str().map(String::from).or_else(number);
        let name = name.ok_or_else(|| bad(format!("the case {case} is neither a whole number nor a string")))?;
        if name == DEFAULT || !names.insert(name.clone()) {
            return Err(bad(format!("two outputs would be named `{name}`")));
        }
        let code = if ty == PinType::String { template::quote(&name) } else { name.clone() };
        node = node.exit(&name, &format!("$value == {code}"));
    }
    Ok(node.exit(DEFAULT, ""))
}
