-- Twin of flocking.as, with the same vector class.
local size = 130
local population = 600
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local WORLD, SIGHT, TOP_SPEED = 512.0, 24.0, 4.0

local Vec2 = {}
Vec2.__index = Vec2

local function vec2(x, y) return setmetatable({ x = x, y = y }, Vec2) end

function Vec2.__add(a, b) return vec2(a.x + b.x, a.y + b.y) end
function Vec2.__sub(a, b) return vec2(a.x - b.x, a.y - b.y) end
function Vec2.__mul(a, factor) return vec2(a.x * factor, a.y * factor) end
function Vec2:lengthSquared() return self.x * self.x + self.y * self.y end

local Quadtree = {}
Quadtree.__index = Quadtree

local function quadtree(left, top, side)
  return setmetatable({ left = left, top = top, side = side, boids = {}, children = {} }, Quadtree)
end

function Quadtree:insert(boid)
  local left, top, half, children = self.left, self.top, self.side / 2, self.children
  if #children == 0 then
    if #self.boids < 8 or self.side <= 8 then
      self.boids[#self.boids + 1] = boid
      return
    end
    for i = 0, 3 do children[i + 1] = quadtree(left + i % 2 * half, top + math.floor(i / 2) * half, half) end
  end
  children[(boid.position.x < left + half and 1 or 2) + (boid.position.y < top + half and 0 or 2)]:insert(boid)
end

function Quadtree:query(centre, radius, found)
  if centre.x + radius < self.left or centre.x - radius > self.left + self.side then return end
  if centre.y + radius < self.top or centre.y - radius > self.top + self.side then return end
  local boids, children = self.boids, self.children
  for i = 1, #boids do
    if (boids[i].position - centre):lengthSquared() < radius * radius then found[#found + 1] = boids[i] end
  end
  for i = 1, #children do children[i]:query(centre, radius, found) end
end

local function wrapped(value)
  return value < 0 and value + WORLD or value >= WORLD and value - WORLD or value
end

local function steer(boid, neighbours)
  local centre, heading, away = vec2(0.0, 0.0), vec2(0.0, 0.0), vec2(0.0, 0.0)
  for i = 1, #neighbours do
    local other = neighbours[i]
    centre = centre + other.position
    heading = heading + other.velocity
    local offset = boid.position - other.position
    away = away + offset * (1 / (offset:lengthSquared() + 1))
  end
  local share = 1 / #neighbours
  local velocity = boid.velocity + (centre * share - boid.position) * 0.01 + heading * (share * 0.05) + away * 2
  local speed = math.sqrt(velocity:lengthSquared())
  boid.velocity = speed > TOP_SPEED and velocity * (TOP_SPEED / speed) or velocity
end

local boids = {}
for i = 1, population do
  local boid = { position = vec2(0.0, 0.0), velocity = vec2(0.0, 0.0) }
  boid.position.x = random(512) + 0.0
  boid.position.y = random(512) + 0.0
  boid.velocity.x = random(7) - 3.0
  boid.velocity.y = random(7) - 3.0
  boids[i] = boid
end
local seen = 0
for _ = 1, size do
  local tree = quadtree(0.0, 0.0, WORLD)
  for _, boid in ipairs(boids) do tree:insert(boid) end
  for _, boid in ipairs(boids) do
    local neighbours = {}
    tree:query(boid.position, SIGHT, neighbours)
    seen = seen + #neighbours
    steer(boid, neighbours)
  end
  for _, boid in ipairs(boids) do
    local next = boid.position + boid.velocity
    boid.position = vec2(wrapped(next.x), wrapped(next.y))
  end
end
print(string.format("%d %d", seen, math.floor(boids[1].position.x * 1000)))
