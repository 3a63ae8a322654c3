//! Chooses among overloads, and fits dynamic arguments to the parameters of one.

use std::rc::Rc;

use ophan::reflect::{Function, Shape, Structure, Value};
use smallvec::SmallVec;

use super::{Api, Data};
use crate::world::NO_ENTITY;

pub(super) type Arguments = SmallVec<[Value; 4]>;

/// How well a value suits a type. The least wins.
type Cost = u32;

impl Api {
    /// The overload that suits the arguments best, with a value for each of its parameters. Of equals, the first.
    pub(super) fn choose<'a>(
        &self,
        overloads: &'a [Rc<Function>],
        given: &[Data],
    ) -> Option<(&'a Rc<Function>, Arguments)> {
        let fitting = overloads.iter().filter_map(|function| Some((function, self.fit_all(function, given)?)));
        match (fitting.min_by_key(|(_, (_, cost))| *cost), given) {
            (Some((function, (arguments, _))), _) => Some((function, arguments)),
            (None, [rest @ .., Data::Nil]) if given.len() <= 16 => self.choose(overloads, rest),
            (None, _) => None,
        }
    }

    fn fit_all(&self, function: &Function, given: &[Data]) -> Option<(Arguments, Cost)> {
        let (mut given, mut arguments, mut total) = (given.iter(), Arguments::new(), 0);
        let (fixed, variadic) =
            function.parameters().split_at(function.parameters().len() - usize::from(function.is_variadic()));
        for parameter in fixed {
            let (data, has_default) =
                (if parameter.is_output() { None } else { given.next() }, parameter.default_argument().is_some());
            arguments.push(match data {
                // Evaluating a default is slow, and this is the commonest.
                None if *parameter.shape() == Shape::UINT && parameter.default_argument() == Some("0") => {
                    Value::Uint(NO_ENTITY)
                }
                None if parameter.is_output() || has_default => Value::Void,
                Some(Data::Nil) if has_default && *parameter.shape() != Shape::UINT => Value::Void,
                _ => self.fit(data?, parameter.shape(), &mut total)?,
            });
        }
        for data in given {
            arguments.push(self.fit(data, variadic.first()?.shape(), &mut total)?);
        }
        Some((arguments, total))
    }

    fn fit(&self, data: &Data, shape: &Shape, total: &mut Cost) -> Option<Value> {
        let (value, cost) = match (data, shape) {
            (_, Shape::Any) => (self.fit_any(data)?, 8),
            (Data::Nil, _) if *shape == Shape::UINT => (Value::Uint(NO_ENTITY), 0),
            (&Data::Bool(value), Shape::Bool) => (Value::Bool(value), 0),
            (Data::String(text), Shape::String) => (Value::String(text.clone()), 0),
            (Data::String(name), Shape::Enumeration(_)) => (Value::String(name.clone()), 1),
            (&Data::Number(number), Shape::Float) => (Value::Float(number), 0),
            (&Data::Integer(number), Shape::Float) => (Value::Integer(number), 3),
            (&Data::Integer(number), Shape::Enumeration(_)) => (Value::Integer(number), 2),
            // A number is taken for an entity only where nothing else will do.
            (&Data::Integer(id), _) if *shape == Shape::UINT => (Value::Uint(id.try_into().ok()?), 4),
            (&Data::Integer(number), &Shape::Integer { bits, .. }) => (Value::Integer(number), Cost::from(bits < 64)),
            (&Data::Number(number), Shape::Integer { .. } | Shape::Enumeration(_)) => {
                (self.fit(&Data::Integer(Value::Float(number).as_integer()?), shape, total)?, 1)
            }
            (Data::List(items), Shape::Array(element)) => {
                (Value::List(items.iter().map(|item| self.fit(item, element, &mut 0)).collect::<Option<_>>()?), 0)
            }
            (Data::List(_) | Data::Record(_), Shape::Structure(structure)) => self.fit_fields(data, structure)?,
            _ => return None,
        };
        *total = total.saturating_add(cost);
        Some(value)
    }

    /// A record may have more fields than it needs, and a colour may leave out its alpha.
    fn fit_fields(&self, data: &Data, structure: &Rc<Structure>) -> Option<(Value, Cost)> {
        let fields = structure.fields();
        let (is_colour, count) = (structure.name() == "Color", fields.len());
        let given = match data {
            Data::List(items) if items.len() <= count => items.len(),
            Data::Record(named) => named.len(),
            _ => return None,
        };
        let values = fields.iter().enumerate().map(|(index, field)| {
            let part = if let Data::List(items) = data { items.get(index) } else { data.field(field.name()) };
            match part {
                None if is_colour && index + 1 == count => Some(Value::Float(1.0)),
                None if matches!(data, Data::Record(_)) && *field.shape() == Shape::UINT => {
                    Some(Value::Uint(NO_ENTITY))
                }
                _ => self.fit(part?, field.shape(), &mut 0),
            }
        });
        Some((Value::Record(structure.clone(), values.collect::<Option<_>>()?), given.abs_diff(count) as Cost))
    }

    /// A list or a record is taken for the vector or the colour that it is most like.
    fn fit_any(&self, data: &Data) -> Option<Value> {
        Some(match data {
            Data::Nil => Value::Uint(NO_ENTITY),
            &Data::Bool(value) => Value::Bool(value),
            &Data::Integer(number) => Value::Integer(number),
            &Data::Number(number) => Value::Float(number),
            Data::String(text) => Value::String(text.clone()),
            _ => {
                let candidates =
                    self.structures.iter().filter(|it| it.name().starts_with("Vector") || it.name() == "Color");
                candidates.filter_map(|structure| self.fit_fields(data, structure)).min_by_key(|&(_, cost)| cost)?.0
            }
        })
    }
}
