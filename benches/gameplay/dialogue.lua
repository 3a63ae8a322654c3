-- Twin of dialogue.as.
local size = 9000
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local find, sub, floor = string.find, string.sub, math.floor

local script = {
  "say innkeeper: Welcome back, {hero}! The road from {town} is long, and you look as if you had walked all of it.",
  "add gold 35",
  "say hero: I have {gold} coins and {potions} potions left. What is the news?",
  "skipif gold 120",
  "say innkeeper: Wolves, mostly. The mayor of {town} pays well for their pelts, if you are short of money.",
  "add potions 1",
  "say guard: Move along, {hero}. Nobody passes the north gate after dark.",
  "add gold -20",
  "skipif potions 3",
  "say merchant: Only {potions}? Take another, and tell them in {town} who sold it to you."
}
local heroes, towns = { "Ada", "Brannoch", "Cyra", "Dunstan the Bold" }, { "Eastmere", "Fenwick", "Greyhollow" }

local function split(text, delimiter)
  local pieces, at = {}, 1
  while true do
    local found = find(text, delimiter, at, true)
    if not found then break end
    pieces[#pieces + 1] = sub(text, at, found - 1)
    at = found + #delimiter
  end
  pieces[#pieces + 1] = sub(text, at)
  return pieces
end

local function capitalised(word) return sub(word, 1, 1):upper() .. sub(word, 2) end

local function wrap(text, columns)
  local lines, line = {}, ""
  for _, word in ipairs(split(text, " ")) do
    if #line + #word >= columns then
      lines[#lines + 1] = line
      line = ""
    end
    line = line ~= "" and line .. " " .. word or word
  end
  lines[#lines + 1] = line
  return lines
end

local function typingTime(text)
  local time = 0
  for i = 1, #text do
    local letter = sub(text, i, i)
    time = time + ((letter == "." or letter == "!" or letter == "?") and 8 or letter == "," and 4 or 1)
  end
  return time
end

local Conversation = {}
Conversation.__index = Conversation

function Conversation:expand(text)
  local result, at = "", 1
  while true do
    local open = find(text, "{", at, true)
    if not open then break end
    local close = find(text, "}", open, true)
    local key = sub(text, open + 1, close - 1)
    result = result .. sub(text, at, open - 1) .. (self.names[key] or self.counters[key])
    at = close + 1
  end
  return result .. sub(text, at)
end

function Conversation:say(speaker, text)
  local stamp = string.format("[%02d:%02d] ", floor(self.clock / 60), self.clock % 60)
  self.history[#self.history + 1] = stamp .. capitalised(speaker) .. ": " .. table.concat(wrap(text, 32), "\n")
  self.clock = self.clock + floor(typingTime(text) / 10)
end

function Conversation:play()
  local i = 1
  while i <= #script do
    local space = find(script[i], " ", 1, true)
    local command, rest = sub(script[i], 1, space - 1), sub(script[i], space + 1)
    if command == "say" then
      local colon = find(rest, ": ", 1, true)
      self:say(sub(rest, 1, colon - 1), self:expand(sub(rest, colon + 2)))
    else
      local words = split(rest, " ")
      local value, amount = self.counters[words[1]], tonumber(words[2])
      if command == "add" then
        self.counters[words[1]] = value + amount
      elseif command == "skipif" and value >= amount then
        i = i + 1
      end
    end
    i = i + 1
  end
end

local sum = 0
for _ = 1, size do
  local talk = setmetatable({ names = {}, counters = {}, history = {}, clock = 0 }, Conversation)
  talk.names.hero = heroes[random(#heroes) + 1]
  talk.names.town = towns[random(#towns) + 1]
  talk.counters.gold = random(150)
  talk.counters.potions = random(4)
  talk:play()
  for _, entry in ipairs(talk.history) do sum = (sum * 31 + #entry + entry:byte(9)) % 1000000007 end
  sum = sum + talk.clock
end
print(string.format("%d", sum))
