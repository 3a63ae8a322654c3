-- Lua seeds its hashes from addresses and the clock. This gives `pairs`, `next` and `tostring` results that do not
-- change from run to run.
local host, shared = ...
local type, rawget, raw_next, raw_tostring, metatable = type, rawget, next, tostring, debug.getmetatable
local sort, move, format, fail, charge = table.sort, table.move, string.format, host.fail, host.charge

local serials, serial_count = setmetatable({}, { __mode = "k" }), 0

-- Stands in for an address.
local function serial(object)
  if not serials[object] then
    serial_count = serial_count + 1
    serials[object] = serial_count
  end
  return serials[object]
end

local function by_serial(a, b) return serials[a] < serials[b] end

local function append_sorted(keys, more, before)
  if not more then return keys end
  if #more > 16 then charge(#more * 16) end
  sort(more, before)
  return keys and move(more, 1, #more, #keys + 1, keys) or more
end

-- Numbers, then strings, each ascending; then the rest in the order in which they were first seen.
local function sorted_keys(map)
  local numbers, strings, others, is_sequence = nil, nil, nil, true
  for key in raw_next, map do
    local kind = type(key)
    if kind == "string" then
      strings = strings or {}
      strings[#strings + 1] = key
    elseif kind == "number" then
      numbers = numbers or {}
      numbers[#numbers + 1] = key
      is_sequence = is_sequence and key == #numbers
    else
      others = others or {}
      others[#others + 1] = key
      serial(key)
    end
  end
  if not is_sequence then numbers = append_sorted(nil, numbers) end
  return append_sorted(append_sorted(numbers, strings), others, by_serial) or {}
end

local function check_table(value, name)
  if type(value) ~= "table" then fail(format("bad argument #1 to '%s' (table expected, got %s)", name, type(value))) end
end

local function traverse(map)
  local keys, index = sorted_keys(map), 0
  return function()
    for at = index + 1, #keys do
      local key = keys[at]
      local value = rawget(map, key)
      if value ~= nil then
        index = at
        return key, value
      end
    end
    return nil
  end, map, nil
end

function shared.pairs(map)
  local meta = metatable(map)
  if meta and rawget(meta, "__pairs") then return rawget(meta, "__pairs")(map) end
  check_table(map, "pairs")
  return traverse(map)
end

-- For each table that `next` was given: its `keys` in order, their `places`, and the `first` place still in use.
local orders = setmetatable({}, { __mode = "k" })

-- Sorts the keys anew, with `front` before the rest. The key that a traversal is `at` stays even if it was cleared.
local function reorder(map, front, at)
  local present = {}
  for key in raw_next, map do present[key] = true end
  if at ~= nil then present[at] = true end
  if front ~= nil then present[front] = nil end
  local keys, places = sorted_keys(present), {}
  if front ~= nil then move(keys, 1, #keys, 2)[1] = front end
  for place = 1, #keys do places[keys[place]] = place end
  orders[map] = { keys = keys, places = places, first = 1 }
  return orders[map]
end

local function first_from(map, keys, start)
  for place = start, #keys do
    if rawget(map, keys[place]) ~= nil then return place end
  end
end

-- `next(map)` alone often tests for emptiness, so it answers from an old order. Only a second step looks for new keys.
function shared.next(map, key)
  check_table(map, "next")
  local order, place = orders[map], nil
  if key == nil then
    if raw_next(map) == nil then return nil end
    place = order and first_from(map, order.keys, order.first)
    if not place then order, place = reorder(map), 1 end
    order.first = place
  else
    if not order then
      order = reorder(map, nil, key)
    elseif order.places[key] == order.first then
      order = reorder(map, key)
    elseif not order.places[key] then
      order = reorder(map, order.keys[1], key)
    end
    place = first_from(map, order.keys, order.places[key] + 1)
    if not place then return nil end
  end
  return order.keys[place], rawget(map, order.keys[place])
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

function shared.tostring(value)
  local meta = HAS_ADDRESS[type(value)] and (metatable(value) or HAS_ADDRESS)
  if not meta or rawget(meta, "__tostring") then return (raw_tostring(value)) end
  return format("%s: 0x%08x", type(value), serial(value))
end
