-- Twin of console.as.
local size = 120000
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local WORD, NUMBER, QUOTED = 0, 1, 2
local SPACE, QUOTE, MINUS = 32, 34, 45

local function isDigit(c) return c >= 48 and c <= 57 end

local function tokenize(line)
  local tokens = {}
  local i = 1
  while i <= #line do
    local c = line:byte(i)
    if c == SPACE then
      i = i + 1
    elseif c == QUOTE then
      local finish = line:find('"', i + 1, true)
      if not finish then error("error.quote", 0) end
      tokens[#tokens + 1] = {kind = QUOTED, text = line:sub(i + 1, finish - 1)}
      i = finish + 1
    else
      local start = i
      while i <= #line and line:byte(i) ~= SPACE do i = i + 1 end
      tokens[#tokens + 1] = {kind = (isDigit(c) or c == MINUS) and NUMBER or WORD, text = line:sub(start, i - 1)}
    end
  end
  return tokens
end

local english = {
  give = "{player} received {count} x {item} and now has {total}.",
  teleport = "{player} was teleported to ({x}, {y}).",
  say = "[{time}] {player}: {message}",
  ["error.unknown"] = "Unknown command '{command}'. Type /help for a list.",
  ["error.usage"] = "Wrong arguments for {command}.",
  ["error.quote"] = "A closing quote is missing.",
}
local german = {
  give = "{player} hat {count} x {item} erhalten und besitzt nun {total}.",
  teleport = "{player} wurde nach ({x}, {y}) teleportiert.",
  ["error.unknown"] = "Unbekannter Befehl '{command}'.",
}

local Console = {}
Console.__index = Console

function Console.new()
  local self = setmetatable({language = english, clock = 0, commands = {}, owned = {}}, Console)
  self.commands["/give"] = function(args) return self:give(args) end
  self.commands["/tp"] = function(args) return self:teleport(args) end
  self.commands["/say"] = function(args) return self:say(args) end
  return self
end

function Console:translate(key, values)
  local text = self.language[key] or english[key]
  local result = ""
  local position = 1
  while true do
    local open = text:find("{", position, true)
    if not open then break end
    local close = text:find("}", open, true)
    result = result .. text:sub(position, open - 1) .. values[text:sub(open + 1, close - 1)]
    position = close + 1
  end
  return result .. text:sub(position)
end

function Console:give(args)
  if #args ~= 4 or args[4].kind ~= NUMBER then return self:usage(args) end
  local key = args[2].text .. "." .. args[3].text
  local total = tonumber(args[4].text) + (self.owned[key] or 0)
  self.owned[key] = total
  return self:translate("give", {player = args[2].text, item = args[3].text, count = args[4].text, total = tostring(total)})
end

function Console:teleport(args)
  if #args ~= 4 or args[3].kind ~= NUMBER or args[4].kind ~= NUMBER then return self:usage(args) end
  local x, y = tonumber(args[3].text) * 16, tonumber(args[4].text) * 16
  return self:translate("teleport", {player = args[2].text, x = tostring(x), y = tostring(y)})
end

function Console:say(args)
  if #args < 3 then return self:usage(args) end
  local words = {}
  for i = 3, #args do words[#words + 1] = args[i].text end
  local time = string.format("%02d:%02d", math.floor(self.clock / 60) % 24, self.clock % 60)
  return self:translate("say", {time = time, player = args[2].text, message = table.concat(words, " ")})
end

function Console:usage(args)
  return self:translate("error.usage", {command = args[1].text})
end

function Console:execute(line)
  self.clock = self.clock + 1
  local ok, tokens = pcall(tokenize, line)
  if not ok then return self:translate(tokens, {}) end
  local command = self.commands[tokens[1].text]
  if not command then return self:translate("error.unknown", {command = tokens[1].text}) end
  return command(tokens)
end

local players = {"Alice", "Bob", "xX_Slayer_Xx", "Morgana", "Thorin", "guest1042"}
local things = {"torch", '"iron sword"', "arrow", '"potion of greater healing"', "bread"}
local chatter = {"anyone", "for", "the", "dungeon", "need", "healer", "lol", "selling", "cheap", "tonight"}

local function pick(list) return list[random(#list) + 1] end

local function typeLine()
  local player = pick(players)
  local roll = random(200)
  if roll < 70 then
    local thing = pick(things)
    return "/give " .. player .. " " .. thing .. " " .. (1 + random(64))
  end
  if roll < 115 then
    local x = random(2000) - 1000
    local y = random(2000) - 1000
    return "/tp " .. player .. " " .. x .. "  " .. y
  end
  if roll < 185 then
    local line = "/say " .. player
    for _ = 1, 2 + random(6) do line = line .. " " .. pick(chatter) end
    return line
  end
  if roll < 192 then return "/dance " .. player end
  if roll < 199 then return "/give " .. player .. " torch many" end
  return "/say " .. player .. ' "oops'
end

local console = Console.new()
local hash, characters = 0, 0
for i = 0, size - 1 do
  if i % 100 == 0 then console.language = random(2) == 0 and english or german end
  local reply = console:execute(typeLine())
  characters = characters + #reply
  hash = (hash * 31 + reply:byte(i % #reply + 1)) % 1000000007
end
print(string.format("%d %d %d", characters, hash, seed))
