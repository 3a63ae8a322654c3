//! Rules out most of a large overload set without ranking it.
//!
//! Large sets have an overload for each of many classes or enums. Unless some conversion is declared, such a parameter
//! takes only its own type and that type's descendants, so an argument's type says which overloads are worth trying.

use std::rc::Rc;

use ophan_types::{FuncId, Registry, TypeId, TypeKind};
use rustc_hash::FxHashMap;

use super::BodyChecker;
use super::arguments::Arg;
use super::operand::{Form, Operand};
use crate::symbols::Functions;

/// A smaller set is ranked whole.
const LARGE_SET: usize = 32;
/// How many of the first parameters are looked at.
const POSITIONS: usize = 4;

/// The members of a set, as positions in it, by the type of one parameter.
#[derive(Default)]
struct Column {
    by_type: FxHashMap<TypeId, Vec<usize>>,
    /// Those that other types can be converted to.
    open: Vec<usize>,
}

/// The columns of each large set that has been called.
#[derive(Default)]
pub(crate) struct Shortlists(FxHashMap<Box<[FuncId]>, Rc<[Column; POSITIONS]>>);

impl BodyChecker<'_, '_> {
    /// Those of `candidates` that may fit, in their order, or `None` if all must be tried.
    pub(super) fn shortlist(&self, candidates: &[FuncId], args: &[Arg]) -> Option<Functions> {
        if candidates.len() < LARGE_SET {
            return None;
        }
        let (registry, Shortlists(known)) = (&*self.cx.registry, &mut *self.cx.shortlists.borrow_mut());
        let columns = known.get(candidates).cloned().unwrap_or_else(|| {
            let columns = Rc::new(std::array::from_fn(|position| column(registry, candidates, position)));
            known.insert(candidates.into(), Rc::clone(&columns));
            columns
        });
        let usable = args.iter().zip(&*columns).filter(|(arg, _)| arg.name.is_none() && self.is_fixed(&arg.value));
        let lists = usable.map(|(arg, column)| {
            let id = arg.value.ty.id;
            let supertypes = registry.lineage(id).chain(registry[id].interfaces.iter().map(|it| it.interface));
            supertypes.filter_map(|id| column.by_type.get(&id)).chain([&column.open]).collect::<Vec<_>>()
        });
        let shortest = lists.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>())?;
        let mut positions: Vec<_> = shortest.into_iter().flatten().copied().collect();
        positions.sort_unstable();
        Some(positions.into_iter().map(|at| candidates[at]).collect())
    }

    /// Whether it has a type of its own, which declares no conversion.
    fn is_fixed(&self, arg: &Operand) -> bool {
        matches!(arg.form, Form::Node(..) | Form::Constant(_) | Form::Property(_))
            && !(arg.is_error() || arg.is_null() || self.cx.orphans.contains(&arg.ty.id))
            && !self.cx.members(arg.ty.id).converts
    }
}

fn column(registry: &Registry, candidates: &[FuncId], position: usize) -> Column {
    let mut column = Column::default();
    for (at, &candidate) in candidates.iter().enumerate() {
        let signature = &registry[candidate].signature;
        match signature.params.get(position) {
            _ if signature.is_variadic => column.open.push(at),
            Some(param) if is_closed(registry, param.ty.id) => column.by_type.entry(param.ty.id).or_default().push(at),
            Some(_) => column.open.push(at),
            None => {}
        }
    }
    column
}

/// Whether it is a class, an interface or an enum that no constructor makes out of another type.
fn is_closed(registry: &Registry, id: TypeId) -> bool {
    let converts = |&it: &FuncId| matches!(&registry[it].signature.params[..], [param] if param.ty.id != id);
    matches!(registry[id].kind, TypeKind::Class | TypeKind::Interface | TypeKind::Enum { .. })
        && !registry[id].constructors.iter().any(converts)
}
