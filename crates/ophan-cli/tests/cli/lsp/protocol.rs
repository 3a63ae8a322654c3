//! The life of a server, and requests that make no sense.

use serde_json::{Value, json};

use super::client::Client;
use crate::{ophan, repository};

#[test]
fn the_exit_code_says_whether_a_shutdown_came_first() {
    let mut client = Client::start(&[]);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.try_request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    assert_eq!(client.exit_code(), Some(0));
    assert_eq!(Client::start(&[]).exit_code(), Some(1));
    assert_eq!(ophan(repository(), &["lsp", "--stdio"]).code, Some(1));
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let mut client = Client::start(&[]);
    assert_eq!(client.try_request("textDocument/dance", json!({}))["error"]["code"], -32601);
    assert_eq!(client.try_request("textDocument/hover", json!({ "position": 3 }))["error"]["code"], -32602);
    let far = json!({ "line": 99, "character": 99 });
    let missing = json!({ "textDocument": { "uri": client.uri("missing.as") }, "position": far });
    assert_eq!(client.request("textDocument/hover", missing), Value::Null);

    let document =
        json!({ "uri": "untitled:Untitled-1", "languageId": "angelscript", "version": 1, "text": "int n; int m = n" });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let found = client.request("textDocument/definition", json!({ "textDocument": document, "position": far }));
    assert_eq!(found[0]["uri"], "untitled:Untitled-1");
}

#[test]
fn a_shell_gets_completions_for_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let outcome = ophan(repository(), &["completions", shell]);
        assert!(outcome.code == Some(0) && outcome.stdout.contains("predefined"), "{shell}: {}", outcome.stderr);
    }
}
