-- Gives each instance a global table of its own, and its own view of each library in it.
local host, shared = ...
local type, rawget, rawset, raw_next, setmetatable, fail = type, rawget, rawset, next, setmetatable, host.fail

local view

-- A view starts empty and reads through to the original, so a script's changes to it stay its own.
local view_metatables = setmetatable({}, {
  __index = function(known, original)
    local meta = { __index = original, __metatable = false }
    local function fetch(own, key)
      local value = original[key]
      if type(value) == "table" then value = view(value) end
      if value ~= nil then rawset(own, key, value) end
      return value
    end
    for _, value in raw_next, original do
      if type(value) == "table" then meta.__index = fetch end
    end
    function meta.__pairs(own)
      local all = {}
      for key in raw_next, original do all[key] = own[key] end
      for key, value in raw_next, own do all[key] = value end
      return shared.pairs(all)
    end
    known[original] = meta
    return meta
  end,
})

function view(original) return setmetatable({}, view_metatables[original]) end

function host.new_globals()
  local globals = view(shared)
  globals._G, globals.state, globals.ophan = globals, {}, globals.rustic
  return globals
end

-- Made now, so that no script pays for them.
local function prepare(original)
  view(original)
  for _, value in raw_next, original do
    if type(value) == "table" then prepare(value) end
  end
end
host.prepare_views = prepare

-- Strings share one metatable. Their methods are the library's, and then those that the running instance has added.
local methods = setmetatable({}, {
  __index = function(_, name)
    local own = host.running and rawget(host.running.globals, "string")
    return type(own) == "table" and rawget(own, name) or nil
  end,
})
for name, method in raw_next, shared.string do methods[name] = method end
local strings = getmetatable("")
strings.__index, strings.__metatable = methods, false

local function joined(...)
  local texts = { ... }
  for index = 1, select("#", ...) do texts[index] = shared.tostring(texts[index]) end
  return table.concat(texts, " ")
end

function shared.print(...) host.print(joined(...)) end

function shared.warn(...) host.warn(joined(...)) end

function shared.load(source, name, _, ...)
  if type(source) == "function" then
    local pieces = {}
    for piece in source do
      if piece == "" then break end
      pieces[#pieces + 1] = piece
    end
    source = table.concat(pieces)
  end
  if type(source) ~= "string" then fail("bad argument #1 to 'load' (string expected, got " .. type(source) .. ")") end
  host.charge(#source)
  if select("#", ...) > 0 then return load(source, name, "t", (...)) end
  return load(source, name, "t", host.running.globals)
end

-- The collector is shared, so a script may run it but not tune it.
function shared.collectgarbage(option)
  if option == "count" then return collectgarbage("count") end
  if option == "isrunning" then return true end
  if option == nil or option == "collect" or option == "step" then
    host.charge(collectgarbage("count") * 64)
    collectgarbage()
  end
  return option == "step" or 0
end

-- The game's generator, or SplitMix64 for an instance that has chosen a seed of its own.
local function random_bits()
  local instance = host.running
  if not instance.seed then return host.random_bits() end
  instance.seed = instance.seed + 0x9E3779B97F4A7C15
  local bits = (instance.seed ~ instance.seed >> 30) * 0xBF58476D1CE4E5B9
  bits = (bits ~ bits >> 27) * 0x94D049BB133111EB
  return bits ~ bits >> 31
end

function shared.math.randomseed(seed)
  if seed ~= nil and not tonumber(seed) then fail("bad argument #1 to 'randomseed' (number expected)") end
  host.running.seed = seed and (math.tointeger(seed) or string.unpack("<i8", string.pack("<d", seed)))
end

function shared.math.random(low, high)
  if low == nil then return (random_bits() >> 11) * 0x1p-53 end
  if high == nil and low == 0 then return random_bits() end
  if high == nil then low, high = 1, low end
  low, high = math.tointeger(low), math.tointeger(high)
  if not (low and high) then fail("bad argument to 'random' (number has no integer representation)") end
  if low > high then fail("bad argument to 'random' (interval is empty)") end
  -- Draws as many bits as the span has, until they fall within it.
  local span = high - low
  local mask = span
  for shift = 0, 5 do mask = mask | mask >> (1 << shift) end
  while true do
    local offset = random_bits() & mask
    if not math.ult(span, offset) then return low + offset end
  end
end
