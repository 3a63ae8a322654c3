-- Twin of inventory.as.
local size = 4000
local population = 100
local seed = 20011

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local min = math.min
local ids, catalogue, recipes = {}, {}, {}

local function contains(list, wanted)
  for i = 1, #list do
    if list[i] == wanted then return true end
  end
  return false
end

local function value(stack) return stack.item.price * stack.count end

local Inventory = {}
Inventory.__index = Inventory

function Inventory:countOf(id)
  local total, stacks = 0, self.stacks
  for i = 1, #stacks do
    if stacks[i].item.id == id then total = total + stacks[i].count end
  end
  return total
end

function Inventory:weight()
  local total = 0
  for _, stack in ipairs(self.stacks) do total = total + stack.item.weight * stack.count end
  return total
end

function Inventory:add(item, count)
  local stacks = self.stacks
  for i = 1, #stacks do
    if count <= 0 then break end
    local stack = stacks[i]
    if stack.item == item then
      local moved = min(count, item.stackSize - stack.count)
      stack.count = stack.count + moved
      count = count - moved
    end
  end
  while count > 0 and #stacks < self.slots do
    local moved = min(count, item.stackSize)
    stacks[#stacks + 1] = { item = item, count = moved }
    count = count - moved
  end
  return count
end

function Inventory:remove(id, count)
  local stacks = self.stacks
  for i = #stacks, 1, -1 do
    if count <= 0 then break end
    local stack = stacks[i]
    if stack.item.id == id then
      local taken = min(count, stack.count)
      stack.count = stack.count - taken
      count = count - taken
      if stack.count == 0 then table.remove(stacks, i) end
    end
  end
end

function Inventory:craft(recipe)
  local needs = recipe.needs
  for i = 1, #needs do
    if self:countOf(needs[i].id) < needs[i].count then return false end
  end
  for i = 1, #needs do self:remove(needs[i].id, needs[i].count) end
  self:add(catalogue[recipe.result], 1)
  return true
end

function Inventory:tagged(tag)
  local found, stacks = {}, self.stacks
  for i = 1, #stacks do
    if contains(stacks[i].item.tags, tag) then found[#found + 1] = stacks[i] end
  end
  return found
end

local function isDearer(a, b)
  if value(a) ~= value(b) then return value(a) > value(b) end
  return a.item.id < b.item.id
end

function Inventory:sellCheapest()
  local stacks = self.stacks
  table.sort(stacks, isDearer)
  while #stacks > 0 and (#stacks > 16 or self:weight() > 400) do
    self.gold = self.gold + value(stacks[#stacks])
    stacks[#stacks] = nil
  end
end

local materials = { "wood", "iron", "copper", "leather", "crystal" }
local shapes = { "scrap", "plate", "sword", "ring", "potion", "arrow" }
for _, material in ipairs(materials) do
  for _, shape in ipairs(shapes) do
    local item = { id = material .. "_" .. shape, tags = { "loot", material, shape } }
    item.weight = 1 + random(5)
    item.price = 1 + random(90)
    item.stackSize = 1 + random(12)
    catalogue[item.id] = item
    ids[#ids + 1] = item.id
  end
end
for i = 1, 20 do
  local recipe = { result = ids[random(#ids) + 1], needs = {} }
  for j = 1, 2 do
    local id = ids[random(#ids) + 1]
    recipe.needs[j] = { id = id, count = 1 + random(3) }
  end
  recipes[i] = recipe
end

local players = {}
for p = 1, population do players[p] = setmetatable({ stacks = {}, learned = {}, slots = 24, gold = 0 }, Inventory) end
local crafted, listed, dropped = 0, 0, 0
for _ = 1, size do
  for p = 1, #players do
    local player = players[p]
    local action = random(20)
    if action < 8 then
      local item = catalogue[ids[random(#ids) + 1]]
      dropped = dropped + player:add(item, 1 + random(6))
    elseif action < 14 then
      local index = random(#recipes) + 1
      if player:craft(recipes[index]) then
        crafted = crafted + 1
        if not contains(player.learned, index) then player.learned[#player.learned + 1] = index end
      end
    elseif action < 17 then
      local id = ids[random(#ids) + 1]
      local count = player:countOf(id)
      player:remove(id, count)
      dropped = dropped + players[random(population) + 1]:add(catalogue[id], count)
    elseif action < 19 then
      listed = listed + #player:tagged(shapes[random(#shapes) + 1])
    else
      player:sellCheapest()
    end
  end
end
local gold = 0
for p = 1, #players do gold = gold + players[p].gold + #players[p].learned end
print(string.format("%d %d %d %d", crafted, listed, dropped, gold))
