//! Finds, checks and compiles a program's files.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use ophan_game::LoadError;
use ophan_game::bridge::Program;
use rquickjs::context::EvalOptions;
use rquickjs::context::intrinsic::{Eval, Promise, RegExpCompiler};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Context, Ctx, Error, Function, Module, Runtime};

use crate::rewrite::{Rewritten, rewrite};
use crate::stack;

pub const EXTENSIONS: &[&str] = &["js", "mjs"];

/// The project path of what `specifier` means in the file `from`.
pub fn locate(program: &Program, from: &str, specifier: &str) -> Result<String, String> {
    let names = ["", ".js", ".mjs", "/index.js"].map(|ending| format!("{specifier}{ending}"));
    program.find(from, &names, EXTENSIONS).map_err(|reason| format!("cannot import '{specifier:.80}': {reason}"))
}

/// Makes the function of a [rewritten](rewrite) file.
pub fn compile<'js>(ctx: &Ctx<'js>, path: &str, rewritten: &Rewritten) -> rquickjs::Result<Function<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(path.into()));
    ctx.eval_with_options(rewritten.text.as_str(), options)
}

/// Checks the syntax of the attached file and of all that it imports, and that each import is exported.
pub fn check(program: &Program) -> Result<(), LoadError> {
    let (mut pending, mut files) = (vec![program.path().to_owned()], Files::new());
    while let Some(path) = pending.pop() {
        if let Entry::Vacant(vacancy) = files.entry(path.clone()) {
            let source = program.source(&path).map_err(LoadError::new)?;
            let rewritten = parse(&path, &source).map_err(LoadError::new)?;
            let found = rewritten.requests.iter().map(|request| {
                locate(program, &path, &request.specifier)
                    .map_err(|message| error_at(&path, &source, request.offset, &message))
            });
            let found: Vec<_> = found.collect::<Result<_, _>>()?;
            pending.extend(found.iter().cloned());
            vacancy.insert((rewritten, found));
        }
    }
    for (path, (rewritten, found)) in &files {
        for (request, target) in rewritten.requests.iter().zip(found) {
            if let Some(name) = request.names.iter().find(|name| !exports(&files, target, name)) {
                let source = program.source(path).map_err(LoadError::new)?;
                return Err(error_at(path, &source, request.offset, &format!("'{target}' does not export '{name}'")));
            }
        }
    }
    Ok(())
}

/// Each file, with the path that each of its requests leads to.
type Files = BTreeMap<String, (Rewritten, Vec<String>)>;

fn exports(files: &Files, path: &str, name: &str) -> bool {
    let (mut pending, mut seen) = (vec![path], BTreeSet::new());
    while let Some(path) = pending.pop() {
        let (rewritten, found) = &files[path];
        if rewritten.exports.iter().any(|export| export == name) {
            return true;
        }
        let forwarded =
            rewritten.requests.iter().zip(found).filter(|(it, _)| it.is_forwarded_whole && name != "default");
        pending.extend(forwarded.map(|(_, path)| path.as_str()).filter(|&path| seen.insert(path)));
    }
    false
}

fn error_at(path: &str, source: &str, offset: usize, message: &str) -> LoadError {
    let before = &source[..offset];
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    LoadError::new(format!("{path}:{}:{column}: {message}", before.matches('\n').count() + 1))
}

/// Has the engine check a file as the module that it is written as, in a runtime that is thrown away.
pub fn parse(path: &str, source: &str) -> Result<Rewritten, String> {
    if let Some(offset) = source.find('\0') {
        return Err(error_at(path, source, offset, "a script cannot hold a NUL character; write `\\0`").to_string());
    }
    let failed = |error: Error| format!("{path}:1:1: {error}");
    let runtime = Runtime::new().map_err(failed)?;
    runtime.set_loader(EmptyModules, EmptyModules);
    Context::custom::<(Eval, RegExpCompiler, Promise)>(&runtime).map_err(failed)?.with(|ctx| {
        let caught = |error| match ctx.catch().into_exception() {
            Some(exception) => (exception.message().unwrap_or_default(), exception.stack().unwrap_or_default()),
            None => (format!("{error}"), String::new()),
        };
        Module::declare(ctx.clone(), path, source).map_err(caught).map_err(|(message, stack)| {
            let (_, _, line, column) = stack.lines().find_map(stack::parse).unwrap_or((None, "", 1, 1));
            format!("{path}:{line}:{column}: {message}")
        })?;
        let rewritten = rewrite(source);
        compile(&ctx, path, &rewritten).map_err(caught).map_err(|(message, stack)| {
            let place = stack::frames(&stack).next().map_or_else(|| format!("{path}:1:1"), |(_, place)| place);
            format!("{place}: {message}; a script has no top-level `await`, `import.meta` or import attributes")
        })?;
        Ok(rewritten)
    })
}

/// Answers every import, so that a file can be checked alone.
struct EmptyModules;

impl Resolver for EmptyModules {
    fn resolve<'js>(
        &mut self,
        _: &Ctx<'js>,
        _: &str,
        _: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        Ok("empty".into())
    }
}

impl Loader for EmptyModules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js>> {
        Module::declare(ctx.clone(), name, "")
    }
}
