//! The two hooks through which a Lua state draws on its budget: one on instructions, and one on allocation.
//!
//! `mlua`'s own cannot stop a script that catches their errors, nor charge fuel for memory.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua::{Lua, LuaOptions, StdLib, ffi};
use ophan_game::bridge::Budget;

const INSTRUCTIONS_PER_TICK: c_int = 512;
const FUEL_PER_TICK: usize = 64;

/// A Lua state whose coroutines are all held to a budget. Its main thread is not, and must run no script's code.
pub struct GuardedLua {
    pub lua: Lua,
    main_thread: *mut ffi::lua_State,
    hooks: Rc<Hooks>,
}

struct Hooks {
    budget: Rc<Budget>,
    allocator: ffi::lua_Alloc,
    allocator_data: *mut c_void,
}

impl GuardedLua {
    pub fn new(budget: Rc<Budget>) -> mlua::Result<Self> {
        let libraries =
            StdLib::COROUTINE | StdLib::DEBUG | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        // SAFETY: only the prelude sees `debug` or loads a binary chunk. Scripts get a global table of their own.
        let lua = unsafe { Lua::unsafe_new_with(libraries, LuaOptions::new()) };
        // Lua refuses the limit's errors gracefully only if `mlua` knows that an allocation can fail.
        lua.set_memory_limit(usize::MAX)?;
        _ = budget.allocate(lua.used_memory());
        let (main_thread, mut allocator_data) = (lua.current_thread().state(), std::ptr::null_mut());
        // SAFETY: the state is alive, and `drop` takes the hooks out before they are freed.
        unsafe {
            let allocator = ffi::lua_getallocf(main_thread, &mut allocator_data);
            let hooks = Rc::new(Hooks { budget, allocator, allocator_data });
            ffi::lua_setallocf(main_thread, allocate, Rc::as_ptr(&hooks).cast_mut().cast());
            // A new thread inherits the hook of the one that makes it.
            ffi::lua_sethook(main_thread, Some(tick), ffi::LUA_MASKCOUNT, INSTRUCTIONS_PER_TICK);
            Ok(Self { lua, main_thread, hooks })
        }
    }
}

impl Drop for GuardedLua {
    fn drop(&mut self) {
        // SAFETY: `self.lua` keeps the state alive, and every block came from this allocator.
        unsafe { ffi::lua_setallocf(self.main_thread, self.hooks.allocator, self.hooks.allocator_data) };
    }
}

unsafe extern "C" fn allocate(hooks: *mut c_void, block: *mut c_void, old_size: usize, size: usize) -> *mut c_void {
    // SAFETY: `GuardedLua::new` gave Lua this pointer.
    let hooks = unsafe { &*hooks.cast::<Hooks>() };
    // For a new block, `old_size` is a type's tag.
    let held = if block.is_null() { 0 } else { old_size };
    if size <= held {
        hooks.budget.free(held - size);
    } else if !hooks.budget.allocate(size - held) {
        return std::ptr::null_mut();
    }
    // SAFETY: these are the arguments that Lua would have given it.
    unsafe { (hooks.allocator)(hooks.allocator_data, block, old_size, size) }
}

unsafe extern "C-unwind" fn tick(thread: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    let mut hooks = std::ptr::null_mut();
    // SAFETY: a hook has room for `LUA_MINSTACK` values, and may raise. No Lua code runs once the `GuardedLua` is
    // dropped, so the allocator's data is still the `Hooks`. `lua_error` jumps over nothing that needs dropping.
    unsafe {
        let is_main = ffi::lua_pushthread(thread) == 1;
        ffi::lua_pop(thread, 1);
        ffi::lua_getallocf(thread, &mut hooks);
        if !is_main && (*hooks.cast::<Hooks>()).budget.tick(FUEL_PER_TICK).is_err() {
            // Whatever catches this, or closes a variable, gets no further than its first instruction.
            ffi::lua_sethook(thread, Some(tick), ffi::LUA_MASKCOUNT, 1);
            ffi::lua_pushnil(thread);
            ffi::lua_error(thread);
        }
    }
}
