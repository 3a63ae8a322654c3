//! Moves the dynamic values of [`reflect`](crate::reflect) in and out of slots.

use std::rc::Rc;

use ophan_runtime::{Array, Exception, Family, Fault, Function, Object, ScriptString, TypeInfo, ValueRef};
use ophan_syntax::source::to_text;
use ophan_types::{Primitive, Type, TypeId, numeric};
use smallvec::SmallVec;

use crate::engine::Core;
use crate::library::BYTES_PER_FUEL;
use crate::reflect::{Shape, Storage, Structure, Value};

/// The slots of a call, as they are filled. Wherever a type comes with a shape, that must be its own.
pub struct Arguments<'a> {
    core: &'a Core,
    slots: SmallVec<[u64; 16]>,
    /// What the slots borrow.
    kept: SmallVec<[Object; 4]>,
}

/// Where an `&out` lies among the slots.
pub struct Output<'a> {
    ty: &'a TypeInfo,
    start: usize,
}

impl<'a> Arguments<'a> {
    pub fn new(core: &'a Core) -> Self {
        Self { core, slots: SmallVec::new(), kept: SmallVec::new() }
    }

    pub fn add(&mut self, ty: &TypeInfo, shape: &Shape, value: &Value) -> Result<(), Exception> {
        let mismatch = || Exception::new(format!("Expected '{}', not {}", self.name_of(ty), value.describe()));
        match (shape, value) {
            (Shape::Any, _) => return self.add_any(value),
            (Shape::String, Value::String(text)) => {
                self.core.runtime.spend(text.len() / BYTES_PER_FUEL)?;
                let bits = ScriptString::new(&self.core.runtime, text.as_bytes())?.into_bits();
                // SAFETY: that count is ours.
                self.keep(unsafe { Object::from_bits(bits) });
            }
            (Shape::Array(element), Value::List(items)) => self.add_array(ty, element, items)?,
            (Shape::Structure(structure), Value::List(fields)) if fields.len() == structure.fields().len() => {
                self.add_fields(ty, structure, fields)?;
            }
            (Shape::Structure(structure), Value::Record(given, fields))
                if given == structure && fields.len() == structure.fields().len() =>
            {
                self.add_fields(ty, structure, fields)?;
            }
            _ => {
                let bits = number_bits(ty.family(), shape, value).ok_or_else(mismatch)?;
                self.slots.push(bits);
            }
        }
        Ok(())
    }

    pub fn add_variadic(&mut self, ty: &TypeInfo, shape: &Shape, values: &[Value]) -> Result<(), Exception> {
        self.core.runtime.spend(values.len())?;
        self.slots.push(values.len() as u64);
        values.iter().try_for_each(|value| self.add(ty, shape, value))
    }

    pub fn add_output<'t>(&mut self, ty: &'t TypeInfo) -> Result<Output<'t>, Exception> {
        let start = self.slots.len();
        match ty.family() {
            Family::Object => self.keep(ty.construct()?.view().object().cloned()),
            _ => self.slots.resize(start + ty.slot_count(), 0),
        }
        Ok(Output { ty, start })
    }

    /// Makes the call, and stores each output at its index in `values`, where there is one.
    ///
    /// # Safety
    /// What was added must be the function's arguments, and `result` the shape of its result, which is no reference.
    pub unsafe fn invoke<'t>(
        mut self,
        function: &Function,
        result: &Shape,
        outputs: impl Iterator<Item = (usize, Output<'t>, &'t Shape)>,
        values: &mut [Value],
    ) -> Result<Value, Exception> {
        let (ty, start) = (function.result_type(), self.slots.len());
        self.slots.resize(start + ty.slot_count(), 0);
        let mut failure = None;
        // SAFETY: the caller's promise. The result and the outputs are owned, except an object that was passed in.
        unsafe {
            function.call(&mut self.slots)?;
            let _result = ty.is_counted().then(|| Object::from_bits(self.slots[start]));
            for (index, Output { ty, start }, shape) in outputs {
                let is_owned = matches!(ty.family(), Family::String | Family::Handle);
                let _output = is_owned.then(|| Object::from_bits(self.slots[start]));
                match (read(self.core, ty, shape, &self.slots[start..]), values.get_mut(index)) {
                    (Ok(value), Some(place)) => *place = value,
                    (outcome, _) => failure = failure.or(outcome.err()),
                }
            }
            failure.map_or_else(|| read(self.core, ty, result, &self.slots[start..]), Err)
        }
    }

    fn keep(&mut self, object: Option<Object>) {
        self.slots.push(object.as_ref().map_or(0, Object::bits));
        self.kept.extend(object);
    }

    fn name_of(&self, ty: &TypeInfo) -> String {
        self.core.runtime.registry().type_name(Type::of(ty.ty().id))
    }

    fn add_any(&mut self, value: &Value) -> Result<(), Exception> {
        let (id, shape) = match value {
            Value::Bool(_) => (TypeId::BOOL, Shape::Bool),
            Value::Integer(_) => (TypeId::INT64, Shape::Integer { bits: 64, is_signed: true }),
            Value::Uint(_) => (TypeId::UINT, Shape::UINT),
            Value::Float(_) => (TypeId::DOUBLE, Shape::Float),
            Value::String(_) => (TypeId::STRING, Shape::String),
            Value::Record(structure, _) if std::ptr::eq(structure.core.as_ptr(), self.core) => {
                (structure.ty.id, Shape::Structure(structure.clone()))
            }
            _ => return Err(Exception::new(format!("Cannot tell the type of {}", value.describe()))),
        };
        let ty = self.core.runtime.type_info(Type::of(id));
        self.slots.push(std::ptr::from_ref(ty) as u64);
        self.add(ty, &shape, value)
    }

    fn add_array(&mut self, ty: &TypeInfo, element: &Shape, items: &[Value]) -> Result<(), Exception> {
        self.core.runtime.spend(items.len())?;
        let array = Array::new(ty.class().ok_or(Fault::NullPointer)?)?;
        array.reserve(items.len())?;
        for item in items {
            let mut one = Self::new(self.core);
            one.add(array.element_type(), element, item)?;
            // SAFETY: `add` made a value of that type, which `one` keeps alive.
            array.push(unsafe { ValueRef::new(array.element_type(), &one.slots) })?;
        }
        self.keep(Some(array.into_object()));
        Ok(())
    }

    fn add_fields(&mut self, ty: &TypeInfo, structure: &Structure, values: &[Value]) -> Result<(), Exception> {
        let runtime = &self.core.runtime;
        let object = (ty.family() == Family::Object).then(|| ty.construct()).transpose()?;
        let object = object.as_ref().and_then(|value| value.view().object());
        for (field, value) in structure.fields().iter().zip(values) {
            match field.storage {
                Storage::Inline(ty) => self.add(runtime.type_info(ty), field.shape(), value)?,
                Storage::Accessors { setter: None, .. } => {}
                Storage::Accessors { setter: Some(setter), .. } => {
                    let (setter, mut call) = (runtime.function(setter), Self::new(self.core));
                    call.keep(Some(object.ok_or(Fault::NullPointer)?.clone()));
                    call.add(setter.param_type(0), field.shape(), value)?;
                    // SAFETY: a setter takes its object and a value of the field's type, and returns nothing.
                    unsafe { call.invoke(setter, &Shape::Void, std::iter::empty(), &mut []) }?;
                }
            }
        }
        if object.is_some() {
            self.keep(object.cloned());
        }
        Ok(())
    }
}

