//! Finds the instance that an object of the engine is, so that a method acts for it whoever has called.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::Exception;
use ophan::erased::{Object, This, WeakObject};
use ophan::internal::Memo;
use rustc_hash::FxHashMap;

use super::address_map::AddressMap;
use super::{Host, InstanceId};
use crate::world::{Id, NO_ENTITY};

/// An instance, and its entity.
type Holder = (InstanceId, Id);

#[derive(Default)]
pub(crate) struct Directory {
    by_address: RefCell<AddressMap<Holder>>,
    /// The objects that scripts have kept beyond the end of their instances. Their ids are stale, as they should be.
    departed: RefCell<FxHashMap<usize, (WeakObject, Holder)>>,
    /// The entity of the object that was called last, which is nearly always the one that asks.
    pub latest: Rc<Memo>,
}

impl Directory {
    pub fn add(&self, object: &Object, id: InstanceId, entity: Id) {
        self.by_address.borrow_mut().insert(object.address(), (id, entity));
    }

    /// Takes out an instance whose object was at `address`. `survivor` is that object, if scripts still hold it.
    pub fn remove(&self, address: usize, id: InstanceId, survivor: Option<&Object>) {
        self.latest.set(0, NO_ENTITY);
        let Some(entry) = self.by_address.borrow_mut().remove_if(address, |holder| holder.0 == id) else { return };
        if let Some(object) = survivor {
            let mut departed = self.departed.borrow_mut();
            if departed.len() == departed.capacity() {
                departed.retain(|_, (object, _)| object.upgrade().is_some());
                let living = departed.len();
                departed.reserve(living);
            }
            departed.insert(address, (object.downgrade(), entry));
        }
    }

    pub(super) fn find(&self, address: usize) -> Option<Holder> {
        self.by_address.borrow().get(address).or_else(|| {
            let (object, found) = self.departed.borrow().get(&address)?.clone();
            object.upgrade().filter(|object| object.address() == address).map(|_| found)
        })
    }
}

impl Host {
    /// The entity of the instance that `this` is, or else of the one that is running.
    #[inline(always)]
    pub(crate) fn entity_of(&self, This(this): This) -> Id {
        self.0.directory.latest.recall(this.address()).unwrap_or_else(|| self.look_up_entity(this.address()))
    }

    #[inline(never)]
    fn look_up_entity(&self, address: usize) -> Id {
        self.0.directory.find(address).map_or_else(|| self.running_entity(), |(_, entity)| entity)
    }

    /// The instance that `this` is, or else the one that is running.
    pub(crate) fn instance_of(&self, This(this): This) -> Result<InstanceId, Exception> {
        self.instance_at(this.address())
    }

    /// The same for the object at an address. A mod acts only for its own instances.
    pub(crate) fn instance_at(&self, address: usize) -> Result<InstanceId, Exception> {
        match self.0.directory.find(address) {
            Some((id, _)) if Some(id) != self.running() && self.0.roster.borrow().get(id).is_none() => {
                Err(Exception::new("This object's instance has been destroyed"))
            }
            Some((id, _)) if self.may_act_for(id) => Ok(id),
            _ => self.caller(),
        }
    }
}
