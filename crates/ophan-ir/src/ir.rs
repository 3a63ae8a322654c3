//! The instructions, and the functions that they make up.

use std::ops::{Index, IndexMut};

use ophan_runtime::helpers::Helper;
use ophan_runtime::layout::Scalar;
use ophan_runtime::shortcut::Route;
use ophan_runtime::{Fault, Frame, Symbol};
use ophan_types::numeric::{BinaryOp, Comparison, UnaryOp};
use ophan_types::{FuncId, Primitive, TypeId, index_type};
use smallvec::SmallVec;

use crate::Probes;

index_type!(Value);
index_type!(BlockId);
index_type!(SiteId);

pub(crate) type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// `bool`, and integers of up to 32 bits.
    I32,
    I64,
    F32,
    F64,
    /// Null, or a pointer to an object's header.
    Object,
    /// Any other pointer.
    Address,
}

impl From<Primitive> for Ty {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Float => Self::F32,
            Primitive::Double => Self::F64,
            Primitive::Int64 | Primitive::Uint64 => Self::I64,
            _ => Self::I32,
        }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Number(primitive) => primitive.into(),
            Scalar::Counted => Self::Object,
            Scalar::Address => Self::Address,
        }
    }
}

/// Operations on numbers mean what [`ophan_types::numeric`] says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u64),
    Symbol(Symbol),
    Unary(UnaryOp, Primitive),
    /// As `numeric::total`. An integer divisor is a constant other than 0 and -1.
    Binary(BinaryOp, Primitive),
    /// `Div`, or `Rem` of integers, as `numeric::binary`. Raises.
    Divide(BinaryOp, Primitive),
    /// Pointers are compared as `Uint64`.
    Compare(Comparison, Primitive),
    Convert(Primitive, Primitive),

    /// `(base)`
    Load(Scalar, u32),
    /// `(base, value)`. A count moves into the place; the old one is the business of other instructions.
    Store(Scalar, u32),
    /// `(pointer)`, moved by so many bytes.
    Offset(i32),
    /// `(array, index)`: the element's address, good until script or host code runs. Raises.
    Element {
        stride: u32,
        may_be_null: bool,
    },
    /// `(array)`: adds an element, and gives its address. Raises, but runs no code.
    Append {
        stride: u32,
    },
    /// `(index, limit)`. Raises unless the index is less.
    Bound,
    /// `(string)`
    StringLength,
    /// `(string, index)`. Raises.
    StringByte,
    /// `(string, string)`. Long ones take fuel, whose end the next `Charge` notices.
    StringEquals,
    /// `(pointer)`. Raises if it is null.
    Require(Fault),

    /// `(object or null)`: the same pointer, with a count of its own.
    Retain,
    /// `(object or null)`. Releasing a string runs no code and frees nothing else.
    Release {
        is_string: bool,
    },
    /// `(class)`: a zeroed object. Raises, and may run the destructors of garbage.
    New,
    /// `(object or null, type)`: the same pointer, without a count, or null.
    Downcast,
    /// `(object or null, class)`: the same, for a class from which nothing can derive.
    ExactCast,
    /// `(object)`: the function in a slot of its class's table, or of its table for an interface.
    Method {
        interface: Option<TypeId>,
        slot: u32,
    },
    /// The arguments are the first slots. Raises, unless it is a helper that cannot.
    Call(Box<Call>),

    /// Starts a function that loops or calls, inlined `depth` calls deep: checks the depth, then is a `Charge`.
    Enter {
        depth: u32,
    },
    /// Takes one unit of fuel. Raises.
    Charge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub target: Target,
    /// The slot that each result comes back in.
    pub result_slots: SmallVec<[u32; 4]>,
    /// How much deeper the callee is than this function: one, plus the calls that were inlined on the way.
    pub depth: u32,
    /// The first argument is a string that the callee owns, and hands back as the first result even if it raises.
    pub takes_string: bool,
    /// No script runs during it, and it changes and frees nothing but the string that it takes.
    pub is_contained: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Script(FuncId),
    Host(FuncId),
    /// The function that one more argument, after the slots, points to.
    Indirect,
    Helper(Helper),
}

impl Op {
    /// Such an instruction is the last of its block, which ends in [`End::Try`].
    pub fn can_raise(&self) -> bool {
        if let Self::Call(call) = self {
            return !matches!(call.target, Target::Helper(helper) if !helper.can_raise());
        }
        matches!(
            self,
            Self::Divide(..)
                | Self::Element { .. }
                | Self::Append { .. }
                | Self::Bound
                | Self::StringByte
                | Self::Require(_)
                | Self::New
                | Self::Enter { .. }
                | Self::Charge
        )
    }

