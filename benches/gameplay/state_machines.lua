-- Twin of state_machines.as.
local size = 8000
local population = 200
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

local NOISE, SPOTTED, LOST, HIT, TIMEOUT = 0, 1, 2, 3, 4
local IDLE, PATROL, SEARCH, CHASE, ATTACK, STUNNED, DEAD = 3, 4, 5, 7, 8, 9, 10

local Timer = class()
function Timer.new() return setmetatable({remaining = 0}, Timer) end
function Timer:active() return self.remaining > 0 end
function Timer:start(seconds) self.remaining = seconds end
function Timer:stop() self.remaining = 0 end

function Timer:tick(dt)
  if not self:active() then return false end
  self.remaining = self.remaining - dt
  return self.remaining <= 0
end

local State = class()
function State:enter() end
function State:exit() end
function State:update(dt) end
function State:handle(event) return false end

function State:contains(other)
  while other do
    if other == self then return true end
    other = other.parent
  end
  return false
end

function State:go(id)
  self.guard:change(id)
  return true
end

local Alive = class(State)
function Alive:enter() self.guard.health = 100 end

function Alive:handle(event)
  if event ~= HIT then return false end
  local guard = self.guard
  guard.health = guard.health - (10 + random(25))
  return self:go(guard.health <= 0 and DEAD or STUNNED)
end

local Calm = class(State)

function Calm:update(dt)
  local guard = self.guard
  if guard.stamina < 10 then guard.stamina = guard.stamina + dt end
end

function Calm:handle(event)
  if event == NOISE then return self:go(SEARCH)
  elseif event == SPOTTED then return self:go(CHASE) end
  return false
end

local Idle = class(State)
function Idle:enter() self.guard.timer:start(0.5 + random(4) * 0.25) end
function Idle:handle(event) return event == TIMEOUT and self:go(PATROL) end

local Patrol = class(State)
function Patrol:enter() self.guard.timer:start(2) end
function Patrol:update(dt) self.guard.walked = self.guard.walked + 1.5 * dt end
function Patrol:handle(event) return event == TIMEOUT and self:go(IDLE) end

local Search = class(State)
function Search:enter() self.guard.timer:start(1.25) end
function Search:update(dt) self.guard.walked = self.guard.walked + dt end
function Search:handle(event) return event == TIMEOUT and self:go(PATROL) end

local Combat = class(State)
function Combat:enter() self.guard.range = 2 + random(6) end
function Combat:exit() self.guard.cooldown:stop() end
function Combat:update(dt) self.guard.cooldown:tick(dt) end
function Combat:handle(event) return event == LOST and self:go(SEARCH) end

local Chase = class(State)

function Chase:update(dt)
  local guard = self.guard
  local speed = guard.stamina > 0 and 5 or 2.5
  if guard.stamina > 0 then guard.stamina = guard.stamina - 2 * dt end
  guard.range = guard.range - speed * dt
  guard.walked = guard.walked + speed * dt
  if guard.range <= 1 then self:go(ATTACK) end
end

local Attack = class(State)

function Attack:update(dt)
  local guard = self.guard
  if guard.cooldown:active() then return end
  guard.strikes = guard.strikes + 1
  guard.cooldown:start(0.375)
  if random(3) == 0 then
    guard.range = guard.range + 3
    self:go(CHASE)
  end
end

local Stunned = class(State)
function Stunned:enter() self.guard.timer:start(0.25) end
function Stunned:handle(event) return event == TIMEOUT and self:go(CHASE) end

local Dead = class(State)
function Dead:enter() self.guard.timer:start(1.5) end
function Dead:handle(event) return event == TIMEOUT and self:go(IDLE) end

local Guard = class()

function Guard.new()
  local self = setmetatable({
    health = 0, strikes = 0, transitions = 0, stamina = 10, range = 0, walked = 0,
    timer = Timer.new(), cooldown = Timer.new(), states = {},
  }, Guard)
  local alive = self:add(Alive)
  local calm = self:add(Calm, alive)
  self:add(Idle, calm)
  self:add(Patrol, calm)
  self:add(Search, calm)
  local combat = self:add(Combat, alive)
  self:add(Chase, combat)
  self:add(Attack, combat)
  self:add(Stunned, alive)
  self:add(Dead)
  self:change(IDLE)
  return self
end

function Guard:add(kind, parent)
  local state = setmetatable({guard = self, parent = parent}, kind)
  table.insert(self.states, state)
  return state
end

function Guard:change(id)
  local target = self.states[id]
  local common = self.current
  while common and (common == target or not common:contains(target)) do
    common:exit()
    common = common.parent
  end
  self.timer:stop()
  local path = {}
  local s = target
  while s ~= common do
    table.insert(path, 1, s)
    s = s.parent
  end
  self.current = target
  for _, state in ipairs(path) do state:enter() end
  self.transitions = self.transitions + 1
end

function Guard:send(event)
  local s = self.current
  while s and not s:handle(event) do s = s.parent end
end

function Guard:updateFrom(state, dt)
  if state.parent then self:updateFrom(state.parent, dt) end
  state:update(dt)
end

function Guard:update(dt)
  if self.timer:tick(dt) then self:send(TIMEOUT) end
  self:updateFrom(self.current, dt)
end

local guards = {}
for i = 1, population do guards[i] = Guard.new() end
for _ = 1, size do
  for _, guard in ipairs(guards) do
    local roll = random(150)
    if roll <= HIT then guard:send(roll) end
    guard:update(1 / 32)
  end
end
local transitions, strikes, walked = 0, 0, 0
for _, guard in ipairs(guards) do
  transitions = transitions + guard.transitions
  strikes = strikes + guard.strikes
  walked = walked + math.floor(guard.walked)
end
print(string.format("%d %d %d %d", transitions, strikes, walked, seed))
