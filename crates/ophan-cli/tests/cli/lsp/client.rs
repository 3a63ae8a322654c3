//! A small editor. In the texts that it is given, `‸` marks the cursor.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command;

/// A server that takes this long over one message has hung.
const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(60);

pub struct Client {
    pub folder: TempDir,
    pub capabilities: Value,
    server: Child,
    incoming: Receiver<Value>,
    notifications: VecDeque<Value>,
    /// The text and the version of each open file.
    buffers: BTreeMap<String, (String, i64)>,
    /// The parameters of a request about the cursor.
    cursor: Value,
    requests: i64,
}

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::with_settings(files, Value::Null)
    }

    pub fn with_settings(files: &[(&str, &str)], settings: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server =
            command(folder.path(), &["lsp"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        thread::spawn(move || while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {});
        let (capabilities, notifications, buffers, cursor, requests) = Default::default();
        let mut client = Self { folder, capabilities, server, incoming, notifications, buffers, cursor, requests };
        files.iter().for_each(|(name, text)| client.save(name, text));

        let own = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
        let params = json!({ "rootUri": client.uri(""), "capabilities": own, "initializationOptions": settings });
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name).to_string_lossy().replace('\\', "/");
        let escape = |byte: u8| if byte.is_ascii_graphic() { char::from(byte).into() } else { format!("%{byte:02X}") };
        format!("file:///{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>())
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let (text, input) = (message.to_string(), self.server.stdin.as_mut().unwrap());
        input.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The whole response.
    pub fn try_request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        loop {
            match self.incoming.recv_timeout(TIME_LIMIT).expect("the server answers") {
                message if message["method"].is_null() => return message,
                message => self.notifications.push_back(message),
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.try_request(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The parameters of the next notification that `is_wanted`. Those before it are dropped.
    pub fn wait_for(&mut self, method: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let next = self.notifications.pop_front();
            let mut message = next.unwrap_or_else(|| self.incoming.recv_timeout(TIME_LIMIT).expect("it is sent"));
            if message["method"] == method && is_wanted(&message["params"]) {
                return message["params"].take();
            }
        }
    }

    /// Opens the file with this text, or changes it by the least edit.
    pub fn set(&mut self, name: &str, marked: &str) -> &mut Self {
        let (uri, text) = (self.uri(name), marked.replace('‸', ""));
        let cursor = position(&marked[..marked.find('‸').unwrap_or(0)]);
        self.cursor = json!({ "textDocument": { "uri": uri }, "position": cursor });
        let version = self.buffers.get(name).map_or(1, |(_, version)| version + 1);
        match self.buffers.insert(name.into(), (text.clone(), version)) {
            None => {
                let document = json!({ "uri": uri, "languageId": "angelscript", "version": version, "text": text });
                self.notify("textDocument/didOpen", json!({ "textDocument": document }));
            }
            Some((old, _)) => {
                let start = common(old.chars(), text.chars());
                let same = common(old[start..].chars().rev(), text[start..].chars().rev());
                let range = json!({ "start": position(&old[..start]), "end": position(&old[..old.len() - same]) });
                let changes = json!([{ "range": range, "text": text[start..text.len() - same] }]);
                let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
                self.notify("textDocument/didChange", params);
            }
        }
        self
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The parameters of a request about the cursor, with these added.
    pub fn at_cursor(&self, mut params: Value) -> Value {
        params.as_object_mut().unwrap().extend(self.cursor.as_object().unwrap().clone());
        params
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(&format!("textDocument/{method}"), self.at_cursor(params))
    }

    pub fn items(&mut self) -> Vec<Value> {
        let answer = self.ask("completion", json!({}));
        answer.get("items").unwrap_or(&answer).as_array().unwrap().clone()
    }

    pub fn labels(&mut self) -> Vec<String> {
        self.items().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
    }

    pub fn hover(&mut self) -> String {
        let text = self.ask("hover", json!({}))["contents"]["value"].take();
        text.as_str().unwrap_or_default().replace("```angelscript\n", "").replace("\n```", "")
    }

    pub fn definition(&mut self) -> String {
        let answer = self.ask("definition", json!({}));
        place(&answer[0]["uri"], &answer[0]["range"])
    }

    /// The next diagnostics that are sent for the file's current version, each as `LINE:COLUMN MESSAGE` from 0.
    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        let (uri, version) = (self.uri(name), self.buffers.get(name).map(|(_, version)| *version));
        let is_current = |params: &Value| params["uri"] == uri && params["version"].as_i64() == version;
        let line = |it: &Value| format!("{} {}", start(&it["range"]), it["message"].as_str().unwrap());
        self.wait_for("textDocument/publishDiagnostics", is_current)["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop((self.server.kill(), self.server.wait()));
    }
}

/// `FILE:LINE:COLUMN`, from 0.
pub fn place(uri: &Value, range: &Value) -> String {
    format!("{}:{}", uri.as_str().unwrap_or_default().rsplit('/').next().unwrap(), start(range))
}

fn start(range: &Value) -> String {
    format!("{}:{}", range["start"]["line"], range["start"]["character"])
}

fn position(before: &str) -> Value {
    let line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

/// How many bytes two texts start with alike.
fn common(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(letter, _)| letter.len_utf8()).sum()
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).last()?;
    let mut body = Vec::new();
    output.take(header.strip_prefix("Content-Length: ")?.parse().ok()?).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
