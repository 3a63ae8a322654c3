//! Leaves the bodies of functions unread until they are checked, so that few of their trees exist at a time. Most of
//! what a large module costs is the memory that it touches.
//!
//! This is only for text that draws no comment from the parser. At the first diagnostic the whole module is read again
//! in the ordinary way, so recovery from mistakes is the same with it and without.

use crate::ast::{Ast, StmtId};
use crate::module::read_files;
use crate::parser::{self, Input, Skipped};
use crate::{Options, Parsed, SourceMap};

/// How deep a deferred body may be. Whoever checks it must know that before it is read.
const DEEPEST_BODY: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Deferred {
    inputs: Vec<Input>,
    /// In the order of their stand-ins.
    bodies: Vec<Body>,
}

#[derive(Clone, Copy, Debug)]
struct Body {
    input: usize,
    skipped: Skipped,
    is_known_to_parse: bool,
}

/// A deferred body has a diagnostic, or is too deep. [`Parsed::read_again`] must follow.
#[derive(Debug)]
pub struct Unreadable;

impl Parsed {
    /// Gives the inputs back if their declarations have a diagnostic.
    pub(crate) fn deferring(inputs: Vec<Input>, sources: &SourceMap, options: &Options) -> Result<Self, Vec<Input>> {
        let (mut ast, mut bodies) = (Ast::default(), Vec::new());
        for (index, input) in inputs.iter().enumerate() {
            let ((items, skipped), diagnostics) =
                parser::run(&mut ast, sources.file(input.file), input, options, |parser| parser.file_without_bodies());
            if !diagnostics.is_empty() {
                return Err(inputs);
            }
            ast.add_items(items);
            bodies.extend(skipped.into_iter().map(|skipped| Body { input: index, skipped, is_known_to_parse: false }));
        }
        ast.depth += if bodies.is_empty() { 0 } else { DEEPEST_BODY };
        Ok(Self { ast, deferred: Deferred { inputs, bodies }, ..Self::default() })
    }

    /// The block that `block` stands in for, or else itself. Its nodes are added to the tree, to be rolled back.
    pub fn read_body(&mut self, block: StmtId, sources: &SourceMap, options: &Options) -> Result<StmtId, Unreadable> {
        let Some(body) = self.deferred.find(block) else { return Ok(block) };
        body.is_known_to_parse = true;
        let Body { input, skipped, .. } = *body;
        let input = &self.deferred.inputs[input];
        let (read, diagnostics) = parser::run(&mut self.ast, sources.file(input.file), input, options, |parser| {
            parser.skipped_body(skipped, DEEPEST_BODY)
        });
        read.filter(|_| diagnostics.is_empty()).ok_or(Unreadable)
    }

    /// Says that this body is not needed, and that the same text was once read without a diagnostic.
    pub fn vouch_for(&mut self, block: StmtId) {
        self.deferred.find(block).into_iter().for_each(|body| body.is_known_to_parse = true);
    }

    /// Looks for mistakes in the bodies that nothing has asked for.
    pub fn read_other_bodies(&mut self, sources: &SourceMap, options: &Options) -> Result<(), Unreadable> {
        let others = self.deferred.bodies.iter().filter(|body| !body.is_known_to_parse);
        let mark = self.ast.mark();
        for block in Vec::from_iter(others.map(|body| body.skipped.stand_in)) {
            self.read_body(block, sources, options)?;
            self.ast.roll_back(mark);
        }
        Ok(())
    }

    /// Makes this what [`parse`](crate::parse) would have given, with the diagnostics that were added to it since.
    pub fn read_again(&mut self, sources: &SourceMap, options: &Options) {
        let Deferred { inputs, bodies } = std::mem::take(&mut self.deferred);
        if !bodies.is_empty() {
            let (ast, diagnostics) = read_files(inputs, Vec::new(), sources, options);
            self.ast = ast;
            self.diagnostics.splice(0..0, diagnostics);
        }
    }
}

impl Deferred {
    fn find(&mut self, block: StmtId) -> Option<&mut Body> {
        let at = self.bodies.binary_search_by_key(&block, |body| body.skipped.stand_in).ok()?;
        Some(&mut self.bodies[at])
    }
}
