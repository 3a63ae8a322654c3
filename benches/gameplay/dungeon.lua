-- Twin of dungeon.as. A grid is a table of rows.
local size = 40
local width, height = 96, 64
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local abs = math.abs
local FLOOR, WALL = 0, 1
local stepX, stepY = { 1, -1, 0, 0 }, { 0, 0, 1, -1 }

local function newGrid(value)
  local rows = {}
  for y = 1, height do
    local row = {}
    for x = 1, width do row[x] = value end
    rows[y] = row
  end
  return rows
end

local Level = {}
Level.__index = Level

function Level:isWall(x, y)
  return x < 1 or y < 1 or x > width or y > height or self.tiles[y][x] == WALL
end

function Level:scatter()
  for y = 1, height do
    for x = 1, width do self.tiles[y][x] = random(100) < 42 and WALL or FLOOR end
  end
end

function Level:smooth()
  local next = newGrid(FLOOR)
  for y = 1, height do
    for x = 1, width do
      local walls = 0
      for dy = -1, 1 do
        for dx = -1, 1 do
          if self:isWall(x + dx, y + dy) then walls = walls + 1 end
        end
      end
      next[y][x] = walls >= 5 and WALL or FLOOR
    end
  end
  self.tiles = next
end

function Level:randomFloor()
  local point = {}
  repeat
    point.x = random(width) + 1
    point.y = random(height) + 1
  until not self:isWall(point.x, point.y)
  return point
end

function Level:flood(start)
  local distances = self.distances
  for y = 1, #distances do
    for x = 1, #distances[y] do distances[y][x] = -1 end
  end
  local open = { start }
  distances[start.y][start.x] = 0
  local farthest = 0
  while #open > 0 do
    local here = table.remove(open, 1)
    farthest = distances[here.y][here.x]
    for side = 1, 4 do
      local x, y = here.x + stepX[side], here.y + stepY[side]
      if not self:isWall(x, y) and distances[y][x] < 0 then
        distances[y][x] = farthest + 1
        open[#open + 1] = { x = x, y = y }
      end
    end
  end
  return farthest
end

function Level:canSee(x, y, toX, toY)
  local dx, dy = abs(toX - x), -abs(toY - y)
  local sx, sy, err = x < toX and 1 or -1, y < toY and 1 or -1, dx + dy
  while x ~= toX or y ~= toY do
    if self:isWall(x, y) then return false end
    local doubled = 2 * err
    if doubled >= dy then err, x = err + dy, x + sx end
    if doubled <= dx then err, y = err + dx, y + sy end
  end
  return true
end

function Level:visibleFrom(eye, radius)
  local visible = 0
  for dy = -radius, radius do
    for dx = -radius, radius do
      if dx * dx + dy * dy <= radius * radius and self:canSee(eye.x, eye.y, eye.x + dx, eye.y + dy) then
        visible = visible + 1
      end
    end
  end
  return visible
end

local steps, visible = 0, 0
for _ = 1, size do
  local level = setmetatable({ tiles = newGrid(FLOOR), distances = newGrid(-1) }, Level)
  level:scatter()
  for _ = 1, 4 do level:smooth() end
  for _ = 1, 4 do steps = steps + level:flood(level:randomFloor()) end
  for _ = 1, 60 do visible = visible + level:visibleFrom(level:randomFloor(), 9) end
end
print(string.format("%d %d", steps, visible))
