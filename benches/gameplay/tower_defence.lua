-- Twin of tower_defence.as. Vectors are {x, y, z} tables, with the arithmetic spelled out.
-- A "removed" flag stands for the weak reference, as Lua's weak tables wait for the collector.
local size = 24000
local towerCount = 36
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

local floor, sqrt = math.floor, math.sqrt

local function vec(x, y, z) return {x = x, y = y, z = z} end
local function copy(v) return vec(v.x, v.y, v.z) end
local function assign(v, other) v.x, v.y, v.z = other.x, other.y, other.z end

local function distanceSquared(a, b)
  local x, y, z = a.x - b.x, a.y - b.y, a.z - b.z
  return x * x + y * y + z * z
end

local path = {
  vec(0, 0, 0), vec(40, 0, 0), vec(40, 0, 12), vec(4, 0, 12),
  vec(4, 0, 24), vec(40, 0, 24), vec(40, 0, 36), vec(0, 0, 36),
}

local Enemy = class()

function Enemy.new(health, speed)
  return setmetatable({
    position = copy(path[1]), speed = speed, slowed = 0, travelled = 0,
    health = health, bounty = floor(health / 20), waypoint = 2, removed = false,
  }, Enemy)
end

function Enemy:escaped() return self.waypoint > #path end

function Enemy:update(dt)
  local step = self.speed * dt
  if self.slowed > 0 then
    self.slowed = self.slowed - dt
    step = step * 0.5
  end
  local p, goal = self.position, path[self.waypoint]
  local x, y, z = goal.x - p.x, goal.y - p.y, goal.z - p.z
  local distance = sqrt(x * x + y * y + z * z)
  if distance <= step then
    assign(p, goal)
    self.waypoint = self.waypoint + 1
  else
    p.x, p.y, p.z = p.x + x / distance * step, p.y + y / distance * step, p.z + z / distance * step
  end
  self.travelled = self.travelled + step
end

local enemies, projectiles = {}, {}
local shots, wasted = 0, 0

local Projectile = class()

function Projectile:new(origin, enemy, damage, speed)
  return setmetatable({
    position = copy(origin), aim = copy(enemy.position), target = enemy, damage = damage,
    framesLeft = 1 + floor(sqrt(floor(distanceSquared(enemy.position, origin))) / speed),
  }, self)
end

function Projectile:update()
  local enemy = not self.target.removed and self.target or nil
  local p, aim, n = self.position, self.aim, self.framesLeft
  if enemy then assign(aim, enemy.position) end
  p.x, p.y, p.z = p.x + (aim.x - p.x) / n, p.y + (aim.y - p.y) / n, p.z + (aim.z - p.z) / n
  self.framesLeft = n - 1
  if self.framesLeft > 0 then return true end
  self:impact(enemy)
  return false
end

function Projectile:impact(enemy)
  if enemy then enemy.health = enemy.health - self.damage else wasted = wasted + 1 end
end

local FrostBolt = class(Projectile)
function FrostBolt:new(origin, enemy) return Projectile.new(self, origin, enemy, 3, 0.5) end

function FrostBolt:impact(enemy)
  Projectile.impact(self, enemy)
  if enemy then enemy.slowed = 1 end
end

local Shell = class(Projectile)
function Shell:new(origin, enemy) return Projectile.new(self, origin, enemy, 12, 0.25) end

function Shell:impact()
  for _, enemy in ipairs(enemies) do
    if distanceSquared(enemy.position, self.aim) <= 9 then enemy.health = enemy.health - self.damage end
  end
end

local ARCHER, FROST, CANNON = 0, 1, 2

local Tower = class()

function Tower:findTarget()
  local best
  for _, enemy in ipairs(enemies) do
    if distanceSquared(enemy.position, self.position) <= self.range * self.range then
      if not best or enemy.travelled > best.travelled then best = enemy end
    end
  end
  return best
end

function Tower:update(dt)
  if self.cooldown > 0 then
    self.cooldown = self.cooldown - dt
    return
  end
  local enemy = self:findTarget()
  if not enemy then return end
  if self.kind == ARCHER then
    table.insert(projectiles, Projectile:new(self.position, enemy, 6 + random(5), 0.5))
    self.cooldown = 0.25
  elseif self.kind == FROST then
    table.insert(projectiles, FrostBolt:new(self.position, enemy))
    self.cooldown = 0.5
  elseif self.kind == CANNON then
    table.insert(projectiles, Shell:new(self.position, enemy))
    self.cooldown = 1.25
  end
  shots = shots + 1
end

local gold, leaked = 0, 0

local function updateEnemies(dt)
  for i = #enemies, 1, -1 do
    local enemy = enemies[i]
    enemy:update(dt)
    if enemy.health <= 0 then
      gold = gold + enemy.bounty
      table.remove(enemies, i).removed = true
    elseif enemy:escaped() then
      leaked = leaked + 1
      table.remove(enemies, i).removed = true
    end
  end
end

local towers = {}
for i = 0, towerCount - 1 do
  local position = vec(2 + random(36), 2, 6 + floor(i / 3) % 3 * 12)
  towers[i + 1] = setmetatable({kind = i % 3, position = position, range = 8 + random(4), cooldown = 0}, Tower)
end
local dt = 1 / 32
for frame = 0, size - 1 do
  if frame % 12 == 0 then
    local health = 80 + floor(frame / 600) % 8 * 50 + random(100)
    table.insert(enemies, Enemy.new(health, 4 + random(3) * 2))
  end
  updateEnemies(dt)
  for _, tower in ipairs(towers) do tower:update(dt) end
  for i = #projectiles, 1, -1 do
    if not projectiles[i]:update() then table.remove(projectiles, i) end
  end
end
local spread = 0
for _, projectile in ipairs(projectiles) do spread = spread + sqrt(distanceSquared(projectile.position, path[1])) end
print(string.format("%d %d %d %d %d %d", shots, wasted, gold, leaked, floor(spread), seed))
