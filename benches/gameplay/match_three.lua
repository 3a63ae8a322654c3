-- Twin of match_three.as.
local size = 1400
local width = 9
local height = 9
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local NONE, RUBY, EMERALD, SAPPHIRE = 0, 1, 2, 3

local function Cell(x, y) return {x = x, y = y} end

local function newGrid(value)
  local rows = {}
  for y = 1, height do
    local row = {}
    for x = 1, width do row[x] = value end
    rows[y] = row
  end
  return rows
end

local function pointsFor(gem)
  if gem == RUBY then return 30
  elseif gem == EMERALD or gem == SAPPHIRE then return 20
  elseif gem == NONE then return 0 end
  return 10
end

local Board = {}
Board.__index = Board

function Board.new()
  local self = setmetatable({gems = newGrid(NONE), score = 0}, Board)
  self:shuffle()
  return self
end

function Board:shuffle()
  for y = 1, height do
    for x = 1, width do self.gems[y][x] = 1 + random(6) end
  end
end

function Board:at(x, y)
  if x < 1 or y < 1 or x > width or y > height then return NONE end
  return self.gems[y][x]
end

function Board:swap(x1, y1, x2, y2)
  local gems = self.gems
  gems[y1][x1], gems[y2][x2] = gems[y2][x2], gems[y1][x1]
end

function Board:countFrom(x, y, dx, dy)
  local gem = self.gems[y][x]
  local count = 0
  while self:at(x + dx * (count + 1), y + dy * (count + 1)) == gem do count = count + 1 end
  return count
end

function Board:runAt(x, y)
  local across = 1 + self:countFrom(x, y, -1, 0) + self:countFrom(x, y, 1, 0)
  local down = 1 + self:countFrom(x, y, 0, -1) + self:countFrom(x, y, 0, 1)
  local longest = math.max(across, down)
  return longest >= 3 and longest or 0
end

function Board:findMove()
  local best, first, second = 0, nil, nil
  for y = 1, height do
    for x = 1, width do
      for d = 0, 1 do
        local nx, ny = x + 1 - d, y + d
        if self:at(nx, ny) ~= NONE then
          self:swap(x, y, nx, ny)
          local value = self:runAt(x, y) + self:runAt(nx, ny)
          self:swap(x, y, nx, ny)
          if value > best then best, first, second = value, Cell(x, y), Cell(nx, ny) end
        end
      end
    end
  end
  return first, second
end

function Board:flood(x, y, marked)
  local gem = self.gems[y][x]
  local open = {Cell(x, y)}
  while #open > 0 do
    local cell = table.remove(open)
    if self:at(cell.x, cell.y) == gem and not marked[cell.y][cell.x] then
      marked[cell.y][cell.x] = true
      open[#open + 1] = Cell(cell.x + 1, cell.y)
      open[#open + 1] = Cell(cell.x - 1, cell.y)
      open[#open + 1] = Cell(cell.x, cell.y + 1)
      open[#open + 1] = Cell(cell.x, cell.y - 1)
    end
  end
end

function Board:clearMatches(combo)
  local marked = newGrid(false)
  for y = 1, height do
    for x = 1, width do
      local run = self:runAt(x, y)
      if run >= 4 then self:flood(x, y, marked)
      elseif run == 3 then marked[y][x] = true end
    end
  end
  local cleared = false
  for y = 1, height do
    for x = 1, width do
      if marked[y][x] then
        self.score = self.score + pointsFor(self.gems[y][x]) * combo
        self.gems[y][x] = NONE
        cleared = true
      end
    end
  end
  return cleared
end

function Board:collapse()
  local gems = self.gems
  for x = 1, width do
    local write = height
    for y = height, 1, -1 do
      if gems[y][x] ~= NONE then
        gems[write][x] = gems[y][x]
        write = write - 1
      end
    end
    for y = write, 1, -1 do gems[y][x] = 1 + random(6) end
  end
end

local board = Board.new()
local cascades = 0
for _ = 1, size do
  local first, second = board:findMove()
  if first then board:swap(first.x, first.y, second.x, second.y) else board:shuffle() end
  local combo = 1
  while board:clearMatches(combo) do
    board:collapse()
    cascades = cascades + 1
    combo = combo + 1
  end
end
print(string.format("%d %d %d", board.score, cascades, seed))
