-- Twin of combat.as.
local size = 400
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

local floor = math.floor
local POWER, ARMOUR, SPEED = 1, 2, 3
local WARRIOR, ROGUE, MAGE, CLERIC = 1, 2, 3, 4

local combatLog = {lines = {}, round = 0, written = 0}

function combatLog:add(message)
  local line = string.format("[%03d] ", self.round) .. message
  self.written = self.written + #line
  table.insert(self.lines, line)
  if #self.lines > 40 then table.remove(self.lines, 1) end
end

local Buff = class()
function Buff:modify(stat, value) return value end
function Buff:absorb(damage) return damage end
function Buff:onTurn(owner) end

local StatBuff = class(Buff)

function StatBuff.new(name, turns, stat, percent)
  return setmetatable({name = name, turns = turns, affected = stat, percent = percent}, StatBuff)
end

function StatBuff:modify(stat, value)
  return stat == self.affected and floor(value * self.percent / 100) or value
end

local DamageOverTime = class(Buff)

function DamageOverTime.new(name, turns, damage)
  return setmetatable({name = name, turns = turns, damage = damage}, DamageOverTime)
end

function DamageOverTime:onTurn(owner) owner:hurt(self.damage, self.name) end

local Shield = class(Buff)
function Shield.new(points) return setmetatable({name = "Shield", turns = 4, points = points}, Shield) end

function Shield:absorb(damage)
  local blocked = math.min(damage, self.points)
  self.points = self.points - blocked
  if self.points == 0 then self.turns = 0 end
  return damage - blocked
end

local roleNames = {"Warrior", "Rogue", "Mage", "Cleric"}

local function weakest(units)
  local best = units[1]
  for _, unit in ipairs(units) do
    if unit.health < best.health then best = unit end
  end
  return best
end

local Unit = class()

function Unit.new(id)
  local self = setmetatable({id = id, team = floor(id / 4), role = id % 4 + 1, initiative = 0, stats = {}, buffs = {}}, Unit)
  self.name = (self.team == 0 and "Red " or "Blue ") .. roleNames[self.role]
  self.maxHealth = 120 + random(60)
  self.health = self.maxHealth
  self.stats[POWER] = 18 + random(10)
  self.stats[ARMOUR] = 10 + random(30)
  self.stats[SPEED] = 8 + random(8)
  return self
end

function Unit:setHealth(value) self.health = math.max(0, math.min(value, self.maxHealth)) end
function Unit:alive() return self.health > 0 end

function Unit:stat(which)
  local value = self.stats[which]
  for _, buff in ipairs(self.buffs) do value = buff:modify(which, value) end
  return value
end

function Unit:apply(buff)
  for i, existing in ipairs(self.buffs) do
    if existing.name == buff.name then
      self.buffs[i] = buff
      return
    end
  end
  table.insert(self.buffs, buff)
  combatLog:add(self.name .. " gains " .. buff.name .. ".")
end

function Unit:hurt(damage, source)
  if not self:alive() then return end
  for _, buff in ipairs(self.buffs) do damage = buff:absorb(damage) end
  self:setHealth(self.health - damage)
  combatLog:add(source .. " hits " .. self.name .. " for " .. damage .. " (" .. self.health .. "/" .. self.maxHealth .. ").")
  if not self:alive() then combatLog:add(self.name .. " is defeated!") end
end

function Unit:startTurn()
  for i = #self.buffs, 1, -1 do
    local buff = self.buffs[i]
    buff:onTurn(self)
    buff.turns = buff.turns - 1
    if buff.turns <= 0 then
      combatLog:add(buff.name .. " fades from " .. self.name .. ".")
      table.remove(self.buffs, i)
    end
  end
end

function Unit:strike(target, percent)
  local damage = floor((self:stat(POWER) + random(6)) * percent / (100 + target:stat(ARMOUR)))
  if random(100) < 15 then damage = damage * 2 end
  target:hurt(damage, self.name)
end

function Unit:act(allies, enemies)
  local special = random(3) == 0
  local target = enemies[random(#enemies) + 1]
  if self.role == WARRIOR then
    if special then self:apply(StatBuff.new("Rage", 3, POWER, 150)) end
    self:strike(target, 110)
    if special and target:alive() then target:apply(StatBuff.new("Sunder", 3, ARMOUR, 50)) end
  elseif self.role == ROGUE then
    target = weakest(enemies)
    self:strike(target, 90)
    if special and target:alive() then target:apply(DamageOverTime.new("Poison", 4, 6)) end
  elseif self.role == MAGE then
    if special then
      for _, enemy in ipairs(enemies) do
        self:strike(enemy, 50)
        if enemy:alive() then enemy:apply(StatBuff.new("Chill", 2, SPEED, 60)) end
      end
    else
      self:strike(target, 100)
    end
  elseif self.role == CLERIC then
    local ally = weakest(allies)
    if special then
      ally:apply(Shield.new(25))
    elseif ally.health * 2 < ally.maxHealth and combatLog.round < 30 then
      local amount = self:stat(POWER)
      ally:setHealth(ally.health + amount)
      combatLog:add(self.name .. " heals " .. ally.name .. " for " .. amount .. ".")
    else
      self:strike(target, 70)
    end
  end
end

local function living(units, team)
  local result = {}
  for _, unit in ipairs(units) do
    if unit.team == team and unit:alive() then result[#result + 1] = unit end
  end
  return result
end

local function byInitiative(a, b)
  if a.initiative ~= b.initiative then return a.initiative > b.initiative end
  return a.id < b.id
end

local function battle()
  local units = {}
  for id = 0, 7 do units[id + 1] = Unit.new(id) end
  combatLog.round = 1
  while combatLog.round < 100 do
    for _, unit in ipairs(units) do unit.initiative = unit:stat(SPEED) + random(6) end
    table.sort(units, byInitiative)
    for _, unit in ipairs(units) do
      if unit:alive() then
        local enemies = living(units, 1 - unit.team)
        if #enemies == 0 then return unit.team end
        unit:startTurn()
        if unit:alive() then unit:act(living(units, unit.team), enemies) end
      end
    end
    combatLog.round = combatLog.round + 1
  end
  return 0
end

local blueWins, rounds = 0, 0
for _ = 1, size do
  blueWins = blueWins + battle()
  rounds = rounds + combatLog.round
end
print(string.format("%d %d %d %d", blueWins, rounds, combatLog.written, seed))
