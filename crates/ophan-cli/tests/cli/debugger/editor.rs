//! The editor's side of the Debug Adapter Protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{TIME_LIMIT, command, folder_with};

pub struct Editor {
    pub folder: TempDir,
    /// The stack that was asked for last.
    pub frames: Vec<Value>,
    adapter: Child,
    messages: Receiver<Value>,
    /// Those that came while another was awaited.
    unread: Vec<Value>,
}

impl Editor {
    /// Starts the adapter in a folder with these files, and initialises it.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = folder_with(files);
        let mut adapter =
            command(folder.path(), &["dap"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(adapter.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            loop {
                let header: Vec<_> = output.by_ref().lines().take(2).collect::<Result<_, _>>().ok()?;
                let mut body = vec![0; header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
                output.read_exact(&mut body).ok()?;
                if sender.send(serde_json::from_slice(&body).unwrap()).is_err() {
                    return Some(());
                }
            }
        });
        let mut editor = Self { folder, frames: Vec::new(), adapter, messages, unread: Vec::new() };
        assert_eq!(editor.request("initialize", json!({ "adapterID": "ophan" }))["supportsSetVariable"], true);
        editor.event("initialized");
        editor
    }

    pub fn send(&mut self, body: &str) {
        write!(self.adapter.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn wait_for(&mut self, key: &str, value: &str) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(|message| message[key] == value) {
                return self.unread.remove(index);
            }
            assert!(self.unread.iter().all(|it| it["event"] != "terminated") || key != "event", "{:?}", self.unread);
            let next = self.messages.recv_timeout(TIME_LIMIT);
            self.unread.push(next.unwrap_or_else(|_| panic!("no {value} after {:?}", self.unread)));
        }
    }

    fn response(&mut self, command: &str, arguments: Value) -> Value {
        self.send(&json!({ "seq": 7, "type": "request", "command": command, "arguments": arguments }).to_string());
        let response = self.wait_for("command", command);
        assert_eq!(response["request_seq"], 7);
        response
    }

    #[track_caller]
    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    #[track_caller]
    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        response["message"].as_str().unwrap().into()
    }

    pub fn event(&mut self, name: &str) -> Value {
        self.wait_for("event", name)["body"].take()
    }

    pub fn launch(&mut self, arguments: Value) {
        self.request("launch", arguments);
    }

    pub fn set_breakpoints(&mut self, file: &str, breakpoints: Value) -> Vec<Value> {
        let arguments = json!({ "source": { "path": self.folder.path().join(file) }, "breakpoints": breakpoints });
        self.request("setBreakpoints", arguments)["breakpoints"].as_array().unwrap().clone()
    }

    /// Waits for a stop, and gives the stack.
    #[track_caller]
    pub fn stopped(&mut self, reason: &str) -> Vec<String> {
        let stop = self.event("stopped");
        assert_eq!(stop["reason"], reason);
        self.stack(&stop["threadId"])
    }

    /// Each frame as `FUNCTION:LINE`.
    pub fn stack(&mut self, thread: &Value) -> Vec<String> {
        self.frames =
            self.request("stackTrace", json!({ "threadId": thread }))["stackFrames"].as_array().unwrap().clone();
        self.frames.iter().map(|frame| format!("{}:{}", frame["name"].as_str().unwrap(), frame["line"])).collect()
    }

    pub fn scope(&mut self, frame: usize, name: &str) -> Value {
        let scopes = self.request("scopes", json!({ "frameId": self.frames[frame]["id"] }));
        scopes["scopes"].as_array().unwrap().iter().find(|scope| scope["name"] == name).unwrap().clone()
    }

    /// Each as `NAME = VALUE`.
    pub fn variables(&mut self, whole: &Value) -> Vec<String> {
        let listed = self.request("variables", json!({ "variablesReference": whole["variablesReference"] }));
        let line = |variable: &Value| ["name", "value"].map(|key| variable[key].as_str().unwrap()).join(" = ");
        listed["variables"].as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    pub fn evaluate(&mut self, frame: usize, expression: &str) -> Value {
        self.request("evaluate", json!({ "frameId": self.frames[frame]["id"], "expression": expression }))
    }

    /// The output that has come since this was last called.
    pub fn printed(&mut self) -> String {
        let output = self.unread.extract_if(.., |message| message["event"] == "output");
        output.map(|message| message["body"]["output"].as_str().unwrap().to_owned()).collect()
    }

    /// Continues, and gives the exit code and the output.
    pub fn run_to_end(mut self) -> (i64, String) {
        self.request("continue", json!({ "threadId": 1 }));
        let outcome = (self.event("exited")["exitCode"].as_i64().unwrap(), self.printed());
        self.event("terminated");
        self.disconnect();
        outcome
    }

    pub fn disconnect(mut self) {
        self.request("disconnect", json!({}));
        assert!(self.adapter.wait().unwrap().success());
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = (self.adapter.kill(), self.adapter.wait());
    }
}
