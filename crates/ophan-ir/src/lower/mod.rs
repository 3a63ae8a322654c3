//! Turns a typed tree into IR. With the checker, this decides what a script means.
//!
//! A function borrows its arguments, and a local that is never changed borrows from whatever it was set to if that
//! outlives it. Every other string, handle or object that must survive script code is counted.

mod builder;
mod call;
mod container;
mod expression;
mod fusion;
mod gate;
mod import;
mod intrinsic;
mod place;
mod probes;
mod statement;
mod usage;

use ophan_check::Span;
use ophan_check::tree::{Body, LocalId};
use ophan_runtime::layout::{FieldLayout, HEADER_SIZE, Layout};
use ophan_runtime::probe::Probe;
use ophan_runtime::{Fault, Frame, Symbol};
use ophan_types::{FuncId, Passing, Registry, Signature, Type, TypeId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use self::builder::{Builder, Label, Var};
pub use self::gate::add_gate;
pub use self::import::lower_import;
use self::place::{Owner, Place};
pub use self::probes::{Probes, stopping_places};
use self::usage::Usage;
use crate::cfg::Cfg;
use crate::ir::Values;
use crate::{Function, Op, Ty, Value, optimize};

/// With more changing variables than this in scope, further ones live in cells. Each costs every loop a parameter,
/// and each change of a counted one costs new clean-up code, so this keeps both linear.
const MOST_VARIABLES: usize = 512;

type Types = SmallVec<[Ty; 4]>;

/// Recurses as deep as the tree is.
pub fn lower(registry: &Registry, id: FuncId, body: &Body, probes: Probes) -> Function {
    let signature = &registry[id].signature;
    let mut lowering = Lowering {
        registry,
        body,
        signature,
        builder: Builder::new(id),
        usage: usage::of_locals(registry, body, signature.returns_reference),
        locals: vec![None; body.locals.len()],
        changing: Vec::new(),
        outputs: Vec::new(),
        exits: Vec::new(),
        fields: FxHashMap::default(),
    };
    lowering.builder.function.probes = probes;
    lowering.function();
    let mut function = lowering.builder.function;
    let cfg = Cfg::new(&function);
    optimize::simplify(&mut function, cfg);
    if probes != Probes::None {
        probes::probe_exits(registry, &mut function);
    }
    function
}

/// Where `break` and `continue` go, and how many counts are held there.
#[derive(Clone, Copy)]
struct Exit {
    on_break: Label,
    on_continue: Option<Label>,
    mark: usize,
}

struct Lowering<'a> {
    registry: &'a Registry,
    body: &'a Body,
    signature: &'a Signature,
    builder: Builder,
    usage: Vec<Usage>,
    locals: Vec<Option<Place>>,
    /// The variables in scope that a loop may change.
    changing: Vec<Var>,
    /// The `&out` parameters that are values.
    outputs: Vec<LocalId>,
    exits: Vec<Exit>,
    fields: FxHashMap<TypeId, FieldLayout>,
}

/// The types of the slots that a value of this type takes.
fn slot_types(registry: &Registry, ty: Type) -> Types {
    Layout::of(registry, ty).parts.iter().map(|part| part.scalar.into()).collect()
}

/// The same for a parameter or a result, which may be a reference.
fn passed_types(registry: &Registry, ty: Type, by_reference: bool) -> Types {
    if by_reference && !registry.is_object(ty) { smallvec![Ty::Object, Ty::Address] } else { slot_types(registry, ty) }
}

/// Gives the function the parameters and the results of its signature, and gives the values of each parameter,
/// after those of `this`, which may be none.
fn declare_signature(builder: &mut Builder, registry: &Registry) -> Vec<Values> {
    let def = &registry[builder.function.id];
    let this = def.receiver().map(|owner| (Type::of(owner), Passing::In));
    let mut groups = Vec::from_iter(this.is_none().then(Values::new));
    for (ty, passing) in this.into_iter().chain(def.signature.params.iter().map(|param| (param.ty, param.passing))) {
        let types = passed_types(registry, ty, passing == Passing::InOut);
        let first_slot = builder.function.params().len() as u32;
        let values: Values = types.iter().map(|&ty| builder.param(ty)).collect();
        if registry.is_object(ty) {
            builder.function.never_null.push(values[0]);
        } else if passing == Passing::Out {
            builder.function.results.extend((first_slot..).zip(types));
        }
        groups.push(values);
    }
    let result = passed_types(registry, def.signature.result, def.signature.returns_reference);
    let first_slot = builder.function.params().len() as u32;
    builder.function.results.extend((first_slot..).zip(result));
    groups
}

