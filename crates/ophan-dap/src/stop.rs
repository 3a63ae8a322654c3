//! The requests that look into stopped scripts. The numbers that they hand out last until the scripts go on.

use std::collections::HashMap;
use std::ops::Range;

use ophan::debug::{Frame, Variable};
use ophan::{Error, Severity};
use serde_json::{Value, json};

use crate::files::Files;
use crate::wire::{Answer, Request};

/// The most frames, and the most variables, in one answer. An editor can ask for further pages.
const MOST_FRAMES: usize = 1000;
const MOST_VARIABLES: usize = 10_000;

pub(crate) const MAIN_THREAD: u32 = 1;

/// What a `variablesReference` stands for.
enum Group {
    Locals(Frame),
    Globals(Frame),
    Parts(Variable),
}

pub(crate) struct Stop {
    pub frame: Frame,
    /// Its message, and whether it will be caught.
    exception: Option<(String, bool)>,
    frames: Vec<Frame>,
    groups: Vec<Group>,
    /// The variables that were sent, by their group and their name.
    sent: HashMap<(usize, String), Variable>,
}

/// An expression's value, even if a `;` follows it out of habit.
pub(crate) fn evaluate(frame: &Frame, text: &str) -> Answer<Variable> {
    frame.evaluate(text.trim_end().trim_end_matches(';')).map_err(explain)
}

/// A position within one line of typed text would only be noise.
fn explain(error: Error) -> String {
    match &error {
        Error::Exception(uncaught) => uncaught.message().into(),
        Error::Compile(reports) if let Some(first) = reports.iter().find(|it| it.severity == Severity::Error) => {
            let label = &first.primary.label;
            if label.is_empty() { first.message.clone() } else { format!("{} ({label})", first.message) }
        }
        _ => error.to_string(),
    }
}

/// Numbers count from one, since 0 stands for none.
fn register<T>(all: &mut Vec<T>, item: T) -> usize {
    all.push(item);
    all.len()
}

fn look_up<'a, T>(all: &'a [T], number: usize, what: &str) -> Answer<&'a T> {
    all.get(number.wrapping_sub(1)).ok_or_else(|| format!("there is no {what} {number}"))
}

/// The page that a request asks for. A length of 0 asks for all.
fn page(request: &Request, [start, length]: [&str; 2], most: usize) -> Answer<Range<usize>> {
    let start: usize = request.optional(start)?.unwrap_or(0);
    let length = request.optional(length)?.filter(|&length| length > 0).unwrap_or(most);
    Ok(start..start.saturating_add(length.min(most)))
}

pub(crate) fn threads(stop: Option<&Stop>) -> Value {
    let others = stop.into_iter().flat_map(|stop| stop.frame.threads()).filter(|top| top.thread() != MAIN_THREAD);
    let name = |top: &Frame| top.at_depth(0).map(|outermost| outermost.function()).unwrap_or_default();
    let all = [(MAIN_THREAD, "main".into())].into_iter().chain(others.map(|top| (top.thread(), name(&top))));
    json!({ "threads": all.map(|(id, name): (_, String)| json!({ "id": id, "name": name })).collect::<Vec<_>>() })
}

impl Stop {
    pub fn new(frame: &Frame, exception: Option<(String, bool)>) -> Self {
        Self { frame: frame.clone(), exception, frames: Vec::new(), groups: Vec::new(), sent: HashMap::new() }
    }

    /// The innermost frame of the thread that a request names, unless that is in no script function.
    pub fn thread(&self, request: &Request) -> Answer<Option<Frame>> {
        let thread = request.optional("threadId")?.unwrap_or(self.frame.thread());
        match self.frame.threads().into_iter().find(|top| top.thread() == thread) {
            None if thread != MAIN_THREAD => Err(format!("there is no thread {thread}")),
            top => Ok(top),
        }
    }

    pub fn stack_trace(&mut self, request: &Request, files: &Files) -> Answer {
        let (top, page) = (self.thread(request)?, page(request, ["startFrame", "levels"], MOST_FRAMES)?);
        let total = top.as_ref().map_or(0, |top| top.depth() + 1);
        let frames = page.map_while(|index| top.as_ref()?.at_depth(total.checked_sub(index + 1)?));
        let describe = |frame: Frame| {
            let mut description = json!({ "name": frame.function() });
            files.locate(frame.position(), &mut description);
            description["id"] = register(&mut self.frames, frame).into();
            description
        };
        Ok(json!({ "stackFrames": frames.map(describe).collect::<Vec<_>>(), "totalFrames": total }))
    }

