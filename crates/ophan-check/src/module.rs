//! What checking a module gives.

use ophan_syntax::Span;
use ophan_types::{FuncId, GlobalId, ModuleId, TypeId};

use crate::reuse::{Heir, Outline};
use crate::tree::Body;

#[derive(Debug)]
pub struct CheckedModule {
    pub id: ModuleId,
    /// Its classes, interfaces, enums and funcdefs, shared ones that an earlier module declared included.
    pub types: Vec<TypeId>,
    /// Its global functions, likewise.
    pub functions: Vec<FuncId>,
    pub imports: Vec<FuncId>,
    /// The namespace, the name and the meaning of each `typedef`.
    pub typedefs: Vec<(String, String, TypeId)>,
    /// For each `using namespace` outside functions, the namespace that it is in and the one that it names.
    pub usings: Vec<(String, String)>,
    /// Where each of `types` is named.
    pub type_spans: Vec<(TypeId, Span)>,
    /// Where each function, method and import that it adds to the registry is named, in the order of their ids.
    pub function_spans: Vec<(FuncId, Span)>,
    /// Every global, in the order in which they get their values.
    pub globals: Vec<(GlobalId, Initializer)>,
    /// Where the initialiser of each field and global that has one is written.
    pub initializer_spans: Vec<(Variable, Span)>,
    /// Every script function that this module added to the registry, lambdas and generated ones included.
    pub bodies: Vec<(FuncId, Body)>,
    /// Those that are not among the `bodies`, since they are as in an [`Earlier`](crate::Earlier) build.
    pub heirs: Vec<(FuncId, Heir)>,
    /// A bound on the depth of the bodies' trees, for [`ophan_syntax::with_stack`].
    pub depth: usize,
    pub outline: Outline,
}

impl CheckedModule {
    /// One that declares nothing.
    pub fn new(id: ModuleId) -> Self {
        let (types, functions, imports, typedefs, usings) = Default::default();
        let (type_spans, function_spans, initializer_spans, globals, bodies) = Default::default();
        Self {
            id,
            types,
            functions,
            imports,
            typedefs,
            usings,
            type_spans,
            function_spans,
            initializer_spans,
            globals,
            bodies,
            heirs: Vec::new(),
            depth: 0,
            outline: Outline::default(),
        }
    }

    /// Its global functions and its imports.
    pub fn callables(&self) -> Vec<FuncId> {
        [&self.functions[..], &self.imports].concat()
    }

    pub fn global_ids(&self) -> impl Iterator<Item = GlobalId> {
        self.globals.iter().map(|&(id, _)| id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// The class that declares it, and its index there.
    Field(TypeId, usize),
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug)]
pub enum Initializer {
    /// Zeros, the empty string or `null`.
    Zero,
    /// As [`ophan_types::numeric`] bits.
    Number(u64),
    /// A `void` function without parameters that assigns the global.
    Function(FuncId),
}
