-- Twin of behaviour_trees.as.
local size = 3000
local population = 300
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local abs = math.abs
local SUCCESS, FAILURE, RUNNING = 0, 1, 2

local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

local Guard = class()

function Guard:distanceTo(other) return abs(self.x - other.x) + abs(self.y - other.y) end

function Guard:stepTo(goalX, goalY)
  if self.x ~= goalX then
    self.x = self.x + (self.x < goalX and 1 or -1)
  elseif self.y ~= goalY then
    self.y = self.y + (self.y < goalY and 1 or -1)
  end
  return self.x == goalX and self.y == goalY
end

local guards = {}
local now = 0

local Sequence, Selector, Cooldown, Condition, Action = class(), class(), class(), class(), class()

function Sequence:tick(guard)
  local children = self.children
  for i = 1, #children do
    local status = children[i]:tick(guard)
    if status ~= SUCCESS then return status end
  end
  return SUCCESS
end

function Selector:tick(guard)
  for _, child in ipairs(self.children) do
    local status = child:tick(guard)
    if status ~= FAILURE then return status end
  end
  return FAILURE
end

function Cooldown:tick(guard)
  if now < guard.readyAt[self.timer] then return FAILURE end
  guard.readyAt[self.timer] = now + self.ticks
  return self.child:tick(guard)
end

function Condition:tick(guard) return self.test(guard) and SUCCESS or FAILURE end
function Action:tick(guard) return self.task(guard) end

local function sequence(...) return setmetatable({ children = { ... } }, Sequence) end
local function selector(...) return setmetatable({ children = { ... } }, Selector) end
local function condition(test) return setmetatable({ test = test }, Condition) end
local function action(task) return setmetatable({ task = task }, Action) end
local function cooldown(timer, ticks, child)
  return setmetatable({ timer = timer, ticks = ticks, child = child }, Cooldown)
end

local function rest(guard)
  guard.target = false
  guard.health = guard.health + 9
  return SUCCESS
end

local function shoot(guard)
  if guard.ammo == 0 then
    guard.ammo = 6
    return RUNNING
  end
  guard.ammo = guard.ammo - 1
  guard.target.health = guard.target.health - (5 + random(20))
  guard.score = guard.score + 1
  guard.memory.shots = guard.memory.shots + 1
  if guard.target.health < 30 then guard.target = false end
  return SUCCESS
end

local function chase(guard)
  if guard:distanceTo(guard.target) > 20 then
    guard.target = false
    return FAILURE
  end
  return guard:stepTo(guard.target.x, guard.target.y) and SUCCESS or RUNNING
end

local function look(guard)
  local other = guards[random(#guards) + 1]
  if other == guard or guard:distanceTo(other) > 12 then return FAILURE end
  guard.target = other
  return SUCCESS
end

local function patrol(guard)
  local memory = guard.memory
  if not memory.goalX then
    memory.goalX = random(64)
    memory.goalY = random(64)
  end
  if not guard:stepTo(memory.goalX, memory.goalY) then return RUNNING end
  memory.goalX = nil
  return SUCCESS
end

local function buildTree()
  local recover = sequence(condition(function(guard) return guard.health < 30 end), action(rest))
  local attack = sequence(
    condition(function(guard) return guard:distanceTo(guard.target) <= 4 end),
    cooldown(1, 2, action(shoot)))
  local fight = sequence(condition(function(guard) return guard.target end), selector(attack, action(chase)))
  return selector(recover, fight, cooldown(2, 3, action(look)), action(patrol))
end

for i = 1, population do
  local x = random(64)
  local y = random(64)
  guards[i] = setmetatable({
    x = x, y = y, health = 100, ammo = 6, score = 0, target = false, readyAt = { 0, 0 }, memory = { shots = 0 },
  }, Guard)
end
local tree = buildTree()
local running = 0
while now < size do
  for i = 1, #guards do
    if tree:tick(guards[i]) == RUNNING then running = running + 1 end
  end
  now = now + 1
end
local total = 0
for _, guard in ipairs(guards) do total = total + guard.score + guard.x + guard.memory.shots end
print(string.format("%d %d", running, total))