    pub fn scopes(&mut self, request: &Request) -> Answer {
        let frame = self.frame_of(request)?;
        let this = frame.locals().into_iter().find(|local| local.name() == "this");
        let scopes = [
            Some(("Locals", Group::Locals(frame.clone()))),
            this.map(|this| ("Members", Group::Parts(this))),
            Some(("Globals", Group::Globals(frame))),
        ];
        let describe = |(name, group)| json!({ "name": name, "variablesReference": register(&mut self.groups, group), "expensive": false });
        Ok(json!({ "scopes": scopes.into_iter().flatten().map(describe).collect::<Vec<_>>() }))
    }

    pub fn variables(&mut self, request: &Request) -> Answer {
        let (reference, page) =
            (request.required("variablesReference")?, page(request, ["start", "count"], MOST_VARIABLES)?);
        let is_indexed = matches!(look_up(&self.groups, reference, "variable")?, Group::Parts(it) if it.is_container());
        let is_wanted = request.optional::<String>("filter")?.is_none_or(|kind| (kind == "indexed") == is_indexed);
        let variables = if is_wanted { self.list(reference, page)? } else { Vec::new() };
        let describe = |variable: Variable| {
            let mut description = self.describe(&variable, "value");
            description["name"] = variable.name().into();
            self.sent.insert((reference, variable.name().into()), variable);
            description
        };
        Ok(json!({ "variables": variables.into_iter().map(describe).collect::<Vec<_>>() }))
    }

    pub fn set_variable(&mut self, request: &Request) -> Answer {
        let (reference, name): (usize, String) = (request.required("variablesReference")?, request.required("name")?);
        let variable = match self.sent.get(&(reference, name.clone())) {
            Some(variable) => Some(variable.clone()),
            None => self.list(reference, 0..MOST_VARIABLES)?.into_iter().find(|variable| variable.name() == name),
        };
        let mut variable = variable.ok_or_else(|| format!("there is no variable `{name}` here"))?;
        variable.assign(&request.required::<String>("value")?).map_err(explain)?;
        Ok(self.describe(&variable, "value"))
    }

    pub fn evaluate(&mut self, request: &Request) -> Answer {
        let result = evaluate(&self.frame_of(request)?, &request.required::<String>("expression")?)?;
        Ok(self.describe(&result, "result"))
    }

    pub fn set_expression(&mut self, request: &Request) -> Answer {
        let (target, value): (String, String) = (request.required("expression")?, request.required("value")?);
        let frame = self.frame_of(request)?;
        let is_handle = evaluate(&frame, &target)?.type_name().ends_with('@') && !target.starts_with('@');
        evaluate(&frame, &format!("{}{target} = {value}", if is_handle { "@" } else { "" }))?;
        Ok(self.describe(&evaluate(&frame, &target)?, "value"))
    }

    pub fn exception_info(&self) -> Answer {
        let (message, is_caught) = self.exception.as_ref().ok_or("the scripts have not stopped on an exception")?;
        let mode = if *is_caught { "always" } else { "unhandled" };
        Ok(json!({ "exceptionId": "exception", "description": message, "breakMode": mode }))
    }

    fn frame_of(&self, request: &Request) -> Answer<Frame> {
        request.optional("frameId")?.map_or(Ok(&self.frame), |id| look_up(&self.frames, id, "frame")).cloned()
    }

    fn list(&self, reference: usize, page: Range<usize>) -> Answer<Vec<Variable>> {
        let all = match look_up(&self.groups, reference, "variable")? {
            Group::Parts(whole) => return Ok(whole.parts(page)),
            Group::Locals(frame) => frame.locals(),
            Group::Globals(frame) => frame.globals(),
        };
        Ok(all.into_iter().take(page.end).skip(page.start).collect())
    }

    /// The protocol has the same fields for every value, but for the name of its `text`.
    fn describe(&mut self, variable: &Variable, text: &str) -> Value {
        let count = variable.part_count();
        let reference = if count > 0 { register(&mut self.groups, Group::Parts(variable.clone())) } else { 0 };
        let mut description =
            json!({ text: variable.to_string(), "type": variable.type_name(), "variablesReference": reference });
        if variable.is_container() {
            description["indexedVariables"] = count.into();
        }
        description
    }
}
