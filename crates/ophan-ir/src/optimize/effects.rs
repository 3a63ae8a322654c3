//! Which memory an instruction, or a whole loop, may change.

use ophan_runtime::layout::Scalar;
use ophan_runtime::{Symbol, array};
use ophan_types::{GlobalId, Primitive};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::loops::Loops;
use crate::cfg::Cfg;
use crate::{BlockId, Function, Inst, Op, Ty, Value};

/// A loop that writes more kinds of place than this is taken to write anything.
const MOST_WRITES: usize = 32;

/// What a base pointer can point into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    Object,
    Global(GlobalId),
    Buffer,
    /// A reference: any of the others.
    Anywhere,
}

/// A kind of place, whatever its base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Access {
    pub offset: u32,
    scalar: Scalar,
    region: Region,
}

impl Access {
    pub const ARRAY_LENGTH: Self =
        Self { offset: array::LENGTH_OFFSET, scalar: Scalar::Number(Primitive::Uint), region: Region::Object };
    const ARRAY_DATA: Self = Self { offset: array::DATA_OFFSET, scalar: Scalar::Address, region: Region::Object };

    /// A place is only ever accessed with its own type, and a field only at its own offset.
    pub fn may_overlap(self, other: Self) -> bool {
        self.scalar == other.scalar && (self == other || [self.region, other.region].contains(&Region::Anywhere))
    }
}

pub(super) enum Writes {
    Only(SmallVec<[Access; 2]>),
    Anything,
}

impl Default for Writes {
    fn default() -> Self {
        Self::Only(SmallVec::new())
    }
}

impl Writes {
    pub fn may_change(&self, access: Access) -> bool {
        match self {
            Self::Only(written) => written.iter().any(|each| each.may_overlap(access)),
            Self::Anything => true,
        }
    }

    fn add(&mut self, more: &Self) {
        match (&mut *self, more) {
            (Self::Only(written), Self::Only(more)) if written.len() < MOST_WRITES => {
                for access in more {
                    if !written.contains(access) {
                        written.push(*access);
                    }
                }
            }
            _ => *self = Self::Anything,
        }
    }
}

pub(super) struct Effects {
    regions: Vec<Region>,
    may_pause: bool,
    loops: FxHashMap<BlockId, Writes>,
}

impl Effects {
    pub fn new(function: &Function, cfg: &Cfg, loops: Option<&Loops>) -> Self {
        let by_type = |&ty: &Ty| if ty == Ty::Object { Region::Object } else { Region::Anywhere };
        let regions = function.types.iter().map(by_type).collect();
        let mut this = Self { regions, may_pause: function.may_pause, loops: FxHashMap::default() };
        for inst in cfg.order.iter().flat_map(|&id| &function[id].insts) {
            let region = match inst.op {
                Op::Symbol(Symbol::Global(id)) => Region::Global(id),
                Op::Element { .. } | Op::Append { .. } => Region::Buffer,
                Op::Retain => this.regions[inst.args[0].index()],
                _ => continue,
            };
            this.regions[inst.results[0].index()] = region;
        }
        if let Some(loops) = loops {
            this.loops = this.sum_up(function, cfg, loops);
        }
        this
    }

    fn sum_up(&self, function: &Function, cfg: &Cfg, loops: &Loops) -> FxHashMap<BlockId, Writes> {
        let mut sums = FxHashMap::<_, Writes>::default();
        // A header comes before all of its loop, so going backwards its sum is complete when it is reached.
        for &id in cfg.order.iter().rev() {
            let mut around = loops.around(id);
            let Some(header) = around.next() else { continue };
            let mut sum = sums.remove(&header).unwrap_or_default();
            function[id].insts.iter().for_each(|inst| sum.add(&self.of(inst)));
            if let Some(outer) = around.next().filter(|_| id == header) {
                sums.entry(outer).or_default().add(&sum);
            }
            sums.insert(header, sum);
        }
        sums
    }

    pub fn access(&self, base: Value, scalar: Scalar, offset: u32) -> Access {
        Access { offset, scalar, region: self.regions[base.index()] }
    }

    pub fn of(&self, inst: &Inst) -> Writes {
        match inst.op {
            Op::Store(scalar, offset) => Writes::Only([self.access(inst.args[0], scalar, offset)][..].into()),
            Op::Append { .. } => Writes::Only([Access::ARRAY_LENGTH, Access::ARRAY_DATA].into()),
            _ if inst.op.runs_code(self.may_pause) => Writes::Anything,
            _ => Writes::default(),
        }
    }

    /// `None` if the block starts no loop.
    pub fn of_loop(&self, header: BlockId) -> Option<&Writes> {
        self.loops.get(&header)
    }
}
