-- The table functions that can work for long, rebuilt so that they are charged for.
local host, shared = ...
local raw, type, select, tointeger, fail, charge = table, type, select, math.tointeger, host.fail, host.charge
local table = shared.table

-- Work on fewer elements than this costs no more than the call.
local FREE = 32

local function charge_range(first, last)
  first, last = tointeger(first), tointeger(last)
  if first and last and last + 0.0 - first > FREE then charge((last + 0.0 - first) / 2) end
end

-- Each function asks once, since `__len` need not give the same answer twice.
local function length(list, name)
  if type(list) ~= "table" then fail("bad argument #1 to '" .. name .. "' (table expected, got " .. type(list) .. ")") end
  return tointeger(#list) or fail("object length is not an integer")
end

function table.move(from, first, last, at, to)
  charge_range(first, last)
  return (raw.move(from, first, last, at, to))
end

function table.concat(list, separator, first, last)
  first, last = first or 1, last or length(list, "concat")
  charge_range(first, last)
  return (raw.concat(list, separator, first, last))
end

function table.unpack(list, first, last)
  first, last = first or 1, last or length(list, "unpack")
  charge_range(first, last)
  return raw.unpack(list, first, last)
end

local function position(given, last, name)
  local index = tointeger(given) or fail("bad argument #2 to '" .. name .. "' (integer expected)")
  if index < 1 or index > last then fail("bad argument #2 to '" .. name .. "' (position out of bounds)") end
  return index
end

function table.insert(list, ...)
  local last, count = length(list, "insert"), select("#", ...)
  if count == 1 then
    list[last + 1] = ...
  elseif count == 2 then
    local index, value = position(..., last + 1, "insert"), select(2, ...)
    table.move(list, index, last, index + 1)
    list[index] = value
  else
    fail("wrong number of arguments to 'insert'")
  end
end

function table.remove(list, index)
  local last = length(list, "remove")
  index = (index == nil or index == last) and last or position(index, last + 1, "remove")
  local removed = list[index]
  if index < last then
    table.move(list, index + 1, last, index)
    index = last
  end
  list[index] = nil
  return removed
end

local function ascending(a, b) return a < b end

local function merge_sort(list, spare, first, last, before)
  local middle = (first + last) // 2
  if first < middle then merge_sort(list, spare, first, middle, before) end
  if middle + 1 < last then merge_sort(list, spare, middle + 1, last, before) end
  if not before(list[middle + 1], list[middle]) then return end
  raw.move(list, first, middle, 1, spare)
  local left, left_end, right = 1, middle - first + 1, middle + 1
  for to = first, last do
    if right <= last and before(list[right], spare[left]) then
      list[to], right = list[right], right + 1
    else
      list[to], left = spare[left], left + 1
      if left > left_end then return end
    end
  end
end

-- Lua's own sort takes pivots from the clock, so it would not order equal elements the same way in each run.
function table.sort(list, before)
  if before ~= nil and type(before) ~= "function" then fail("bad argument #2 to 'sort' (function expected)") end
  local last = length(list, "sort")
  if last > 1 then merge_sort(list, {}, 1, last, before or ascending) end
end
