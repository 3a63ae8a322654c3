//! The protocol's messages: requests in, responses and events out.

use std::cell::{Cell, RefCell};
use std::io::Write;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Output without a line break is held back until there is this much.
const LONGEST_LINE: usize = 64 << 10;

/// The body of a response, or why the request failed.
pub(crate) type Answer<T = Value> = Result<T, String>;

#[derive(Deserialize)]
pub(crate) struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: serde_json::Map<String, Value>,
}

impl Request {
    pub fn arguments<A: DeserializeOwned>(&self) -> Answer<A> {
        A::deserialize(&self.arguments).map_err(|error| format!("`{}` has wrong arguments: {error}", self.command))
    }

    /// `None` if it is left out or `null`.
    pub fn optional<A: DeserializeOwned>(&self, name: &str) -> Answer<Option<A>> {
        Option::deserialize(self.arguments.get(name).unwrap_or(&Value::Null))
            .map_err(|error| format!("`{name}` of `{}` is wrong: {error}", self.command))
    }

    pub fn required<A: DeserializeOwned>(&self, name: &str) -> Answer<A> {
        self.optional(name)?.ok_or_else(|| format!("`{}` needs `{name}`", self.command))
    }
}

/// The way to the editor. Without one, all that is sent is dropped.
#[derive(Default)]
pub(crate) struct Wire {
    output: RefCell<Option<Box<dyn Write + Send>>>,
    sent: Cell<i64>,
    /// The start of a line that the program is printing.
    printed: RefCell<Vec<u8>>,
}

impl Wire {
    pub fn connect(&self, output: Option<Box<dyn Write + Send>>) {
        self.output.replace(output);
        self.printed.take();
        self.sent.set(0);
    }

    pub fn respond(&self, request: &Request, answer: Answer) {
        let (seq, command, success) = (request.seq, &request.command, answer.is_ok());
        let mut response = json!({ "type": "response", "request_seq": seq, "command": command, "success": success });
        match answer {
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (message.into(), json!({})),
        }
        self.flush();
        self.send(response);
    }

    pub fn event(&self, event: &str, body: Value) {
        self.flush();
        self.send(json!({ "type": "event", "event": event, "body": body }));
    }

    /// A line in the editor's console.
    pub fn say(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": format!("{text}\n") }));
    }

    pub fn print(&self, bytes: &[u8]) {
        self.printed.borrow_mut().extend(bytes);
        if bytes.ends_with(b"\n") || self.printed.borrow().len() > LONGEST_LINE {
            self.flush();
        }
    }

    pub fn flush(&self) {
        let printed = self.printed.take();
        if !printed.is_empty() {
            self.event("output", json!({ "category": "stdout", "output": String::from_utf8_lossy(&printed) }));
        }
    }

    /// If that fails, the connection is dropped, and the reading side reports its end.
    fn send(&self, mut message: Value) {
        self.output.borrow_mut().take_if(|output| {
            self.sent.set(self.sent.get() + 1);
            message["seq"] = self.sent.get().into();
            let body = message.to_string();
            let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            output.write_all(framed.as_bytes()).and_then(|()| output.flush()).is_err()
        });
    }
}