impl Lowering<'_> {
    fn function(&mut self) {
        let (body, signature) = (self.body, self.signature);
        let groups = declare_signature(&mut self.builder, self.registry);
        self.locate(body.span);
        self.probe_entry();
        if !usage::is_leaf(self.registry, body) {
            self.builder.emit(Op::Enter { depth: 0 }, &[], &[]);
        }
        if let Some(this) = body.this {
            self.bind(this, &groups[0], self.builder.mark());
        }
        for ((&local, param), values) in body.params.iter().zip(&signature.params).zip(&groups[1..]) {
            match param.passing {
                Passing::InOut if !self.registry.is_object(param.ty) => {
                    let place = Place::Memory { base: values[1], offset: 0, owner: Owner::Object(values[0]) };
                    self.locals[local.index()] = Some(place);
                    self.probe_local(Probe::Reference, local, values);
                }
                Passing::Out if !self.registry.is_object(param.ty) => {
                    self.outputs.push(local);
                    self.bind_zero(local);
                }
                _ => self.bind(local, values, self.builder.mark()),
            }
        }
        self.statement(body.root);
        if !signature.result.is_void() {
            // The checker has shown that no path gets here; this only spares the back ends a special ending.
            let null = self.builder.constant(0, Ty::Object);
            self.require(null);
        }
        let nothing = passed_types(self.registry, signature.result, signature.returns_reference);
        let nothing = self.zeros(&nothing);
        self.leave(&nothing);
    }

    /// Sets the place in the source that exceptions are reported at.
    fn locate(&mut self, span: Span) {
        let (function, file) = (self.builder.function.id, span.file.index() as u32);
        self.builder.frame = Some(Frame { function, file, offset: span.start, length: span.end - span.start });
    }

    fn types(&self, ty: Type) -> Types {
        slot_types(self.registry, ty)
    }

    fn is_counted(&self, values: &[Value]) -> bool {
        matches!(values, [value] if self.builder.function.ty(*value) == Ty::Object)
    }

    fn zeros(&mut self, types: &[Ty]) -> Values {
        types.iter().map(|&ty| self.builder.constant(0, ty)).collect()
    }

    fn symbol(&mut self, symbol: Symbol) -> Value {
        let is_object = matches!(symbol, Symbol::Handle(_) | Symbol::Global(_) | Symbol::String(_));
        self.builder.value(Op::Symbol(symbol), &[], if is_object { Ty::Object } else { Ty::Address })
    }

    fn require(&mut self, pointer: Value) {
        self.builder.emit(Op::Require(Fault::NullPointer), &[pointer], &[]);
    }

    /// Gives `value` with a count that the caller must hold or hand on at once: the one taken since `mark`, or a new one.
    fn own(&mut self, value: Value, mark: usize) -> Value {
        if self.builder.take_over(mark, value) { value } else { self.builder.value(Op::Retain, &[value], Ty::Object) }
    }

    /// Brings a local into scope with `values`, which were evaluated since `mark`.
    fn bind(&mut self, local: LocalId, values: &[Value], mark: usize) {
        let (ty, usage) = (self.body[local].ty, self.usage[local.index()]);
        let place = match usage {
            Usage::Read => Place::Values(values.into()),
            Usage::Changed if self.changing.len() < MOST_VARIABLES => {
                let first = self.variables(values, ty, mark);
                self.changing.extend((first.0..).take(values.len()).map(Var));
                Place::Variables(first)
            }
            Usage::Changed | Usage::Referenced => self.new_cell(values, ty, mark),
        };
        if let Place::Memory { base: cell, .. } = place {
            self.probe_local(Probe::Variable, local, &[cell]);
        }
        self.locals[local.index()] = Some(place);
    }

    fn bind_zero(&mut self, local: LocalId) {
        let zeros = self.zeros(&self.types(self.body[local].ty));
        self.bind(local, &zeros, self.builder.mark());
    }

    /// Variables that own `values`, which were evaluated since `mark`.
    fn variables(&mut self, values: &[Value], ty: Type, mark: usize) -> Var {
        if !self.is_counted(values) {
            return self.builder.declare(values);
        }
        let value = self.own(values[0], mark);
        self.builder.hold(value, ty.id == TypeId::STRING)
    }

    fn new_cell(&mut self, values: &[Value], ty: Type, mark: usize) -> Place {
        let class = self.symbol(Symbol::Cell(ty));
        let cell = self.builder.value(Op::New, &[class], Ty::Object);
        self.builder.hold(cell, false);
        let place = Place::Memory { base: cell, offset: HEADER_SIZE, owner: Owner::Object(cell) };
        self.store(&place, values, ty, mark);
        place
    }
}
