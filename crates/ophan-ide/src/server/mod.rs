//! The language server's loop, on one thread: it answers what has come in, and checks bodies while nothing has.

mod capabilities;
mod notifications;
mod publisher;
mod requests;

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{Exit, Notification as _, ShowMessage};
use lsp_types::request::{Completion, Request as _, Shutdown, SignatureHelpRequest};
use lsp_types::{InitializeParams, MessageType, ShowMessageParams};

use self::publisher::Publisher;
use crate::uri;
use crate::workspace::{Games, Workspace};

/// How long checking waits after an edit, since the request for completions is usually just behind.
const SETTLING: Duration = Duration::from_millis(3);

type Failure = Box<dyn Error + Send + Sync>;

/// Serves one editor over standard input and output. Returns whether it asked for a shutdown before it left.
pub fn serve(games: &Games) -> Result<bool, Failure> {
    let (connection, threads) = Connection::stdio();
    let outcome = crate::with_room(|| Server::start(&connection, games).map(Server::run));
    drop(connection);
    // After a failed handshake the reader may wait for ever.
    let was_shut_down = outcome?;
    threads.join()?;
    Ok(was_shut_down)
}

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace<'a>,
    publisher: Publisher,
    has_snippets: bool,
    is_shut_down: bool,
}

impl<'a> Server<'a> {
    fn start(connection: &'a Connection, games: &'a Games) -> Result<Self, Failure> {
        let (id, params) = connection.initialize_start()?;
        let params: InitializeParams = serde_json::from_value(params)?;
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        #[expect(deprecated, reason = "some editors send only this")]
        let folders = folders.chain(params.root_uri).map(|uri| uri::to_name(&uri)).collect();
        let completion =
            params.capabilities.text_document.and_then(|it| it.completion?.completion_item?.snippet_support);
        let watches = params.capabilities.workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration);

        let mut server = Self {
            connection,
            workspace: Workspace::new(folders, games),
            publisher: Publisher::default(),
            has_snippets: completion == Some(true),
            is_shut_down: false,
        };
        connection.initialize_finish(id, capabilities::initialize_result())?;
        if watches == Some(true) {
            server.send(capabilities::watch_files());
        }
        server.configure(params.initialization_options.unwrap_or_default());
        Ok(server)
    }

    fn run(mut self) -> bool {
        let (receiver, mut patience) = (&self.connection.receiver, SETTLING);
        loop {
            let next = if self.publisher.is_idle() || self.is_shut_down {
                self.workspace.free_retired();
                receiver.recv().map_err(Into::into)
            } else {
                receiver.recv_timeout(patience)
            };
            patience = if next.is_ok() { SETTLING } else { Duration::ZERO };
            match next {
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Notification(notification)) if notification.method == Exit::METHOD => break,
                Ok(Message::Notification(notification)) => _ = self.contained(|server| server.notice(notification)),
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_timeout() => _ = self.contained(Self::work),
                Err(_) => break,
            }
            for message in std::mem::take(&mut self.workspace.complaints) {
                let params = ShowMessageParams { typ: MessageType::ERROR, message };
                self.send(Notification::new(ShowMessage::METHOD.into(), params));
            }
        }
        self.is_shut_down
    }

    fn answer(&mut self, request: Request) {
        let id = request.id.clone();
        let outcome = if self.is_shut_down {
            Err((ErrorCode::InvalidRequest, "the server has been shut down".into()))
        } else {
            self.is_shut_down = request.method == Shutdown::METHOD;
            let is_typing = matches!(&*request.method, Completion::METHOD | SignatureHelpRequest::METHOD);
            let respond = |server: &mut Self| {
                while !is_typing && server.publisher.is_behind() {
                    server.work();
                }
                server.respond(request)
            };
            self.contained(respond).unwrap_or_else(|| Err((ErrorCode::InternalError, "the server met a bug".into())))
        };
        self.send(match outcome {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn work(&mut self) {
        self.publisher.work(&mut self.workspace).into_iter().for_each(|notification| self.send(notification));
    }

    /// A bug costs one answer and what had been worked out, but not the editor's buffers.
    fn contained<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self)));
        if outcome.is_err() {
            self.workspace.forget();
            self.publisher.give_up();
        }
        outcome.ok()
    }

    /// If the editor is gone, the next receive says so.
    fn send(&self, message: impl Into<Message>) {
        drop(self.connection.sender.send(message.into()));
    }
}
