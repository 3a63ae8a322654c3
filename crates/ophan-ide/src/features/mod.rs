//! The answers to an editor's requests.

pub mod completion;
mod cursor;
mod describe;
pub mod diagnostics;
mod docs;
pub mod hover;
mod identity;
mod overrides;
pub mod references;
pub mod signature;
pub mod symbols;
pub mod tokens;

use lsp_types::{MarkupContent, MarkupKind, TextDocumentPositionParams};
use ophan_syntax::FileId;

use crate::uri;
use crate::workspace::{Freshness, Module, Workspace};

/// A place in a script that a request asks about.
struct Site<'a> {
    module: &'a mut Module,
    file: FileId,
    offset: usize,
}

impl<'a> Site<'a> {
    fn new(workspace: &'a mut Workspace, at: &TextDocumentPositionParams, freshness: Freshness) -> Option<Self> {
        let (module, file) = workspace.module_of(&uri::to_name(&at.text_document.uri), freshness)?;
        Some(Self { offset: module.text(file).offset(at.position), module, file })
    }
}

/// The `x` of `get_x` or `set_x`.
pub fn property_name(function: &str) -> Option<&str> {
    function.strip_prefix("get_").or_else(|| function.strip_prefix("set_")).filter(|name| !name.is_empty())
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
