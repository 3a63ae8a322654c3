-- Moves the handlers that outlive a reload over to the new code.
local host = ...
local getupvalue, upvalueid, upvaluejoin = debug.getupvalue, debug.upvalueid, debug.upvaluejoin

local function source_of(callable) return debug.getinfo(callable, "S").source end

local function is_scripts(value) return type(value) == "function" and source_of(value):sub(1, 1) == "@" end

-- The index of each upvalue by its name, and the names in order.
local function upvalues(callable)
  local indices, names = {}, {}
  for index = 1, debug.getinfo(callable, "u").nups do
    names[index] = getupvalue(callable, index)
    indices[names[index]] = index
  end
  return indices, names
end

-- Pairs what two versions reach by the same names. A variable is `{ a function that captures it, its index there }`.
-- Gives the successors of tables, functions and upvalue ids, and the new variables by source and name, where only one.
local function match(instance, old)
  local successors, variables = {}, {}
  local pair

  local function pair_fields(was, now)
    local keys = {}
    for key, value in next, now do
      if type(key) == "string" and (type(value) == "table" or type(value) == "function") then keys[#keys + 1] = key end
    end
    table.sort(keys)
    for _, key in ipairs(keys) do pair(rawget(was, key), rawget(now, key)) end
    pair(debug.getmetatable(was), debug.getmetatable(now))
  end

  local function pair_upvalues(was, now)
    local old_indices, _, names = upvalues(was), upvalues(now)
    for index, name in ipairs(names) do
      local key, variable = source_of(now) .. ":" .. name, { now, index }
      local known = variables[key]
      variables[key] = (known == nil or known and upvalueid(known[1], known[2]) == upvalueid(now, index)) and variable
      if old_indices[name] then
        successors[upvalueid(was, old_indices[name])] = variable
        pair(select(2, getupvalue(was, old_indices[name])), select(2, getupvalue(now, index)))
      end
    end
  end

  function pair(was, now)
    if rawequal(was, now) or type(was) ~= type(now) or successors[was] then return end
    if type(was) == "table" then
      successors[was] = now
      pair_fields(was, now)
    elseif is_scripts(was) and is_scripts(now) then
      successors[was] = now
      pair_upvalues(was, now)
    end
  end

  pair(old.behaviour, instance.behaviour)
  pair(old.globals, instance.globals)
  pair(old.modules, instance.modules)
  return successors, variables
end

-- Points a closure, and those that it has captured, at the new variables. Adds each to `kept`.
local function relink(closure, successors, kept)
  kept[closure] = true
  for index = 1, debug.getinfo(closure, "u").nups do
    local variable, _, value = successors[upvalueid(closure, index)], getupvalue(closure, index)
    if variable then
      upvaluejoin(closure, index, variable[1], variable[2])
    elseif successors[value] then
      debug.setupvalue(closure, index, successors[value])
    elseif is_scripts(value) and not kept[value] then
      relink(value, successors, kept)
    end
  end
end

-- What `host.inline_handler` found for each handler that is written inline.
local inline = setmetatable({}, { __mode = "k" })

-- The new text of a handler that was written inline, if all the variables that it uses can be had.
local function rebuild(handler, event, instance, old, variables)
  local source = source_of(handler)
  local was, now = old.chunks[source], instance.chunks[source]
  was, now = was and host.inline_handler(was, event), now and host.inline_handler(now, event)
  was = inline[handler] or was and was.binary == string.dump(handler) and was
  inline[handler] = was
  if not (was and now) then return end
  local rebuilt = load(now.binary, source, "b")
  local old_indices, _, names = upvalues(handler), upvalues(rebuilt)
  for index, name in ipairs(names) do
    local old_index = old_indices[name]
    local variable = old_index and not was.is_top_level[old_index] and { handler, old_index }
    if now.is_top_level[index] then variable = variables[source .. ":" .. name] end
    if not variable then return end
    upvaluejoin(rebuilt, index, variable[1], variable[2])
  end
  inline[rebuilt] = now
  return rebuilt
end

-- The versions of files whose old code has been reported.
local reported = setmetatable({}, { __mode = "k" })

local function report(source, instance, old)
  local chunk = instance.chunks[source]
  if not chunk or chunk == old.chunks[source] or reported[chunk] then return end
  reported[chunk] = true
  host.warn(source:sub(2) .. ": a handler or a wait from before the reload goes on with its old code")
end

-- `handlers` and `events` are by id, and `ids` are the ones that the instance has from before.
function host.renew_handlers(instance, old, ids, handlers, events)
  local successors, variables = match(instance, old)
  local stale = {}
  for _, id in ipairs(ids) do
    local handler, kept = handlers[id], {}
    if type(handler) == "thread" then
      for level = 0, math.maxinteger do
        local frame = debug.getinfo(handler, level, "S")
        if not frame then break end
        stale[frame.source] = true
      end
    elseif successors[handler] then
      handlers[id] = successors[handler]
    elseif is_scripts(handler) then
      relink(handler, successors, kept)
      local rebuilt = rebuild(handler, events[id], instance, old, variables)
      if rebuilt then handlers[id], kept[handler] = rebuilt, nil end
      for closure in next, kept do stale[source_of(closure)] = true end
    end
  end
  local sources = {}
  for source in next, stale do sources[#sources + 1] = source end
  table.sort(sources)
  for _, source in ipairs(sources) do report(source, instance, old) end
end