    /// Whether it depends on its operands alone, and is safe wherever they are defined.
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Self::Const(_)
                | Self::Symbol(_)
                | Self::Unary(..)
                | Self::Binary(..)
                | Self::Compare(..)
                | Self::Convert(..)
                | Self::Offset(_)
        )
    }

    /// Whether one result may serve for later places too. An address inside an object is cheap to work out again, and
    /// a task that held one while it waited could not follow that object through a reload.
    pub fn is_worth_keeping(&self) -> bool {
        // A comparison is cheapest right at its branch.
        self.is_pure() && !matches!(self, Self::Offset(_) | Self::Compare(..))
    }

    /// Whether it can go if its result is not used.
    pub fn is_removable(&self) -> bool {
        self.is_pure()
            || matches!(
                self,
                Self::Load(..) | Self::StringLength | Self::Downcast | Self::ExactCast | Self::Method { .. }
            )
    }

    /// Whether code that we cannot see may run, and change or free anything.
    pub fn runs_code(&self, may_pause: bool) -> bool {
        match self {
            Self::Enter { .. } | Self::Charge => may_pause,
            Self::Call(call) => !call.is_contained,
            Self::Release { is_string } => !is_string,
            Self::New => true,
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    /// What an exception's trace says about this function.
    pub site: Option<SiteId>,
}

impl Inst {
    /// The operand whose count this instruction takes over or ends.
    pub fn consumed(&self) -> Option<Value> {
        match &self.op {
            Op::Store(Scalar::Counted, _) => Some(self.args[1]),
            Op::Release { .. } => Some(self.args[0]),
            Op::Call(call) if call.takes_string => Some(self.args[0]),
            _ => None,
        }
    }
}

/// Only `Jump` passes arguments, so a block with parameters is reached by nothing else.
#[derive(Clone, Debug)]
pub enum End {
    Jump(BlockId, Values),
    Branch {
        condition: Value,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Value,
        cases: Vec<(u64, BlockId)>,
        default: BlockId,
    },
    /// Goes to `failed` if the block's last instruction raised.
    Try {
        ok: BlockId,
        failed: BlockId,
    },
    /// One value for each of the function's `result_slots`.
    Return(Values),
    /// Leaves the function with the exception that is pending.
    Unwind,
}

impl End {
    #[inline]
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Self::Jump(target, _) => SmallVec::from_buf_and_len([*target; 2], 1),
            Self::Branch { then: a, otherwise: b, .. } | Self::Try { ok: a, failed: b } => SmallVec::from_buf([*a, *b]),
            Self::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Self::Return(_) | Self::Unwind => SmallVec::new(),
        }
    }

    pub fn map_successors(&mut self, mut map: impl FnMut(BlockId) -> BlockId) {
        match self {
            Self::Jump(target, _) => *target = map(*target),
            Self::Branch { then: a, otherwise: b, .. } | Self::Try { ok: a, failed: b } => {
                (*a, *b) = (map(*a), map(*b))
            }
            Self::Switch { cases, default, .. } => {
                cases.iter_mut().for_each(|case| case.1 = map(case.1));
                *default = map(*default);
            }
            Self::Return(_) | Self::Unwind => {}
        }
    }

    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Jump(_, values) | Self::Return(values) => values,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => std::slice::from_ref(value),
            Self::Try { .. } | Self::Unwind => &[],
        }
    }

    pub(crate) fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Jump(_, values) | Self::Return(values) => values,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => std::slice::from_mut(value),
            Self::Try { .. } | Self::Unwind => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub params: Values,
    pub insts: Vec<Inst>,
    pub end: End,
}

impl Block {
    pub(crate) fn empty() -> Self {
        Self { params: Values::new(), insts: Vec::new(), end: End::Unwind }
    }

    /// Every use of a value, in order.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().flat_map(|inst| &inst.args).chain(self.end.operands()).copied()
    }

    pub(crate) fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for value in self.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(self.end.operands_mut()) {
            *value = map(*value);
        }
    }
}

/// A place in the source, and the call that it was inlined at.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub frame: Frame,
    pub caller: Option<SiteId>,
}

/// The parameters of the first block are the slots that a call fills; see [`ophan_runtime::function`].
#[derive(Clone, Debug)]
pub struct Function {
    pub id: FuncId,
    pub blocks: Vec<Block>,
    /// The slot and the type of each value returned: those of `&out` parameters, then the result.
    pub results: Vec<(u32, Ty)>,
    pub sites: Vec<Site>,
    pub(crate) types: Vec<Ty>,
    /// Values that the calling convention says are not null.
    pub(crate) never_null: Vec<Value>,
    /// The functions whose code is in here, so that a reload of one of them can discard this.
    pub inlined: Vec<FuncId>,
    /// It is for a task, which may be suspended wherever it takes fuel. Set this before optimising.
    pub may_pause: bool,
    pub(crate) probes: Probes,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub(crate) fn new(id: FuncId) -> Self {
        let blocks = vec![Block::empty()];
        Self {
            id,
            blocks,
            results: vec![],
            sites: vec![],
            types: vec![],
            never_null: vec![],
            inlined: vec![],
            may_pause: false,
            probes: Probes::None,
        }
    }

    pub fn params(&self) -> &[Value] {
        &self[Self::ENTRY].params
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.types[value.index()]
    }

    /// Whether a call has the signature that the shortcut is for.
    pub fn fits_shortcut(&self, call: &Inst, route: Route) -> bool {
        use Ty::{Address, F32, I32, Object};
        let types = |values: &[Value]| values.iter().map(|&value| self.ty(value)).collect::<SmallVec<[_; 4]>>();
        call.op.can_raise()
            && matches!(
                (route, &types(&call.args)[..], &types(&call.results)[..]),
                (Route::Recall { .. }, [Address, Object], [I32])
                    | (Route::Read(_), [I32], [F32, F32, F32])
                    | (Route::Write(_), [I32, F32, F32, F32], [])
            )
    }

    pub fn value_count(&self) -> usize {
        self.types.len()
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len()).sum()
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// The frames of a site, the innermost first.
    pub fn frames(&self, site: Option<SiteId>) -> Box<[Frame]> {
        let outwards = std::iter::successors(site, |site| self.sites[site.index()].caller);
        outwards.map(|site| self.sites[site.index()].frame).collect()
    }

    pub(crate) fn add_value(&mut self, ty: Ty) -> Value {
        self.types.push(ty);
        Value::new(self.types.len() - 1)
    }

    pub(crate) fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::empty());
        BlockId::new(self.blocks.len() - 1)
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}
