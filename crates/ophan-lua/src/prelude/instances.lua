-- Creates instances and runs their code. What this returns is called from Rust.
--
-- An instance is `{ file, globals, behaviour, modules, chunks, last_older_id, seed }`, with its callbacks under their numbers.
local host, shared = ...
local type, resume, yield, getinfo = type, coroutine.resume, coroutine.yield, debug.getinfo
local fail, drivers = host.fail, host.drivers

local LOADING = {}

function shared.require(name)
  if type(name) ~= "string" then fail("bad argument #1 to 'require' (string expected, got " .. type(name) .. ")") end
  local instance = host.running
  local chunk, path = host.find_module(name, getinfo(2, "S").source)
  local modules = instance.modules or {}
  instance.modules = modules
  if modules[path] == LOADING then fail("'" .. path .. "' requires itself, or a module that requires it") end
  if modules[path] == nil then
    modules[path] = LOADING
    local _ <close> = setmetatable({}, {
      __close = function()
        if modules[path] == LOADING then modules[path] = nil end
      end,
    })
    instance.chunks["@" .. path] = chunk
    local module = chunk(name, path, instance.globals)
    modules[path] = module == nil or module
  end
  return modules[path]
end

-- Functions for events, and threads that wait, by their ids; and the event of each function.
local handlers, events, last_id = {}, {}, 0

local function keep(id, handler, event) handlers[id], events[id], last_id = handler, event, id end

local function listening(name, act)
  shared.Events[name] = function(event, handler)
    if type(event) ~= "string" or type(handler) ~= "function" then
      fail("`Events." .. name .. "` takes the name of an event and a function")
    end
    act(event, handler)
  end
end

listening("on", function(event, handler) keep(host.subscribe(event, false), handler, event) end)
listening("once", function(event, handler) keep(host.subscribe(event, true), handler, event) end)
listening("off", function(event, handler)
  local ids = {}
  for _, id in ipairs(host.own_handlers()) do
    if handlers[id] == handler then ids[#ids + 1] = id end
  end
  host.unsubscribe(event, ids)
end)

-- What a driver is running.
local CALLBACK <const>, NEW_COROUTINE <const>, RESUMED <const> = 1, 2, 3
local WAITING = {}
local idle_driver

local function serve(task, ...) return serve(yield(nil, task(...))) end

local function finish(driver, outer, is_ok, status, result)
  host.running = outer
  if not is_ok then return driver, status end
  if status == WAITING then return nil, result, true end
  idle_driver = driver
  return nil, result
end

-- Gives nil, the task's result and whether it waits; or the thread in which it failed, and the error.
local function run(instance, role, task, ...)
  local driver, outer = idle_driver or coroutine.create(serve), host.running
  idle_driver, host.running, drivers[driver] = nil, instance, role
  return finish(driver, outer, resume(driver, task, ...))
end

local function wait(ask, amount)
  local thread = coroutine.running()
  if not drivers[thread] or drivers[thread] == CALLBACK and not host.may_wait() then
    fail("Cannot wait here; wait in `Start`, in an event's callback, or in a function given to `start_coroutine`")
  end
  local id, number = ask(amount, drivers[thread] ~= RESUMED)
  keep(id, thread)
  drivers[thread] = RESUMED
  yield(WAITING, number)
end

function shared.rustic.wait_seconds(seconds)
  wait(host.wait_seconds, tonumber(seconds) or fail("`rustic.wait_seconds` takes a number"))
end

function shared.rustic.wait_frames(frames)
  wait(host.wait_frames, math.tointeger(frames or 1) or fail("`rustic.wait_frames` takes a whole number"))
end

function shared.rustic.start_coroutine(body, ...)
  if type(body) ~= "function" then fail("`rustic.start_coroutine` takes a function") end
  local failed, result, is_waiting = run(host.running, NEW_COROUTINE, body, ...)
  if failed then error(host.caught(result), 0) end
  return is_waiting and result or 0
end

host.prepare_views(shared)

-- `function Door:Update(dt)` gets its table as well.
local function bound(callback, behaviour)
  if debug.getlocal(callback, 1) ~= "self" then return callback end
  return function(...) return callback(behaviour, ...) end
end

local function find_callback(behaviour, names)
  for _, name in ipairs(names) do
    local callback = behaviour[name]
    if type(callback) == "function" then return bound(callback, behaviour) end
    if callback then fail("`" .. name .. "` must be a function, not a " .. type(callback)) end
  end
end

local function initialise(instance, chunk)
  instance.chunks = { ["@" .. instance.file] = chunk }
  local behaviour = chunk(instance.file, instance.file, instance.globals)
  if type(behaviour) ~= "table" then fail("a behaviour must return a table of callbacks, not " .. type(behaviour)) end
  instance.behaviour = behaviour
  local defined, names = {}, {}
  for index, spellings in ipairs(host.callback_names) do
    instance[index] = find_callback(behaviour, spellings)
    defined[index] = instance[index] ~= nil
  end
  for name, value in next, behaviour do
    if type(name) == "string" and type(value) == "function" then names[#names + 1] = name end
  end
  return { defined, names }
end

local entry = {}

function entry.new(file) return { file = file, globals = host.new_globals(), last_older_id = last_id } end

function entry.initialise(instance, chunk) return run(instance, CALLBACK, initialise, instance, chunk) end

function entry.call(instance, index, ...) return run(instance, CALLBACK, instance[index], ...) end

function entry.handle(instance, id, ...)
  local handler, outer = handlers[id], host.running
  if type(handler) ~= "thread" then return run(instance, CALLBACK, handler, ...) end
  host.running = instance
  return finish(handler, outer, resume(handler))
end

function entry.forget(ids)
  for _, id in ipairs(ids) do handlers[id], events[id] = nil, nil end
end

function entry.describe(instance, problem) return run(instance, CALLBACK, shared.tostring, problem) end

-- What the old state holds wins over the new script's first values. Handlers from before see the same table.
local function keep_state(holder, old)
  local state, kept = rawget(holder, "state"), rawget(old, "state")
  if type(state) == "table" and type(kept) == "table" then
    for key, value in next, kept do rawset(state, key, value) end
    rawset(old, "state", state)
  elseif kept ~= nil then
    rawset(holder, "state", kept)
  end
end

function entry.inherit(instance, old)
  keep_state(instance.globals, old.globals)
  if type(rawget(instance.behaviour, "state")) == "table" then keep_state(instance.behaviour, old.behaviour) end
  instance.seed = old.seed
  local ids = {}
  for _, id in ipairs(host.own_handlers()) do
    if id <= instance.last_older_id then ids[#ids + 1] = id end
  end
  if #ids > 0 then host.renew_handlers(instance, old, ids, handlers, events) end
end

-- The script's frames, innermost first, as `{ name, source, line }`.
function entry.frames(thread, most)
  local frames = {}
  for level = 0, 4 * most do
    local frame = getinfo(thread, level, "Sln")
    if not frame or #frames == most then break end
    if frame.currentline > 0 then
      frames[#frames + 1] = { frame.what == "main" and "the top level" or frame.name or false, frame.source, frame.currentline }
    end
  end
  return frames
end

return entry
