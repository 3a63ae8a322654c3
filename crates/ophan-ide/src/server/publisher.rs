//! Drives the checking of the open files' modules, and sends the diagnostics that have changed.

use std::collections::BTreeMap;

use lsp_server::Notification;
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use crate::features::diagnostics;
use crate::uri::Name;
use crate::workspace::{Freshness, Progress, Workspace};

#[derive(Default)]
pub struct Publisher {
    /// How far the modules had been checked when diagnostics were last sent. `None` is as good as complete.
    sent_at: Option<Progress>,
    /// What the editor shows, under the URI that it was sent for.
    shown: BTreeMap<Name, (Uri, Vec<Diagnostic>)>,
    /// The files that the editor has touched, which get an answer even if it is the same.
    expected: BTreeMap<Name, Uri>,
}

impl Publisher {
    pub fn invalidate(&mut self) {
        self.sent_at = Some(Progress::Urgent);
    }

    pub fn expect(&mut self, name: Name, uri: Uri) {
        self.expected.insert(name, uri);
    }

    pub fn give_up(&mut self) {
        self.sent_at = None;
    }

    pub fn is_idle(&self) -> bool {
        self.sent_at.is_none_or(|progress| progress == Progress::Complete)
    }

    /// Whether nothing has been sent since the last change.
    pub fn is_behind(&self) -> bool {
        self.sent_at == Some(Progress::Urgent)
    }

    /// Does a slice of the work, and gives what there is to send.
    pub fn work(&mut self, workspace: &mut Workspace) -> Vec<Notification> {
        let roots = diagnostics::open_modules(workspace);
        let mut progress = |root: &Name| workspace.module(root, Freshness::Fresh).map(|module| module.progress());
        let slowest = roots.iter().filter_map(|root| Some((progress(root)?, root))).min();
        let progress = slowest.map_or(Progress::Complete, |(progress, _)| progress);
        if Some(progress) > self.sent_at {
            self.sent_at = Some(progress);
            return self.changes(workspace);
        }
        if !self.is_behind() {
            workspace.free_retired();
        }
        if let Some(module) = slowest.and_then(|(_, root)| workspace.module(root, Freshness::Fresh)) {
            module.work();
        }
        Vec::new()
    }

    fn changes(&mut self, workspace: &mut Workspace) -> Vec<Notification> {
        let mut current = diagnostics::collect(workspace);
        self.shown.keys().chain(self.expected.keys()).for_each(|name| _ = current.entry(name.clone()).or_default());
        let mut notifications = Vec::new();
        for (name, diagnostics) in current {
            let (expected, shown) = (self.expected.remove(&name), self.shown.remove(&name));
            let is_news = expected.is_some() || shown.as_ref().is_none_or(|(_, shown)| *shown != diagnostics);
            let uri = expected.or(shown.map(|(uri, _)| uri)).unwrap_or_else(|| workspace.files.uri(&name));
            if is_news {
                let params =
                    PublishDiagnosticsParams::new(uri.clone(), diagnostics.clone(), workspace.files.version(&name));
                notifications.push(Notification::new(PublishDiagnostics::METHOD.into(), params));
            }
            self.shown.extend((!diagnostics.is_empty()).then_some((name, (uri, diagnostics))));
        }
        notifications
    }
}
