-- Twin of behaviour_tree.as.
local size = 9000
local population = 120
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local function class(base)
  local c = setmetatable({}, base)
  c.__index = c
  return c
end

local SUCCESS, FAILURE, RUNNING = 0, 1, 2

local Villager = class()

function Villager:getNumber(key) return self.board[key] or 0 end

function Villager:addNumber(key, amount)
  local value = self:getNumber(key) + amount
  self.board[key] = value < 0 and 0 or value
end

local Node = class()
function Node:tick(who) return FAILURE end

local Composite = class(Node)
function Composite:new() return setmetatable({children = {}}, self) end

function Composite:add(child)
  table.insert(self.children, child)
  return self
end

local Sequence = class(Composite)

function Sequence:tick(who)
  for i = 1, #self.children do
    local status = self.children[i]:tick(who)
    if status ~= SUCCESS then return status end
  end
  return SUCCESS
end

local Selector = class(Composite)

function Selector:tick(who)
  for i = 1, #self.children do
    local status = self.children[i]:tick(who)
    if status ~= FAILURE then return status end
  end
  return FAILURE
end

local Inverter = class(Node)
function Inverter:new(child) return setmetatable({child = child}, self) end

function Inverter:tick(who)
  local status = self.child:tick(who)
  if status == RUNNING then return RUNNING end
  return status == SUCCESS and FAILURE or SUCCESS
end

local AtLeast = class(Node)
function AtLeast:new(key, limit) return setmetatable({key = key, limit = limit}, self) end
function AtLeast:tick(who) return who:getNumber(self.key) >= self.limit and SUCCESS or FAILURE end

local MoveTo = class(Node)
function MoveTo:new(key) return setmetatable({key = key}, self) end

function MoveTo:tick(who)
  local place = who.board[self.key]
  if not place then return FAILURE end
  if who.x ~= place.x then who.x = who.x + (who.x < place.x and 1 or -1)
  elseif who.y ~= place.y then who.y = who.y + (who.y < place.y and 1 or -1)
  else
    place.visits = place.visits + 1
    return SUCCESS
  end
  return RUNNING
end

local Action = class(Node)
function Action:new(task) return setmetatable({task = task}, self) end
function Action:tick(who) return self.task(who) and SUCCESS or FAILURE end

local places = {}

local function anyPlace() return places[random(#places) + 1] end

local function hide(who)
  who:addNumber("fear", -40)
  return true
end

local function eat(who)
  if who:getNumber("gold") < 3 then return false end
  who:addNumber("gold", -3)
  who.board.hunger = 0
  return true
end

local function sleep(who)
  who:addNumber("energy", 150)
  return true
end

local function sell(who)
  who:addNumber("gold", who:getNumber("wood"))
  who.board.wood = 0
  who.board.forest = anyPlace()
  return true
end

local function chop(who)
  if random(3) == 0 then who:addNumber("wood", 1) end
  who:addNumber("energy", -2)
  return true
end

local function buildTree()
  local root = Selector:new()
  root:add(Sequence:new():add(AtLeast:new("fear", 50)):add(MoveTo:new("home")):add(Action:new(hide)))
  root:add(Sequence:new():add(AtLeast:new("hunger", 160)):add(AtLeast:new("gold", 3)):add(MoveTo:new("tavern")):add(Action:new(eat)))
  root:add(Sequence:new():add(Inverter:new(AtLeast:new("energy", 10))):add(MoveTo:new("home")):add(Action:new(sleep)))
  root:add(Sequence:new():add(AtLeast:new("wood", 8)):add(MoveTo:new("market")):add(Action:new(sell)))
  root:add(Sequence:new():add(MoveTo:new("forest")):add(Action:new(chop)))
  return root
end

for i = 1, 24 do
  local x = random(20)
  local y = random(20)
  places[i] = {x = x, y = y, visits = 0}
end
local haunts = {"home", "tavern", "market", "forest"}
local villagers = {}
for i = 1, population do
  local who = setmetatable({board = {energy = 100}}, Villager)
  who.x = random(20)
  who.y = random(20)
  for _, haunt in ipairs(haunts) do who.board[haunt] = anyPlace() end
  villagers[i] = who
end
local tree = buildTree()
local running = 0
for _ = 1, size do
  for _, who in ipairs(villagers) do
    who:addNumber("hunger", 1)
    if random(200) == 0 then who:addNumber("fear", 30) end
    if tree:tick(who) == RUNNING then running = running + 1 end
  end
end
local gold, visits = 0, 0
for _, who in ipairs(villagers) do gold = gold + who:getNumber("gold") end
for _, place in ipairs(places) do visits = visits + place.visits end
print(string.format("%d %d %d %d", running, gold, visits, seed))
