//! Answers each request.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Goal, Phase, Session, StopOnException};
use crate::stop::{self, Stop};
use crate::wire::{Answer, Request};

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

fn stopped(stop: &mut Option<Stop>) -> Answer<&mut Stop> {
    stop.as_mut().ok_or_else(|| "the scripts are not stopped".into())
}

impl Session {
    pub(super) fn handle(&self, request: Request, stop: &mut Option<Stop>) {
        let answer = self.answer(&request, stop);
        let succeeded = answer.is_ok();
        if request.command == "launch" && succeeded && self.awaits_launch.replace(false) {
            self.editor.borrow_mut().launch = Some(request);
            return;
        }
        self.wire.respond(&request, answer);
        match &*request.command {
            "initialize" if succeeded => self.wire.event("initialized", json!({})),
            "disconnect" => self.lose_editor(stop),
            "terminate" => {
                self.end();
                *stop = None;
            }
            _ => {}
        }
    }

    fn answer(&self, request: &Request, stop: &mut Option<Stop>) -> Answer {
        let done = |()| json!({});
        match &*request.command {
            "initialize" => self.initialize(request),
            "attach" if self.awaits_launch.get() => {
                Err("this adapter launches programs; to attach to a game, connect to the port that it listens on"
                    .into())
            }
            "launch" | "attach" => self.start(request).map(done),
            "configurationDone" => {
                let phase = &mut self.editor.borrow_mut().phase;
                *phase = if *phase == Phase::Configuring { Phase::Ready } else { *phase };
                Ok(json!({}))
            }
            "setBreakpoints" => self.set_breakpoints(request),
            "setExceptionBreakpoints" => self.set_exception_breakpoints(request).map(done),
            "threads" => Ok(stop::threads(stop.as_ref())),
            "stackTrace" => stopped(stop)?.stack_trace(request, &self.files.borrow()),
            "scopes" => stopped(stop)?.scopes(request),
            "variables" => stopped(stop)?.variables(request),
            "setVariable" => stopped(stop)?.set_variable(request),
            "evaluate" => stopped(stop)?.evaluate(request),
            "setExpression" => stopped(stop)?.set_expression(request),
            "exceptionInfo" => stopped(stop)?.exception_info(),
            "pause" => {
                self.editor.borrow_mut().goal = stop.is_none().then_some(Goal::AnyLine("pause"));
                Ok(json!({}))
            }
            "continue" => {
                *stop = None;
                Ok(json!({ "allThreadsContinued": true }))
            }
            "stepIn" => self.step(request, stop, |_| u64::MAX).map(done),
            "next" => self.step(request, stop, |call| call + 1).map(done),
            "stepOut" => self.step(request, stop, |call| call).map(done),
            "disconnect" | "terminate" => Ok(json!({})),
            other => Err(format!("`{other}` is not supported")),
        }
    }

    fn initialize(&self, request: &Request) -> Answer {
        if request.optional::<String>("pathFormat")?.is_some_and(|format| format != "path") {
            return Err("only the `pathFormat` \"path\" is supported".into());
        }
        let files = &mut *self.files.borrow_mut();
        files.line_shift = (request.optional("linesStartAt1")? == Some(false)).into();
        files.column_shift = (request.optional("columnsStartAt1")? == Some(false)).into();
        Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsHitConditionalBreakpoints": true,
            "supportsLogPoints": true,
            "supportsEvaluateForHovers": true,
            "supportsSetVariable": true,
            "supportsSetExpression": true,
            "supportsExceptionInfoRequest": true,
            "supportsDelayedStackTraceLoading": true,
            "supportsTerminateRequest": self.transport.port().is_none(),
            "exceptionBreakpointFilters": [
                { "filter": "uncaught", "label": "Uncaught exceptions", "default": true },
                { "filter": "all", "label": "All exceptions", "default": false },
            ],
        }))
    }

    fn start(&self, request: &Request) -> Answer<()> {
        let editor = &mut *self.editor.borrow_mut();
        editor.never_stops = request.optional("noDebug")?.unwrap_or(false);
        editor.stops_on_entry = request.optional("stopOnEntry")?.unwrap_or(false);
        // A program that is running already has no entry but its next line.
        if editor.stops_on_entry && !self.awaits_launch.get() {
            editor.goal = Some(Goal::AnyLine("entry"));
        }
        Ok(())
    }

    fn set_breakpoints(&self, request: &Request) -> Answer {
        let (source, wishes): (Source, _) = (request.required("source")?, request.optional("breakpoints")?);
        let files = &mut *self.files.borrow_mut();
        let file = files.key_of_path(source.path);
        Ok(json!({ "breakpoints": self.breakpoints.borrow_mut().set(&file, wishes.unwrap_or_default(), files) }))
    }

    fn set_exception_breakpoints(&self, request: &Request) -> Answer<()> {
        let mut chosen = StopOnException::Never;
        for filter in request.optional::<Vec<String>>("filters")?.unwrap_or_default() {
            chosen = chosen.max(match &*filter {
                "uncaught" => StopOnException::Uncaught,
                "all" => StopOnException::Always,
                _ => return Err(format!("there is no filter `{filter}`; there are `uncaught` and `all`")),
            });
        }
        self.editor.borrow_mut().exceptions = chosen;
        Ok(())
    }

    /// From the id of the thread's innermost call, `before` gives that of the oldest call not to stop in.
    fn step(&self, request: &Request, stop: &mut Option<Stop>, before: fn(u64) -> u64) -> Answer<()> {
        let innermost = stopped(stop)?.thread(request)?;
        let goal =
            innermost.and_then(|call| Some(Goal::Step { before: before(call.id()), outermost: call.at_depth(0)? }));
        self.editor.borrow_mut().goal = Some(goal.unwrap_or(Goal::AnyLine("step")));
        *stop = None;
        Ok(())
    }
}
