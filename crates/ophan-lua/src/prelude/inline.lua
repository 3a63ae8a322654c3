-- Finds the handlers that a file writes inline, as in `Events.on("hit", function() end)`.
--
-- Lua makes a nested function only by running the one around it, so these are cut out of the file's bytecode. Loading
-- wrong bytecode is not safe. So no instruction is ever changed: what is loaded is one whole prototype, byte for byte as
-- `string.dump` writes it, and from a dump that this file does not understand to its last byte, nothing is taken.
local host = ...

local SIGNATURE <const>, HEADER_BYTES <const> = "\27Lua\x54\0", 31
local LOADK <const>, GETTABUP <const>, GETFIELD <const>, CLOSURE <const> = 3, 11, 14, 79
local INTEGER <const>, FLOAT <const>, SHORT_STRING <const>, LONG_STRING <const> = 3, 19, 4, 20

-- A chunk's tree of `{ code, constants, upvalues, children, first, last }`. The last two span all but its source.
local function parse(bytes)
  local at = HEADER_BYTES + 2
  local function take(format)
    local value
    value, at = string.unpack(format, bytes, at)
    return value
  end
  local function size()
    local value = 0
    repeat
      local byte = take("B")
      value = value << 7 | byte & 0x7F
    until byte >= 0x80
    return value
  end
  local function text() return take("c" .. math.max(size() - 1, 0)) end
  local function list(read)
    local items = {}
    for index = 0, size() - 1 do items[index] = read() end
    return items
  end
  local function constant()
    local kind = take("B")
    if kind == SHORT_STRING or kind == LONG_STRING then return text() end
    if kind == INTEGER or kind == FLOAT then take("c8") end
  end
  local function prototype()
    text()
    local node = { first = at }
    size(); size(); take("c3") -- Its lines, parameters and registers.
    node.code = list(function() return take("I4") end)
    node.constants = list(constant)
    node.upvalues = list(function() return { is_local = take("B") == 1, index = take("Bx") } end)
    node.children = list(prototype)
    take("c" .. size()) -- From here on, what debuggers read.
    list(function() size(); size() end)
    list(function() text(); size(); size() end)
    list(text)
    node.last = at - 1
    return node
  end
  local main = prototype()
  return at == #bytes + 1 and main
end

-- The event, if the instructions before `index` begin a call of `Events.on` or `Events.once` with a literal name.
local function event_before(node, index)
  local function operand(back, opcode, shift)
    local instruction = node.code[index - back]
    return instruction and instruction & 0x7F == opcode and node.constants[instruction >> shift]
  end
  local method = operand(3, GETTABUP, 24) == "Events" and operand(2, GETFIELD, 24)
  return (method == "on" or method == "once") and operand(1, LOADK, 15)
end

local function search(chunk)
  local bytes, found = string.dump(chunk), {}
  local main = bytes:sub(1, #SIGNATURE) == SIGNATURE and parse(bytes)
  if not main then return found end
  local header, source = bytes:sub(1, HEADER_BYTES), bytes:sub(HEADER_BYTES + 2, main.first - 1)

  local function visit(parent)
    for index = 0, #parent.code do
      local instruction = parent.code[index]
      if instruction & 0x7F == CLOSURE then
        local node = parent.children[instruction >> 15]
        node.is_top_level = {}
        for slot, upvalue in next, node.upvalues do
          node.is_top_level[slot + 1] = parent == main or not upvalue.is_local and parent.is_top_level[upvalue.index + 1]
        end
        local event = parent ~= main and event_before(parent, index)
        if event then
          local binary = header .. string.char(#node.is_top_level) .. source .. bytes:sub(node.first, node.last)
          found[event] = found[event] == nil and { binary = binary, is_top_level = node.is_top_level }
        end
        visit(node)
      end
    end
  end
  visit(main)
  return found
end

local searched = setmetatable({}, { __mode = "k" })

-- The only such function for an event below the top level: its `binary`, and whether each upvalue `is_top_level`.
function host.inline_handler(chunk, event)
  searched[chunk] = searched[chunk] or search(chunk)
  return searched[chunk][event]
end
