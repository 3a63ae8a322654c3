//! What the server tells an editor about itself.

use lsp_server::Request;
use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::request::{RegisterCapability, Request as _};
use serde_json::{Value, json};

use crate::features::tokens;

pub fn initialize_result() -> Value {
    json!({
        "serverInfo": { "name": "ophan", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": lsp_types::PositionEncodingKind::UTF16,
            "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": [".", ":"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "semanticTokensProvider": { "legend": tokens::legend(), "full": true, "range": true },
            "codeActionProvider": { "codeActionKinds": [lsp_types::CodeActionKind::QUICKFIX] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

/// Asks the editor to say when another program changes a file that matters.
pub fn watch_files() -> Request {
    let watchers = ["**/*.{as,angelscript,predefined}", "**/ophan.toml"].map(|glob| json!({ "globPattern": glob }));
    let watch =
        json!({ "id": "files", "method": DidChangeWatchedFiles::METHOD, "registerOptions": { "watchers": watchers } });
    Request::new(0.into(), RegisterCapability::METHOD.into(), json!({ "registrations": [watch] }))
}
