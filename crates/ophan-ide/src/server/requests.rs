//! Sends each request to the feature that answers it.

use lsp_server::{ErrorCode, Request};
use lsp_types::request::{self, Request as Method};
use serde_json::Value;

use super::Server;
use crate::features::{completion, diagnostics, hover, references, signature, symbols, tokens};

type Outcome = Result<Value, (ErrorCode, String)>;

impl Server<'_> {
    pub(super) fn respond(&mut self, Request { method, params, .. }: Request) -> Outcome {
        let (workspace, has_snippets) = (&mut self.workspace, self.has_snippets);
        macro_rules! methods {
            ($($method:ident => $answer:expr,)*) => {
                match &*method {
                    $(request::$method::METHOD => answer::<request::$method>(params, $answer),)*
                    request::Shutdown::METHOD => Ok(Value::Null),
                    _ => Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
                }
            };
        }
        methods! {
            Completion => |it| Ok(completion::complete(workspace, it, has_snippets)),
            SignatureHelpRequest => |it| Ok(signature::help(workspace, it)),
            HoverRequest => |it| Ok(hover::hover(workspace, it)),
            GotoDefinition => |it| Ok(hover::definition(workspace, it)),
            References => |it| Ok(references::references(workspace, it)),
            DocumentHighlightRequest => |it| Ok(references::highlights(workspace, it)),
            PrepareRenameRequest => |it| references::prepare_rename(workspace, it),
            Rename => |it| references::rename(workspace, it),
            DocumentSymbolRequest => |it| Ok(symbols::in_document(workspace, it)),
            WorkspaceSymbolRequest => |it| Ok(symbols::in_workspace(workspace, it)),
            SemanticTokensFullRequest => |it| Ok(tokens::tokens(workspace, &it.text_document.uri, None).map(Into::into)),
            SemanticTokensRangeRequest => |it| {
                Ok(tokens::tokens(workspace, &it.text_document.uri, Some(it.range)).map(Into::into))
            },
            CodeActionRequest => |it| Ok(diagnostics::quick_fixes(workspace, it)),
        }
    }
}

fn answer<M: Method>(params: Value, feature: impl FnOnce(M::Params) -> Result<M::Result, String>) -> Outcome {
    let params = serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    let result = feature(params).map_err(|refusal| (ErrorCode::RequestFailed, refusal))?;
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
