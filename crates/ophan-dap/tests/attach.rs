//! A game that serves the debugger itself, to editors that come and go.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use ophan::{Engine, Source};
use ophan_dap::Adapter;
use serde_json::{Value, json};

struct Editor(BufReader<TcpStream>);

impl Editor {
    fn connect(port: u16) -> Self {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Self(BufReader::new(stream))
    }

    fn attach(port: u16, breakpoints: Value) -> Self {
        let mut editor = Self::connect(port);
        editor.request("initialize", json!({ "linesStartAt1": false }));
        editor.request("attach", json!({}));
        editor.request("setBreakpoints", json!({ "source": { "path": "game.as" }, "breakpoints": breakpoints }));
        editor.request("configurationDone", json!({}));
        editor
    }

    fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.0.get_mut().write_all(framed(command, arguments).as_bytes()).unwrap();
        self.next_with("command", command)
    }

    /// The body of the next such message.
    fn next_with(&mut self, key: &str, value: &str) -> Value {
        loop {
            let header: Vec<_> = self.0.by_ref().lines().take(2).map(Result::unwrap).collect();
            let mut body = vec![0; header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.0.read_exact(&mut body).unwrap();
            let mut message: Value = serde_json::from_slice(&body).unwrap();
            if message[key] == value {
                assert_ne!(message["success"], false, "{message}");
                return message["body"].take();
            }
        }
    }

    /// Waits for a stop, and evaluates there.
    fn stop_and(&mut self, expression: &str) -> (Value, Value) {
        self.next_with("event", "stopped");
        let line = self.request("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0]["line"].take();
        (line, self.request("evaluate", json!({ "expression": expression }))["result"].take())
    }
}

fn framed(command: &str, arguments: Value) -> String {
    let body = json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments }).to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// Calls each version's `update` until it returns false, while `editors` use the port.
fn play(versions: &[&str], editors: fn(u16)) -> u16 {
    let adapter = Adapter::listen(0).unwrap();
    let (engine, port) = (Engine::builder().debugger(adapter.clone()).build().unwrap(), adapter.port().unwrap());
    let editors = thread::spawn(move || editors(port));
    for &text in versions {
        let update = engine.load(Source::text("game.as", text)).unwrap().function::<(), bool>("update").unwrap();
        while update.call(()).unwrap() && !editors.is_finished() {
            thread::yield_now();
        }
    }
    while !editors.is_finished() {
        adapter.poll();
        thread::yield_now();
    }
    editors.join().unwrap();
    port
}

const FIRST: &str = "bool goesOn = true; int version = 1;\nbool update() {\n return goesOn; }";

#[test]
fn a_breakpoint_outlasts_its_module() {
    play(&[FIRST, "bool goesOn = true; int version = 2;\nbool update() {\n\n return goesOn; }"], |port| {
        let mut editor = Editor::attach(port, json!([{ "line": 2 }]));
        assert_eq!(editor.stop_and("goesOn = false; version"), (json!(2), json!("1")));
        editor.request("continue", json!({}));
        assert_eq!(editor.next_with("event", "breakpoint")["breakpoint"]["line"], 3);
        assert_eq!(editor.stop_and("goesOn = false; version"), (json!(3), json!("2")));
    });
}

#[test]
fn the_game_goes_on_when_an_editor_leaves_and_frees_its_port_at_its_end() {
    let port = play(&[FIRST], |port| {
        Editor::attach(port, json!([{ "line": 2 }])).stop_and("version = 5");
        let mut second = Editor::attach(port, json!([]));
        second.request("pause", json!({ "threadId": 1 }));
        assert_eq!(second.stop_and("version").1, "5");
        second.request("disconnect", json!({}));
        assert_eq!(Editor::attach(port, json!([{ "line": 2 }])).stop_and("goesOn = false").1, "false");
    });
    let is_free =
        |_| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).inspect_err(|_| thread::sleep(Duration::from_millis(50)));
    assert!((0..1000).map(is_free).any(|bound| bound.is_ok()));
}

#[test]
fn another_protocol_and_an_oversized_message_are_turned_away() {
    play(&[FIRST], |port| {
        let request = framed("initialize", json!({}));
        for text in [format!("POST / HTTP/1.1\r\n{request}"), "Content-Length: 99999999999\r\n\r\n".into()] {
            let (mut stranger, mut answer) = (Editor::connect(port), String::new());
            stranger.0.get_mut().write_all(text.as_bytes()).unwrap();
            stranger.0.read_to_string(&mut answer).unwrap();
            assert!(answer.contains("`Content-Length`") && !answer.contains("response"), "{answer}");
        }
    });
}
