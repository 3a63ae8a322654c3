//! Takes in what the editor says has changed: its buffers, the disk, its folders and its settings.

use std::rc::Rc;

use lsp_server::Notification;
use lsp_types::notification::{self, Notification as Method};
use lsp_types::{DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, TextDocumentItem, Uri};
use serde_json::Value;

use super::Server;
use crate::text::Text;
use crate::uri;

impl Server<'_> {
    pub(super) fn notice(&mut self, Notification { method, params }: Notification) {
        macro_rules! methods {
            ($($method:ident($params:pat) => $handle:expr,)*) => {
                match &*method {
                    $(notification::$method::METHOD => {
                        match serde_json::from_value::<<notification::$method as Method>::Params>(params) {
                            Ok($params) => $handle,
                            Err(error) => return self.workspace.complaints.push(format!("cannot read `{method}`: {error}")),
                        }
                    })*
                    _ => return,
                }
            };
        }
        methods! {
            DidOpenTextDocument(it) => self.open(it.text_document),
            DidChangeTextDocument(it) => self.change(it),
            DidCloseTextDocument(it) => self.close(&it.text_document.uri),
            DidSaveTextDocument(_) => self.workspace.rescan(),
            DidChangeWatchedFiles(_) => self.workspace.rescan(),
            DidChangeWorkspaceFolders(it) => self.change_folders(it),
            DidChangeConfiguration(it) => self.configure(it.settings),
        }
        self.publisher.invalidate();
    }

    /// The settings come alone, or under `ophan`. An editor that has none sends nothing or an empty list.
    pub(super) fn configure(&mut self, mut settings: Value) {
        if let Some(own) = settings.get_mut("ophan") {
            settings = own.take();
        }
        if settings.as_object().is_some_and(|settings| !settings.is_empty()) {
            match serde_json::from_value(settings) {
                Ok(settings) => self.workspace.configure(settings),
                Err(error) => self.workspace.complaints.push(format!("cannot read the settings: {error}")),
            }
        }
    }

    fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.publisher.expect(uri::to_name(&uri), uri.clone());
        self.workspace.files.edit(uri, version, Rc::new(Text::new(text)));
        self.workspace.rescan();
    }

    fn change(&mut self, DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams) {
        let name = uri::to_name(&text_document.uri);
        let Ok(mut text) = self.workspace.files.load(&name) else { return };
        for change in content_changes {
            text = Rc::new(match change.range {
                Some(range) => text.replaced(range, &change.text),
                None => Text::new(change.text),
            });
        }
        self.publisher.expect(name, text_document.uri.clone());
        self.workspace.files.edit(text_document.uri, text_document.version, text);
    }

    fn close(&mut self, uri: &Uri) {
        let name = uri::to_name(uri);
        self.workspace.files.close(&name);
        self.workspace.rescan();
        self.publisher.expect(name, uri.clone());
    }

    fn change_folders(&mut self, DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams) {
        let folders = &mut self.workspace.folders;
        folders.retain(|folder| event.removed.iter().all(|removed| uri::to_name(&removed.uri) != *folder));
        folders.extend(event.added.iter().map(|added| uri::to_name(&added.uri)));
        self.workspace.rescan();
    }
}
