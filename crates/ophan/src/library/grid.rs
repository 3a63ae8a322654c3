//! `grid<T>`: a table of elements, kept row by row in an array that scripts never see.

use std::cell::RefCell;
use std::mem::offset_of;

use ophan_runtime::layout::HEADER_SIZE;
use ophan_runtime::{Array, Fault, Object, Trace, Tracer};
use ophan_types::Intrinsic;

use super::array::Element;
use super::contents::{Contents, peek};
use super::{Result, elements};
use crate::erased::{Given, HostRef, Place, new_array};
use crate::{Binder, Call, Exception, HostType, ListForm};

/// A clone shares the cells, so it can be used while script code resizes the grid. Compiled code reads the fields.
#[derive(Clone, Default)]
struct Grid {
    width: u32,
    height: u32,
    cells: Option<Array>,
}

impl HostType for Grid {}

impl Trace for Grid {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.cells.trace(tracer);
    }
}

type Insert = fn(&Array, usize, usize) -> Result;

impl Grid {
    fn new(call: &Call, width: u32, height: u32, insert: Insert) -> Result<Self> {
        let cells = new_array(call.owner().ok_or(Fault::NullPointer)?.argument(0))?;
        insert(&cells, 0, (width as usize).saturating_mul(height as usize)).map_err(|exception| {
            let is_own = exception.fault() == Some(Fault::ArrayTooLarge) && exception.trace().is_empty();
            if is_own { Exception::new("Too large grid size") } else { exception }
        })?;
        Ok(Self { width, height, cells: Some(cells) })
    }

    #[inline]
    fn cell(&self, x: u32, y: u32) -> Result<(&Array, usize)> {
        if x >= self.width || y >= self.height {
            return Err(Fault::IndexOutOfBounds.into());
        }
        Ok((self.cells.as_ref().ok_or(Fault::NullPointer)?, y as usize * self.width as usize + x as usize))
    }

    #[inline]
    fn place(&self, x: u32, y: u32) -> Result<Place<Element>> {
        self.cell(x, y).and_then(|(cells, index)| Place::element(cells, index))
    }

    /// Calls `assign` with the index and the place of each cell in the top left corner of this size.
    fn assign(
        &self,
        call: &Call,
        width: u32,
        height: u32,
        assign: impl Fn(&Array, usize, u32, u32) -> Result,
    ) -> Result {
        call.spend(width as usize * height as usize)?;
        let rows = if width == 0 { 0 } else { height };
        let mut places = (0..rows).flat_map(|y| (0..width).map(move |x| (x, y)));
        places.try_for_each(|(x, y)| self.cell(x, y).and_then(|(cells, index)| assign(cells, index, x, y)))
    }
}

/// Where a field of a `Grid` lies in the object that holds it.
fn offset_in_object(field: usize) -> u8 {
    let cell = RefCell::<Grid>::default();
    (HEADER_SIZE as usize + (cell.as_ptr().addr() - (&raw const cell).addr()) + field) as u8
}

pub fn bind(b: &mut Binder) {
    let [width, height, cells] =
        [offset_of!(Grid, width), offset_of!(Grid, height), offset_of!(Grid, cells)].map(offset_in_object);
    let index = Intrinsic::GridIndex { width, height, cells };
    let mut t = b.reference_type::<Grid>("grid");
    t.template(["T"], elements::has_default).traced().list(ListForm::Grid);
    t.doc("A table of elements, indexed as `[x, y]`. `{{a, b}, {c, d}}` makes one, row by row.");
    t.constructor(|call: &Call| Grid::new(call, 0, 0, elements::insert_defaults));
    t.constructor(|call: &Call, width: u32, height: u32| Grid::new(call, width, height, elements::insert_defaults))
        .params(["width", "height"]);
    t.constructor(filled).params(["width", "height", "value"]);
    t.constructor(|call: &Call, width: u32, height: u32| Grid::new(call, width, height, elements::insert_unbuilt))
        .builds_lists();
    t.method("item", Grid::place).mutating().builds_lists();
    let adopt = |grid: &Grid, x: u32, y: u32, item: Given<Element>| {
        grid.cell(x, y).and_then(|(cells, index)| cells.set(index, item.0))
    };
    t.method("adopt", adopt).mutating().builds_lists();
    t.method("opIndex", Grid::place).params(["x", "y"]).mutating().intrinsic(index);
    t.method("opIndex", Grid::place).params(["x", "y"]).intrinsic(index);
    t.method("resize", resize)
        .params(["width", "height"])
        .mutating()
        .doc("Changes the size, and keeps the elements that still fit.");
    t.method("width", |grid: &Grid| grid.width).intrinsic(Intrinsic::Dimension(width)).doc("The number of columns.");
    t.method("height", |grid: &Grid| grid.height).intrinsic(Intrinsic::Dimension(height)).doc("The number of rows.");
}

fn filled(call: &Call, width: u32, height: u32, value: Given<Element>) -> Result<Grid> {
    let grid = Grid::new(call, width, height, elements::insert_defaults)?;
    grid.cells.iter().try_for_each(|cells| elements::assign_all(cells, value.0))?;
    Ok(grid)
}

fn resize(call: &Call, this: HostRef<Grid>, width: u32, height: u32) -> Result {
    let new = Grid::new(call, width, height, elements::insert_defaults)?;
    let old = this.borrow()?.clone();
    new.assign(call, width.min(old.width), height.min(old.height), |cells, index, x, y| {
        let (old_cells, old_index) = old.cell(x, y)?;
        old_cells.with(old_index, |value| elements::assign(cells, index, value))
    })?;
    this.replace(new)
}

pub fn contents(object: &Object) -> Option<Contents> {
    peek(object, |grid: &Grid| Some(Contents::Cells(grid.width as usize, grid.cells.clone()?)))?
}
