//! Printing, assertions, exceptions and the command line.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use super::Result;
use super::string::spend;
use crate::erased::{AnyIn, describe};
use crate::{Binder, Call, Exception, ScriptString};

pub type Output = RefCell<Box<dyn Write>>;

pub fn bind_print(b: &mut Binder, output: &Rc<Output>) {
    let functions = [("print", "", "Writes text to the output."), ("println", "\n", "Writes text and a line break.")];
    for (name, ending, doc) in functions {
        let output = output.clone();
        let print = move |call: &Call, text: &[u8]| -> Result {
            spend(call, text.len())?;
            let mut output = output.borrow_mut();
            let written = output.write_all(text).and_then(|()| output.write_all(ending.as_bytes()));
            written.map_err(|error| Exception::new(format!("Cannot write the output: {error}")))
        };
        b.function(name, print).params(["text"]).doc(doc);
    }
}

pub fn bind_assert(b: &mut Binder, explains: bool) {
    b.function("assert", |condition: bool| if condition { Ok(()) } else { Err("Assertion failed") })
        .params(["condition"])
        .doc("Raises an exception unless the condition holds.");
    if explains {
        b.function(ophan_check::ASSERT_COMPARISON, |holds: bool, left: AnyIn, right: AnyIn| match holds {
            true => Ok(()),
            false => Err(format!("Assertion failed: left is {}, right is {}", describe(left.0), describe(right.0))),
        });
    }
}

pub fn bind_exceptions(b: &mut Binder) {
    b.function("throw", |call: &Call, message: &[u8]| {
        spend(call, message.len()).and::<()>(Err(Exception::new(message)))
    })
    .params(["message"])
    .doc("Raises an exception.");
    let last_caught = |call: &Call| {
        let message = call.runtime().last_caught();
        spend(call, message.len()).and_then(|()| call.string(&message))
    };
    b.function("getExceptionInfo", last_caught).doc("The message of the exception that was caught last.");
}

pub fn bind_arguments(b: &mut Binder, arguments: Vec<Vec<u8>>) {
    let list = move |call: &Call| arguments.iter().map(|each| call.string(each)).collect::<Result<Vec<ScriptString>>>();
    b.function("getCommandLineArgs", list).doc("The arguments that the host was given for the script.");
}
