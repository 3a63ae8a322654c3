//! A script class as the scheduler sees it. Its callbacks are looked up once, for all of its instances.

use ophan::{Class, Error, FunctionInfo, Method, Position, ScriptObject};

use super::callback::COLLISION_NAMES;
use super::{Callback, Setting};
use crate::{Context, Entry, Level, LoadError};

enum Handler {
    Plain(Method<()>),
    Timed(Method<(f32,)>),
    TimedExactly(Method<(f64,)>),
}

pub(crate) struct Behaviour {
    handlers: [Option<Handler>; Callback::ALL.len()],
    asset_id: String,
    class: Class,
}

impl Behaviour {
    /// Leaves out the callbacks that `context` skips, and gives `remark` what the script's author should know.
    pub(super) fn new(
        asset_id: String,
        class: Class,
        context: Context,
        mut remark: impl FnMut(Entry),
    ) -> ophan::Result<Self> {
        let mut handlers = [const { None }; _];
        for callback in Callback::ALL {
            let fitting = |name: &&str| {
                let overloads = class.methods().iter().filter(|method| method.name == **name && fits(callback, method));
                overloads.max_by_key(|method| method.params.len())
            };
            let Some(method) = callback.names().iter().find_map(fitting) else {
                for miss in class.methods().iter().filter(|method| callback.resembles(&method.name)) {
                    let text = format!("`{}` is not a callback; did you mean `{}`?", miss.name, callback.declaration());
                    remark(Entry::new(Level::Warning, located(miss.position.as_ref(), &asset_id, &text)));
                }
                continue;
            };
            if context.runs(tag(&method.metadata)) {
                handlers[callback as usize] = Some(Handler::new(&class, method)?);
            }
        }
        for method in class.methods().iter().filter(|method| COLLISION_NAMES.contains(&&*method.name)) {
            let text = format!("`{}` is never called: this version of Ophan has no physics", method.name);
            remark(Entry::new(Level::Notice, located(method.position.as_ref(), &asset_id, &text)));
        }
        Ok(Self { handlers, asset_id, class })
    }

    /// The project path of its file.
    pub fn asset_id(&self) -> &str {
        &self.asset_id
    }

    pub(super) fn class(&self) -> &Class {
        &self.class
    }

    /// What the class is tagged with.
    pub(super) fn context(&self) -> Context {
        tag(self.class.metadata())
    }

    pub fn defines(&self, callback: Callback) -> bool {
        self.handlers[callback as usize].is_some()
    }

    pub fn create(&self, settings: Vec<Setting>) -> ophan::Result<ScriptObject> {
        let object = self.class.create()?;
        settings.into_iter().try_for_each(|setting| setting.apply(&object))?;
        Ok(object)
    }

    /// Explains an error of [`Self::create`] that is not a script's exception.
    pub fn cannot_create(&self, error: &Error) -> LoadError {
        let text = format!(
            "`{}` cannot be attached, which takes a constructor without parameters\n{error}",
            self.class.name()
        );
        LoadError::new(located(self.class.position(), &self.asset_id, &text))
    }

    #[inline(always)]
    pub fn call(&self, callback: Callback, object: &ScriptObject, delta_time: f64) -> ophan::Result<()> {
        match &self.handlers[callback as usize] {
            Some(Handler::Plain(method)) => method.call(object, ()),
            Some(Handler::Timed(method)) => method.call(object, (delta_time as f32,)),
            Some(Handler::TimedExactly(method)) => method.call(object, (delta_time,)),
            None => Ok(()),
        }
    }
}

impl Handler {
    fn new(class: &Class, method: &FunctionInfo) -> ophan::Result<Self> {
        match parameter_types(method).as_slice() {
            [] => class.method(&method.name).map(Self::Plain),
            ["float"] => class.method(&method.name).map(Self::Timed),
            _ => class.method(&method.name).map(Self::TimedExactly),
        }
    }
}

fn parameter_types(method: &FunctionInfo) -> Vec<&str> {
    method.params.iter().map(|ty| ty.name().trim_start_matches("const ")).collect()
}

fn fits(callback: Callback, method: &FunctionInfo) -> bool {
    method.result.name() == "void"
        && match parameter_types(method).as_slice() {
            [] => true,
            ["float" | "double"] => callback.may_take_time(),
            _ => false,
        }
}

/// The context that `[server]`, `[client]` or `[shared]` among some metadata stands for.
fn tag(metadata: &[String]) -> Context {
    metadata.iter().find_map(|text| text.parse().ok()).unwrap_or_default()
}

fn located(position: Option<&Position>, file: &str, text: &str) -> String {
    position.map_or_else(|| format!("{file}: {text}"), |position| format!("{position}: {text}"))
}
