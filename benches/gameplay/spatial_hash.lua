-- Twin of spatial_hash.as. Vectors are {x, y, z} tables, with the arithmetic spelled out.
local size = 200
local population = 600
local worldSize = 160
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local floor, abs = math.floor, math.abs

local function distanceSquared(a, b)
  local x, y, z = a.x - b.x, a.y - b.y, a.z - b.z
  return x * x + y * y + z * z
end

local Entity = {}
Entity.__index = Entity

function Entity:wander()
  self.velocity.x = (random(17) - 8) / 2
  self.velocity.z = (random(17) - 8) / 2
end

function Entity:move(dt)
  local p, v = self.position, self.velocity
  p.x, p.y, p.z = p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt
  if abs(p.x) > worldSize / 2 and p.x * v.x > 0 then v.x = -v.x end
  if abs(p.z) > worldSize / 2 and p.z * v.z > 0 then v.z = -v.z end
end

local SpatialHash = {}
SpatialHash.__index = SpatialHash

function SpatialHash.new(cellSize) return setmetatable({cells = {}, cellSize = cellSize}, SpatialHash) end
function SpatialHash:coord(value) return floor(value / self.cellSize) end
function SpatialHash:keyOf(x, z) return x .. "," .. z end

function SpatialHash:cellCount()
  local count = 0
  for _ in pairs(self.cells) do count = count + 1 end
  return count
end

function SpatialHash:update(entity)
  local key = self:keyOf(self:coord(entity.position.x), self:coord(entity.position.z))
  if key == entity.cell then return end
  self:remove(entity)
  local bucket = self.cells[key]
  if not bucket then
    bucket = {}
    self.cells[key] = bucket
  end
  bucket[#bucket + 1] = entity
  entity.cell = key
end

function SpatialHash:remove(entity)
  local bucket = self.cells[entity.cell]
  if not bucket then return end
  for i = 1, #bucket do
    if bucket[i] == entity then
      table.remove(bucket, i)
      break
    end
  end
  if #bucket == 0 then self.cells[entity.cell] = nil end
end

function SpatialHash:query(centre, radius)
  local found = {}
  local minX, maxX = self:coord(centre.x - radius), self:coord(centre.x + radius)
  local minZ, maxZ = self:coord(centre.z - radius), self:coord(centre.z + radius)
  for x = minX, maxX do
    for z = minZ, maxZ do
      local bucket = self.cells[self:keyOf(x, z)]
      if bucket then
        for i = 1, #bucket do
          if distanceSquared(bucket[i].position, centre) <= radius * radius then found[#found + 1] = bucket[i] end
        end
      end
    end
  end
  return found
end

local hash = SpatialHash.new(8)
local entities = {}
for i = 0, population - 1 do
  local x = random(worldSize) - worldSize / 2
  local z = random(worldSize) - worldSize / 2
  local entity = setmetatable({
    id = i, position = {x = x, y = 0, z = z}, velocity = {x = 0, y = 0, z = 0}, cell = "", infected = 0,
  }, Entity)
  entity:wander()
  if i % 20 == 0 then entity.infected = 60 end
  entities[#entities + 1] = entity
  hash:update(entity)
end
local seen, tags = 0, 0
for _ = 1, size do
  for _, entity in ipairs(entities) do
    if random(40) == 0 then entity:wander() end
    entity:move(0.125)
    hash:update(entity)
  end
  for _, entity in ipairs(entities) do
    local near = hash:query(entity.position, 6)
    seen = seen + #near
    local closest, best = nil, 1000
    for _, other in ipairs(near) do
      if other ~= entity then
        local distance = distanceSquared(other.position, entity.position)
        if distance < best then closest, best = other, distance end
      end
    end
    if entity.infected > 0 then
      entity.infected = entity.infected - 1
      if closest and best < 4 and closest.infected == 0 then
        closest.infected = 60
        tags = tags + 1
      end
    end
  end
end
print(string.format("%d %d %d %d", seen, tags, hash:cellCount(), seed))