fn number_bits(family: Family, shape: &Shape, value: &Value) -> Option<u64> {
    let Family::Number(primitive) = family else { return None };
    let integer = match (shape, value) {
        (Shape::Bool, Value::Bool(value)) => return Some(u64::from(*value)),
        (Shape::Bool, _) => return None,
        (Shape::Float, _) => return Some(numeric::from_real(primitive, value.as_float()?)),
        (Shape::Enumeration(it), Value::String(given)) => it.values().iter().find(|(name, _)| **name == **given)?.1,
        _ => value.as_integer()?,
    };
    let bits = numeric::from_integer(primitive, integer);
    (numeric::to_integer(primitive, bits) == integer && (integer >= 0 || primitive.is_signed())).then_some(bits)
}

/// # Safety
/// The slots must start with a live value of type `ty`, whose shape is `shape`.
unsafe fn read(core: &Core, ty: &TypeInfo, shape: &Shape, slots: &[u64]) -> Result<Value, Exception> {
    // SAFETY: the caller's promise.
    let value = unsafe { ValueRef::new(ty, &slots[..ty.slot_count()]) };
    Ok(match (ty.family(), shape) {
        (Family::Number(_), Shape::Bool) => Value::Bool(slots[0] != 0),
        (Family::Number(number), Shape::Float) => Value::Float(numeric::to_real(number, slots[0])),
        (Family::Number(Primitive::Uint), Shape::Integer { .. }) => Value::Uint(slots[0] as u32),
        (Family::Number(Primitive::Uint64), _) if slots[0] > i64::MAX as u64 => Value::Float(slots[0] as f64),
        (Family::Number(number), _) => Value::Integer(numeric::to_integer(number, slots[0])),
        (Family::String, _) => Value::String(value.string().map(|text| to_text(text)).unwrap_or_default().into()),
        (_, Shape::Array(element)) => match value.object().and_then(Array::of) {
            None => Value::Void,
            Some(array) => {
                core.runtime.spend(array.len())?;
                // SAFETY: each is a value of the element's type.
                let item =
                    |index| unsafe { read(core, array.element_type(), element, array.get(index)?.view().slots()) };
                Value::List((0..array.len()).map(item).collect::<Result<_, _>>()?)
            }
        },
        // SAFETY: the caller's promise.
        (_, Shape::Structure(structure)) => unsafe { read_fields(core, value, structure) }?,
        _ => Value::Void,
    })
}

/// # Safety
/// `value` must be of the structure's type.
unsafe fn read_fields(core: &Core, value: ValueRef<'_>, structure: &Rc<Structure>) -> Result<Value, Exception> {
    if let Some(reader) = &structure.reader {
        return reader.0(value);
    }
    let (mut slots, mut values) = (value.slots(), Vec::with_capacity(structure.fields().len()));
    for field in structure.fields() {
        values.push(match field.storage {
            Storage::Inline(ty) => {
                let ty = core.runtime.type_info(ty);
                let own;
                (own, slots) = slots.split_at(ty.slot_count());
                // SAFETY: a plain value's slots are those of its fields, in order.
                unsafe { read(core, ty, field.shape(), own) }?
            }
            Storage::Accessors { getter, .. } => {
                let mut call = Arguments::new(core);
                call.keep(Some(value.object().ok_or(Fault::NullPointer)?.clone()));
                // SAFETY: a getter takes only its object, and returns the field's type.
                unsafe { call.invoke(core.runtime.function(getter), field.shape(), std::iter::empty(), &mut []) }?
            }
        });
    }
    Ok(Value::Record(structure.clone(), values))
}
