//! Host data that the back ends read and write in place of calling a binding.
//!
//! A shortcut is only a faster lowering: where it applies, the binding must do just the same, and where it does not,
//! the binding is called. One that breaks this gives results that differ by back end, but no undefined behaviour.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::ptr;
use std::rc::Rc;

use crate::id_table::{IdTable, PAGE_BITS, Slot};

/// What a binding does in the common case. It keeps the data alive.
#[derive(Clone)]
pub struct Shortcut {
    pub(crate) route: Route,
    _data: Rc<dyn Any>,
}

/// A shortcut as addresses, which can go to the compiler's thread.
#[derive(Clone, Copy)]
pub enum Route {
    /// `uint f(This)` gives the value of this [`Memo`], if the object is its key.
    Recall { memo: u64 },
    /// `Vector3 f(uint)` gives a row that may be read.
    Read(Rows),
    /// `void f(uint, Vector3)` sets a row that may be written, if the sum of the numbers is finite.
    Write(Rows),
}

/// Where the parts of a [`VectorTable`] are.
#[derive(Clone, Copy)]
pub struct Rows {
    /// The address of the pointer to the list of pages, which the length of that list follows.
    pub pages: u64,
    /// The size of a slot, whose first byte is zero if it is vacant.
    pub stride: u32,
    pub vector_offset: u32,
    pub access_offset: u32,
}

impl Rows {
    /// The vector of a row that allows this much. Machine code takes the same steps.
    ///
    /// # Safety
    /// The table must be alive, and the result holds only until that is next changed.
    #[inline(always)]
    pub unsafe fn find(self, id: u32, needed: Access) -> Option<*mut [f32; 3]> {
        let (number, index) = ((id >> PAGE_BITS) as usize, (id % (1 << PAGE_BITS)) as usize);
        // SAFETY: `layout` has described the table, whose `set` keeps the list of pages up to date.
        unsafe {
            let (pages, count) = (*(self.pages as *const *const *mut u8), *(self.pages as *const usize).add(1));
            let page = (number < count).then(|| *pages.add(number)).filter(|page| !page.is_null())?;
            let slot = page.add(index * self.stride as usize);
            let applies = *slot != 0 && *slot.add(self.access_offset as usize) >= needed as u8;
            applies.then(|| slot.add(self.vector_offset as usize).cast())
        }
    }
}

/// The answer for the object that is likeliest to ask.
#[derive(Default)]
#[repr(C)]
pub struct Memo {
    address: Cell<usize>,
    value: Cell<u32>,
}

impl Memo {
    pub const ADDRESS_OFFSET: u32 = offset_of!(Self, address) as u32;
    pub const VALUE_OFFSET: u32 = offset_of!(Self, value) as u32;

    #[inline(always)]
    pub fn set(&self, address: usize, value: u32) {
        self.address.set(address);
        self.value.set(value);
    }

    #[inline(always)]
    pub fn recall(&self, address: usize) -> Option<u32> {
        (self.address.get() == address).then(|| self.value.get())
    }

    pub fn shortcut(self: &Rc<Self>) -> Shortcut {
        Shortcut { route: Route::Recall { memo: Rc::as_ptr(self) as u64 }, _data: self.clone() }
    }
}

/// What a shortcut may do with a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Access {
    None,
    Read,
    ReadAndWrite,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Row<T> {
    pub vector: [f32; 3],
    pub access: Access,
    pub rest: T,
}

/// A vector for each id, with whatever else the host keeps beside it. Rows are only ever copied in and out, so no
/// reference is live when a back end writes one.
#[repr(C)]
pub struct VectorTable<T> {
    pages: Cell<*const ()>,
    page_count: Cell<usize>,
    rows: RefCell<IdTable<Cell<Row<T>>>>,
}

impl<T> Default for VectorTable<T> {
    fn default() -> Self {
        Self { pages: Cell::new(ptr::null()), page_count: Cell::new(0), rows: RefCell::default() }
    }
}

impl<T: Copy + 'static> VectorTable<T> {
    #[inline]
    pub fn get(&self, id: u32) -> Option<Row<T>> {
        self.rows.borrow().get(id).map(Cell::get)
    }

    #[inline]
    pub fn set(&self, id: u32, row: Row<T>) {
        let mut rows = self.rows.borrow_mut();
        if let Some(known) = rows.get(id) {
            return known.set(row);
        }
        rows.insert(id, Cell::new(row));
        let (pages, count) = rows.pages();
        self.pages.set(pages);
        self.page_count.set(count);
    }

    pub fn remove(&self, id: u32) {
        self.rows.borrow_mut().remove(id);
    }

    pub fn clear(&self) {
        self.page_count.set(0);
        self.rows.take();
    }

    /// What [`reading`](Self::reading) does, for the binding to start with.
    #[inline(always)]
    pub fn read(&self, id: u32) -> Option<[f32; 3]> {
        let row = self.rows.borrow().get_paged(id)?.get();
        (row.access >= Access::Read).then_some(row.vector)
    }

    /// What [`writing`](Self::writing) does, and whether it applied.
    #[inline(always)]
    pub fn write(&self, id: u32, vector @ [x, y, z]: [f32; 3]) -> bool {
        let rows = self.rows.borrow();
        let row = rows.get_paged(id).filter(|row| row.get().access == Access::ReadAndWrite && (x + y + z).is_finite());
        row.inspect(|row| row.set(Row { vector, ..row.get() })).is_some()
    }

    pub fn reading(self: &Rc<Self>) -> Shortcut {
        Shortcut { route: Route::Read(self.layout()), _data: self.clone() }
    }

    pub fn writing(self: &Rc<Self>) -> Shortcut {
        Shortcut { route: Route::Write(self.layout()), _data: self.clone() }
    }

    fn layout(&self) -> Rows {
        // The value of a slot follows its one byte of tag at its own alignment.
        let row = align_of::<Row<T>>();
        Rows {
            pages: self.pages.as_ptr() as u64,
            stride: size_of::<Slot<Row<T>>>() as u32,
            vector_offset: (row + offset_of!(Row<T>, vector)) as u32,
            access_offset: (row + offset_of!(Row<T>, access)) as u32,
        }
    }
}
