-- Everything that can catch an error, rebuilt so that it lets the end of a budget through.
local host, shared = ...
local raw, type, pcall, xpcall, error = coroutine, type, pcall, xpcall, error
local coroutine, fail = shared.coroutine, host.fail

-- Gives an error of the host's as a string. It raises again if the instance must stop.
local caught = host.caught

local function outcome(is_ok, ...)
  if is_ok then return is_ok, ... end
  return is_ok, caught((...))
end

local function rethrow(is_ok, ...)
  if is_ok then return ... end
  error(caught((...)), 0)
end

local function check_function(value, position, name)
  if type(value) ~= "function" then fail("bad argument #" .. position .. " to '" .. name .. "' (function expected)") end
end

function shared.pcall(...) return outcome(pcall(...)) end

-- Lua calls the handler of an error from a hook with hooks off, so that must never reach the script's.
function shared.xpcall(body, handler, ...)
  check_function(handler, 2, "xpcall")
  return outcome(xpcall(body, function(problem)
    if host.is_halted() then return problem end
    return handler(caught(problem))
  end, ...))
end

-- Hooks stay off in a coroutine that dies in one. `pcall` turns them on again before it closes any variable.
function coroutine.create(body)
  check_function(body, 1, "create")
  return raw.create(function(...) return rethrow(pcall(body, ...)) end)
end

function coroutine.resume(...) return outcome(raw.resume(...)) end

function coroutine.close(thread) return outcome(raw.close(thread)) end

function coroutine.wrap(body)
  local thread = coroutine.create(body)
  return function(...) return rethrow(raw.resume(thread, ...)) end
end

-- Callbacks run in threads of ours, which keep their stacks after an error. To a script those are the main thread.
local drivers, main = host.drivers, raw.create(function() end)
raw.resume(main)

function coroutine.running()
  if drivers[raw.running()] then return main, true end
  return raw.running()
end

function coroutine.isyieldable(thread)
  thread = thread or coroutine.running()
  return thread ~= main and raw.isyieldable(thread)
end

function coroutine.yield(...)
  if drivers[raw.running()] then fail("attempt to yield from outside a coroutine") end
  return raw.yield(...)
end

-- A finaliser runs with hooks off, and in whichever instance happens to be allocating.
function shared.setmetatable(object, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then fail("`__gc` is not available; use `__close`") end
  return (_G.setmetatable(object, meta))
end
