//! Where values lie in memory. A pure function of the registry, so the lowering may use it too.

use ophan_types::{Primitive, Registry, Type, TypeId, TypeKind};
use smallvec::{SmallVec, smallvec};

/// The size of a [`Header`](crate::Header), and so the offset of an object's first field or a cell's value.
pub const HEADER_SIZE: u32 = 16;

/// One slot's worth of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Number(Primitive),
    /// A counted pointer, or null: a string, a handle or an object.
    Counted,
    /// A pointer that owns nothing.
    Address,
}

impl Scalar {
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::Number(primitive) => primitive.size(),
            Self::Counted | Self::Address => 8,
        }
    }

    /// # Safety
    /// `at` must point to such a scalar.
    #[inline]
    pub unsafe fn read(self, at: *const u8) -> u64 {
        // SAFETY: the caller's promise; every layout aligns a scalar to its size.
        unsafe {
            match (self, self.size()) {
                (Self::Number(Primitive::Int8), _) => u64::from(at.cast::<i8>().read() as u32),
                (Self::Number(Primitive::Int16), _) => u64::from(at.cast::<i16>().read() as u32),
                (_, 1) => u64::from(at.read()),
                (_, 2) => u64::from(at.cast::<u16>().read()),
                (_, 4) => u64::from(at.cast::<u32>().read()),
                _ => at.cast::<u64>().read(),
            }
        }
    }

    /// # Safety
    /// `at` must point to room for such a scalar.
    #[inline]
    pub unsafe fn write(self, at: *mut u8, bits: u64) {
        // SAFETY: as in `read`.
        unsafe {
            match self.size() {
                1 => at.write(bits as u8),
                2 => at.cast::<u16>().write(bits as u16),
                4 => at.cast::<u32>().write(bits as u32),
                _ => at.cast::<u64>().write(bits),
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: u32,
    pub scalar: Scalar,
}

/// How a field, an element or a global of some type is stored. In registers and slots it is its `parts`, in order.
#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
    pub parts: SmallVec<[Part; 4]>,
}

impl Layout {
    pub fn of(registry: &Registry, ty: Type) -> Self {
        if ty.is_handle {
            return Self::scalar(Scalar::Counted);
        }
        let def = &registry[ty.id];
        match def.kind {
            TypeKind::Primitive(primitive) | TypeKind::Enum { underlying: primitive, .. } => {
                Self::scalar(Scalar::Number(primitive))
            }
            TypeKind::Void | TypeKind::Any | TypeKind::Error | TypeKind::Parameter(_) => Self::empty(0),
            TypeKind::Plain => {
                let mut layout = Self::empty(0);
                for field in &def.fields {
                    layout.append(&Self::of(registry, field.ty));
                }
                layout.size = layout.size.next_multiple_of(layout.align);
                layout
            }
            _ => Self::scalar(Scalar::Counted),
        }
    }

    pub fn is_counted(&self) -> bool {
        matches!(self.parts[..], [Part { scalar: Scalar::Counted, .. }])
    }

    fn scalar(scalar: Scalar) -> Self {
        Self { size: scalar.size(), align: scalar.size(), parts: smallvec![Part { offset: 0, scalar }] }
    }

    fn empty(size: u32) -> Self {
        Self { size, align: 1, parts: SmallVec::new() }
    }

    /// Adds a member at the end, and gives its offset.
    fn append(&mut self, member: &Self) -> u32 {
        let offset = self.size.next_multiple_of(member.align);
        self.parts.extend(member.parts.iter().map(|part| Part { offset: offset + part.offset, ..*part }));
        self.size = offset + member.size;
        self.align = self.align.max(member.align);
        offset
    }
}

/// The fields of a script class, after its header, or of a plain type.
#[derive(Clone, Debug)]
pub struct FieldLayout {
    pub offsets: Vec<u32>,
    pub whole: Layout,
}

impl FieldLayout {
    pub fn of(registry: &Registry, id: TypeId) -> Self {
        let def = &registry[id];
        let mut whole = Layout::empty(if matches!(def.kind, TypeKind::Plain) { 0 } else { HEADER_SIZE });
        let offsets = def.fields.iter().map(|field| whole.append(&Layout::of(registry, field.ty))).collect();
        Self { offsets, whole }
    }
}
