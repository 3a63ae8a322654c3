//! Decides which types can be part of a reference cycle. Only their objects concern the collector.

use ophan_types::{Registry, TypeId, TypeKind};
use smallvec::{SmallVec, smallvec};

/// A type that leads to more types than this is taken to be cyclic, which keeps linking linear.
const SEARCH_LIMIT: usize = 64;

/// Uses only what no later module can change: a class that is not shared gains no subclass.
pub(crate) fn can_form_cycle(registry: &Registry, start: TypeId) -> bool {
    let mut reached: SmallVec<[TypeId; SEARCH_LIMIT]> = smallvec![start];
    let mut next = 0;
    while let Some(&id) = reached.get(next) {
        let def = &registry[id];
        let is_start = next == 0;
        next += 1;
        let held: Vec<TypeId> = match (&def.kind, &def.instance_of) {
            (TypeKind::Interface | TypeKind::Funcdef(_), _) => return true,
            (TypeKind::Class, _) if !is_start && def.flags.is_shared && !def.flags.is_final => return true,
            (TypeKind::Class, _) => {
                let derived = if is_start { &[][..] } else { &def.derived };
                def.fields.iter().map(|field| field.ty.id).chain(derived.iter().copied()).collect()
            }
            (TypeKind::Host, Some((_, arguments))) if def.flags.holds_handles => {
                arguments.iter().map(|argument| argument.id).collect()
            }
            (TypeKind::Host, None) if def.flags.holds_handles => return true,
            _ => continue,
        };
        for id in held {
            if id == start || reached.len() == SEARCH_LIMIT {
                return true;
            }
            if registry.primitive(id).is_none() && !reached.contains(&id) {
                reached.push(id);
            }
        }
    }
    false
}
