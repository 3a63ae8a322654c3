//! The binary data of a glTF file: buffers, views of them, and the accessors that make those numbers.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index, Root};
use percent_encoding::percent_decode_str;

use super::{at, each, valid};
use crate::assets::Source;

/// Accessors can share their bytes or have none, so the size of the file does not bound what they come to.
const MAX_DECODED_BYTES: usize = 1 << 30;

pub(super) struct Data<'a> {
    pub root: &'a Root,
    buffers: Vec<Rc<[u8]>>,
    room: usize,
}

/// What a component of an accessor can be read as.
pub(super) trait Component: Copy + Default {
    fn from_number(number: f64) -> Option<Self>;
}

impl Component for f32 {
    fn from_number(number: f64) -> Option<Self> {
        number.is_finite().then_some(number as f32)
    }
}

impl Component for u32 {
    fn from_number(number: f64) -> Option<Self> {
        Some(number as u32).filter(|&whole| f64::from(whole) == number)
    }
}

impl Component for u16 {
    fn from_number(number: f64) -> Option<Self> {
        u32::from_number(number)?.try_into().ok()
    }
}

/// The content of a `data:` URI, or of the file that a relative one names.
pub(super) fn fetch(uri: &str, source: &Source) -> Result<Rc<[u8]>, String> {
    let Some(rest) = uri.strip_prefix("data:") else {
        // Some programs do not escape a `%` in a file's name.
        let found = source.neighbour(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|_| source.neighbour(uri));
        return found.map(|(_, bytes)| bytes);
    };
    let (_, encoded) = rest.split_once(";base64,").ok_or("its `data:` URI is not base64")?;
    let decoded = STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
    decoded.map(Rc::from).map_err(|error| format!("its `data:` URI is broken: {error}"))
}

fn size(USize64(number): USize64) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, blob: Option<&[u8]>, source: &Source) -> Result<Self, String> {
        let mut blob = blob.map(Rc::from);
        let buffers = each("buffer", &root.buffers, |buffer| {
            let bytes = match &buffer.uri {
                Some(uri) => fetch(uri, source)?,
                None => blob.take().ok_or("it has no `uri`")?,
            };
            let (length, wanted) = (bytes.len(), size(buffer.byte_length));
            (length >= wanted)
                .then_some(bytes)
                .ok_or_else(|| format!("it has {length} bytes, and should have {wanted}"))
        })?;
        Ok(Self { root, buffers, room: MAX_DECODED_BYTES })
    }

    /// Makes room for what is about to be decoded or copied.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), String> {
        let too_much = || format!("the model's data comes to more than {} GiB", MAX_DECODED_BYTES >> 30);
        self.room = self.room.checked_sub(bytes).ok_or_else(too_much)?;
        Ok(())
    }

    /// The bytes of a view, and the distance between its elements if it gives one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), String> {
        let view = at("buffer view", &self.root.buffer_views, index)?;
        let from_start = at("buffer", &self.buffers, view.buffer)?.get(view.byte_offset.map_or(0, size)..);
        let bytes = from_start.and_then(|bytes| bytes.get(..size(view.byte_length)));
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} goes past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// How many components each element of an accessor has.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize, String> {
        Ok(valid("type", at("accessor", &self.root.accessors, index)?.type_)?.multiplicity())
    }

    /// The elements of an accessor, which must have `N` components each.
    pub fn read<T: Component, const N: usize>(&mut self, index: Index<Accessor>) -> Result<Vec<[T; N]>, String> {
        let (accessor, width) = (at("accessor", &self.root.accessors, index)?, self.width(index)?);
        if width != N {
            return Err(format!("accessor {index} has {width} numbers to an element, and should have {N}"));
        }
        self.decode(accessor).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn decode<T: Component, const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[T; N]>, String> {
        let GenericComponentType(kind) = valid("component type", accessor.component_type)?;
        let (format, count) = (Format { kind, is_normalized: accessor.normalized }, size(accessor.count));
        self.reserve(count.saturating_mul(size_of::<[T; N]>()))?;
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset.unwrap_or_default(), count, format)?,
            None => vec![[T::default(); N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, changes) = (&sparse.indices, &sparse.values, size(sparse.count).min(count));
            let IndexComponentType(kind) = valid("sparse index type", indices.component_type)?;
            let whole = Format { kind, is_normalized: false };
            let places = self.elements::<u32, 1>(indices.buffer_view, indices.byte_offset, changes, whole)?;
            let values = self.elements(values.buffer_view, values.byte_offset, changes, format)?;
            for ([place], value) in places.into_iter().zip(values) {
                *elements.get_mut(place as usize).ok_or("a sparse index is past its end")? = value;
            }
        }
        Ok(elements)
    }

    fn elements<T: Component, const N: usize>(
        &self,
        view: Index<View>,
        offset: USize64,
        count: usize,
        format: Format,
    ) -> Result<Vec<[T; N]>, String> {
        let ((bytes, stride), width) = (self.view(view)?, format.kind.size());
        let rows = bytes.get(size(offset)..).unwrap_or_default().chunks(stride.unwrap_or(width * N));
        let mut elements = Vec::with_capacity(count.min(rows.len()));
        for row in rows.take(count).take_while(|row| row.len() >= width * N) {
            let mut element = [T::default(); N];
            for (component, bytes) in element.iter_mut().zip(row.chunks(width)) {
                let number = format.number(bytes);
                *component = T::from_number(number).ok_or_else(|| format!("it cannot hold the number {number}"))?;
            }
            elements.push(element);
        }
        (elements.len() == count)
            .then_some(elements)
            .ok_or_else(|| format!("it goes past the end of buffer view {view}"))
    }
}

#[derive(Clone, Copy)]
struct Format {
    kind: ComponentType,
    /// Whether the greatest integer stands for 1.
    is_normalized: bool,
}

impl Format {
    fn number(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let (number, greatest): (f64, f64) = match self.kind {
            ComponentType::I8 => ((bits as i8).into(), i8::MAX.into()),
            ComponentType::U8 => (bits.into(), u8::MAX.into()),
            ComponentType::I16 => ((bits as i16).into(), i16::MAX.into()),
            ComponentType::U16 => (bits.into(), u16::MAX.into()),
            ComponentType::U32 => (bits.into(), u32::MAX.into()),
            ComponentType::F32 => return f32::from_bits(bits).into(),
        };
        if self.is_normalized { (number / greatest).max(-1.0) } else { number }
    }
}
