//! Makes compiled code executable, on the thread that will run it.

use std::cell::Cell;
use std::ptr;

use ophan_runtime::Entry;
use rustc_hash::FxHashMap;

use crate::glue::{Failures, Glue, Stub};
use crate::memory::CodeMemory;
use crate::{Compiled, Unsupported, unsupported};

/// Machine code that is freed together, when this is dropped.
#[derive(Default)]
pub struct Region {
    memory: CodeMemory,
    failures: Failures,
}

/// Valid for as long as its [`Region`], the [`Installer`] and the runtime.
pub struct Installed {
    pub address: *const u8,
    /// For a whole function, this calls whatever its `native` is. For a start in a loop, it is the code itself.
    pub entry: Entry,
}

/// Holds the code that all of one runtime's functions share.
#[derive(Default)]
pub struct Installer {
    memory: CodeMemory,
    glue: FxHashMap<Glue, *const u8>,
    /// Boxed, because code points to it.
    stubs: Box<[Cell<u64>; Stub::ALL.len()]>,
}

impl Installer {
    pub(crate) fn stub_table(&self) -> u64 {
        ptr::from_ref(&*self.stubs) as u64
    }

    /// Fails on a system that refuses executable memory. What was installed before goes on working.
    pub fn install(&mut self, batch: Vec<Compiled>, region: &mut Region) -> Result<Vec<Installed>, Unsupported> {
        for (glue, code) in batch.iter().flat_map(|compiled| &compiled.glue) {
            if !self.glue.contains_key(glue) {
                let address = self.memory.add(&[code]).map_err(unsupported)?[0];
                self.glue.insert(glue.clone(), address);
                if let &Glue::Stub(stub) = glue {
                    self.stubs[stub as usize].set(address as u64);
                }
            }
        }
        let pieces: Vec<_> = batch.iter().map(|compiled| &*compiled.code).collect();
        let addresses = region.memory.add(&pieces).map_err(unsupported)?;
        let install = |(compiled, address): (Compiled, *const u8)| {
            region.failures.extend(compiled.failures);
            let adapter = compiled.glue.iter().find(|(glue, _)| matches!(glue, Glue::Adapter { .. }));
            let entry = adapter.map_or(address, |(glue, _)| self.glue[glue]);
            // SAFETY: an adapter has that signature, and so has the code that needs none.
            Installed { address, entry: unsafe { std::mem::transmute::<*const u8, Entry>(entry) } }
        };
        Ok(batch.into_iter().zip(addresses).map(install).collect())
    }
}
