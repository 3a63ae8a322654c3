//! Compiles loose statements to a function, whose result has whatever type their last expression has.

use std::cell::RefCell;
use std::rc::Rc;

use ophan_check::{Options, Snippet, Warnings};
use ophan_runtime::Family;
use ophan_syntax::ast::Ident;
use ophan_syntax::snippet::{Statements, parse_statements};
use ophan_syntax::{SourceMap, Span};
use ophan_types::{FuncId, Type};
use rustc_hash::FxHashMap;

use crate::compile::Relation;
use crate::engine::Core;
use crate::module::Compiled;
use crate::show::describe;
use crate::source::reports;
use crate::{Error, Result};

/// The name of typed text in messages.
pub(crate) const INPUT: &str = "input";

/// The point in a function at which a debugger evaluates.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Surroundings {
    pub function: FuncId,
    /// `this` comes first, if it is there.
    pub variables: Vec<(String, Type)>,
}

/// An engine with a debugger never forgets a function, so a condition or a watch is compiled only once.
#[derive(Default)]
pub(crate) struct Cache(RefCell<FxHashMap<(Surroundings, String), FuncId>>);

impl Cache {
    pub fn compile(&self, core: &Rc<Core>, surroundings: Surroundings, text: &str) -> Result<FuncId> {
        let key = (surroundings, text.to_owned());
        if let Some(&function) = self.0.borrow().get(&key) {
            return Ok(function);
        }
        let module = core.runtime.registry()[key.0.function].module;
        let outer = module.map(|id| core.modules.borrow()[id.index()].clone());
        let function = core.compile_snippet(text, outer.as_slice(), Some(&key.0))?;
        self.0.borrow_mut().insert(key, function);
        Ok(function)
    }
}

impl Core {
    /// Runs statements, and describes the value of a last expression.
    pub(crate) fn show(self: &Rc<Self>, statements: &str, outer: &[Rc<Compiled>]) -> Result<Option<String>> {
        let function = self.runtime.function(self.compile_snippet(statements, outer, None)?);
        let value = function.call_on(&[]).map_err(|exception| self.uncaught(exception))?;
        Ok((value.type_info().family() != Family::Nothing).then(|| describe(value.view())))
    }

    /// The options for typed text, which may use only the API groups of the module that it is in.
    pub(crate) fn options_within(&self, outer: &[Rc<Compiled>]) -> Options {
        let mut options = self.dialect.0.clone();
        options.api_groups = outer.last().and_then(|module| module.groups.clone());
        (options.allow_empty_modules, options.warnings) = (true, Warnings::Ignore);
        options
    }

    /// The function takes the variables of `surroundings`, as `ophan_runtime::Function::call_on` passes them.
    pub(crate) fn compile_snippet(
        self: &Rc<Self>,
        text: &str,
        outer: &[Rc<Compiled>],
        surroundings: Option<&Surroundings>,
    ) -> Result<FuncId> {
        let (mut options, mut sources) = (self.options_within(outer), SourceMap::new());
        let file = sources.add(INPUT, text);
        let Statements { mut parsed, block, is_open } = parse_statements(&sources, file, &options.syntax);
        let Some(block) = block.filter(|_| !parsed.has_errors()) else {
            return Err(Error::Compile(reports(&parsed.diagnostics, &sources).into()));
        };
        let (namespace, this, variables) = Default::default();
        let is_privileged = surroundings.is_some();
        let mut snippet = Snippet { block, gives_value: is_open, namespace, this, variables, is_privileged };
        if let Some(Surroundings { function, variables }) = surroundings {
            let registry = self.runtime.registry();
            let def = &registry[*function];
            snippet.namespace.clone_from(def.owner.map_or(&def.namespace, |class| &registry[class].namespace));
            snippet.this = variables.first().filter(|(name, _)| name == "this" && def.owner.is_some()).map(|it| it.1);
            let mut ident = |name| Ident { symbol: parsed.ast.names.intern(name), span: Span::new(file, 0, 0) };
            let others = variables.iter().skip(snippet.this.iter().len());
            snippet.variables = others.map(|(name, ty)| (ident(name), *ty)).collect();
        }
        options.snippet = Some(snippet);
        Ok(self.check(INPUT.into(), None, sources, &mut parsed, options, Relation::Within(outer))?.checked.functions[0])
    }
}
