-- The string functions that can work for long, rebuilt so that they are charged for.
local host, shared = ...
local raw, type, select, tostring = string, type, select, tostring
local concat, tointeger, search, fail = table.concat, math.tointeger, host.search, host.fail
local string = shared.string

string.dump = nil

local function text(value, position, name)
  if type(value) == "string" then return value end
  if type(value) == "number" then return tostring(value) end
  fail(raw.format("bad argument #%d to '%s' (string expected, got %s)", position, name, type(value)))
end

local function integer(value, default, position, name)
  if value == nil then return default end
  return tointeger(value) or fail(raw.format("bad argument #%d to '%s' (integer expected)", position, name))
end

-- A match's captures, or the whole of it if the pattern has none.
local function captures(subject, first, last, ...)
  if first and select("#", ...) == 0 then return raw.sub(subject, first, last) end
  if first then return ... end
  return nil
end

function string.find(subject, pattern, start, is_plain)
  subject, pattern = text(subject, 1, "find"), text(pattern, 2, "find")
  local find = (is_plain or not raw.find(pattern, "[%^$*+?.(%[%%-]")) and host.search_text or search
  return find(subject, pattern, integer(start, 1, 3, "find"))
end

function string.match(subject, pattern, start)
  subject = text(subject, 1, "match")
  return captures(subject, search(subject, text(pattern, 2, "match"), integer(start, 1, 3, "match")))
end

function string.gmatch(subject, pattern, start)
  subject, pattern, start = text(subject, 1, "gmatch"), text(pattern, 2, "gmatch"), integer(start, 1, 3, "gmatch")
  if raw.sub(pattern, 1, 1) == "^" then pattern = "%" .. pattern end
  local previous_end
  local function advance(first, last, ...)
    if not first then return end
    start, previous_end = last + 1, last
    return captures(subject, first, last, ...)
  end
  return function() return advance(search(subject, pattern, start, previous_end)) end
end

-- Turns a replacement with `%1` in it into a function of the whole match and the captures.
local function template(replacement)
  local parts, start = {}, 1
  while true do
    local at = raw.find(replacement, "%", start, true)
    parts[#parts + 1] = raw.sub(replacement, start, at and at - 1)
    if not at then break end
    local escaped = raw.sub(replacement, at + 1, at + 1)
    parts[#parts + 1] = escaped == "%" and escaped or tointeger(escaped) or false
    start = at + 2
  end
  return function(...)
    local pieces = {}
    for index = 1, #parts do
      local part = parts[index] or fail("invalid use of '%' in replacement string")
      if type(part) == "number" then
        if part >= select("#", ...) then fail("invalid capture index %" .. part .. " in replacement string") end
        part = select(part + 1, ...)
      end
      pieces[index] = part
    end
    return concat(pieces)
  end
end

local function replacer(replacement)
  if type(replacement) == "function" then return function(_, ...) return replacement(...) end end
  if type(replacement) == "table" then return function(_, key) return replacement[key] end end
  replacement = text(replacement, 3, "gsub")
  return raw.find(replacement, "%", 1, true) and template(replacement) or function() return replacement end
end

function string.gsub(subject, pattern, replacement, most)
  subject, pattern = text(subject, 1, "gsub"), text(pattern, 2, "gsub")
  most = integer(most, #subject + 1, 4, "gsub")
  if raw.sub(pattern, 1, 1) == "^" and most > 1 then most = 1 end
  local replace, pieces, count, previous_end = replacer(replacement), {}, 0, nil
  local function add(first, last, ...)
    if not first then return false end
    local whole = raw.sub(subject, first, last)
    local new = replace(whole, captures(subject, first, last, ...)) or whole
    if type(new) ~= "string" and type(new) ~= "number" then
      fail("invalid replacement value (a " .. type(new) .. ") in 'gsub'")
    end
    pieces[2 * count + 1], pieces[2 * count + 2] = raw.sub(subject, (previous_end or 0) + 1, first - 1), new
    count, previous_end = count + 1, last
    return true
  end
  while count < most and add(search(subject, pattern, (previous_end or 0) + 1, previous_end)) do end
  pieces[#pieces + 1] = raw.sub(subject, (previous_end or 0) + 1)
  return concat(pieces), count
end

-- Any other result is paid for as memory.
function string.rep(piece, count, separator)
  if piece == "" and (separator or "") == "" then return "" end
  return (raw.rep(piece, count, separator))
end
