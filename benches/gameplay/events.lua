-- Twin of events.as.
local size = 9000
local population = 200
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local function newEvent(name, target) return { name = name, target = target } end

local function newDamage(target, amount, isPoison)
  return { name = "damage", target = target, amount = amount, isPoison = isPoison }
end

local bus = { listeners = {}, queue = {} }

function bus:subscribe(name, listener)
  self.listeners[name] = self.listeners[name] or {}
  table.insert(self.listeners[name], listener)
end

function bus:post(event) self.queue[#self.queue + 1] = event end

function bus:flush()
  local queue, i = self.queue, 1
  while i <= #queue do
    local event = queue[i]
    if event.target then event.target:handle(event) end
    local list = self.listeners[event.name]
    if list then
      for j = 1, #list do list[j](event) end
    end
    i = i + 1
  end
  self.queue = {}
end

local monsters = {}
local IDLE, ALERT, ATTACKING, STUNNED, DEAD = 0, 1, 2, 3, 4

local Monster = {}
Monster.__index = Monster

function Monster:enter(next, seconds)
  self.state, self.timer = next, seconds
end

function Monster:update(dt)
  self.timer = self.timer - dt
  local state = self.state
  if state == IDLE then
    if random(12) == 0 then bus:post(newEvent("noise", monsters[random(population) + 1])) end
  elseif state == ALERT then
    if self.timer <= 0 then self:enter(ATTACKING, 2.0) end
  elseif state == ATTACKING then
    if self.timer <= 0 then
      self:enter(IDLE, 0.0)
    elseif random(3) == 0 then
      local victim = monsters[random(population) + 1]
      local amount = 4 + random(20)
      bus:post(newDamage(victim, amount, amount % 5 == 0))
    end
  elseif state == STUNNED then
    if self.timer <= 0 then self:enter(ALERT, 0.25) end
  else
    if self.timer > 0 then return end
    self.health = 100
    self:enter(IDLE, 0.0)
    bus:post(newEvent("spawned", false))
  end
  local effects = self.effects
  for i = #effects, 1, -1 do
    local effect = effects[i]
    bus:post(newDamage(self, effect.damage, false))
    effect.ticksLeft = effect.ticksLeft - 1
    if effect.ticksLeft == 0 then table.remove(effects, i) end
  end
end

function Monster:handle(event)
  if self.state == DEAD then return end
  if event.name == "noise" then
    if self.state == IDLE then self:enter(ALERT, 0.5) end
    return
  end
  if not event.amount then return end
  self.health = self.health - event.amount
  if self.health <= 0 then
    self.effects = {}
    self:enter(DEAD, 1.0)
    bus:post(newEvent("died", false))
  elseif event.isPoison then
    self.effects[#self.effects + 1] = { damage = 2, ticksLeft = 4 }
  elseif event.amount > 20 then
    self:enter(STUNNED, 0.5)
  end
end

for i = 1, population do
  monsters[i] = setmetatable({ state = IDLE, timer = 0.0, health = 100, effects = {} }, Monster)
end
local statistics = { damage = 0, deaths = 0, alive = population }
local function onPopulation(event) statistics.alive = statistics.alive + (event.name == "spawned" and 1 or -1) end
bus:subscribe("damage", function(event) statistics.damage = statistics.damage + event.amount end)
bus:subscribe("died", function() statistics.deaths = statistics.deaths + 1 end)
bus:subscribe("died", onPopulation)
bus:subscribe("spawned", onPopulation)
for _ = 1, size do
  for _, monster in ipairs(monsters) do monster:update(0.125) end
  bus:flush()
end
print(string.format("%d %d %d", statistics.damage, statistics.deaths, statistics.alive))
