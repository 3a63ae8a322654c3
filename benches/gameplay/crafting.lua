-- Twin of inventory.as.
local size = 30000
local playerCount = 16
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local min = math.min

local ItemStack = {}
ItemStack.__index = ItemStack

function ItemStack.new(item, count) return setmetatable({item = item, count = count}, ItemStack) end
function ItemStack:space() return self.item.maxStack - self.count end

local Recipe = {}
Recipe.__index = Recipe

function Recipe:needs(id, count)
  table.insert(self.inputs, {id = id, count = count})
  return self
end

local items, recipes = {}, {}
local loot = {"wood", "stone", "iron_ore", "coal", "herb", "water", "hide", "feather"}

local function defineItem(id, maxStack, weight, price)
  items[id] = {id = id, maxStack = maxStack, weight = weight, price = price}
end

local function defineRecipe(result, amount)
  local recipe = setmetatable({result = result, amount = amount, inputs = {}}, Recipe)
  table.insert(recipes, recipe)
  return recipe
end

local Inventory = {}
Inventory.__index = Inventory

function Inventory.new() return setmetatable({slots = {}, capacity = 24, gold = 0}, Inventory) end

function Inventory:weight()
  local total = 0
  for _, slot in ipairs(self.slots) do total = total + slot.item.weight * slot.count end
  return total
end

function Inventory:countOf(id)
  local total = 0
  for _, slot in ipairs(self.slots) do
    if slot.item.id == id then total = total + slot.count end
  end
  return total
end

function Inventory:add(id, count)
  local item = items[id]
  for _, slot in ipairs(self.slots) do
    if count == 0 then break end
    if slot.item == item then
      local moved = min(count, slot:space())
      slot.count = slot.count + moved
      count = count - moved
    end
  end
  while count > 0 and #self.slots < self.capacity do
    local moved = min(count, item.maxStack)
    table.insert(self.slots, ItemStack.new(item, moved))
    count = count - moved
  end
  return count == 0, count
end

function Inventory:remove(id, count)
  for i = #self.slots, 1, -1 do
    if count == 0 then break end
    local slot = self.slots[i]
    if slot.item.id == id then
      local taken = min(count, slot.count)
      slot.count = slot.count - taken
      count = count - taken
      if slot.count == 0 then table.remove(self.slots, i) end
    end
  end
end

function Inventory:canCraft(recipe)
  for _, input in ipairs(recipe.inputs) do
    if self:countOf(input.id) < input.count then return false end
  end
  return true
end

function Inventory:craft(recipe)
  if not self:canCraft(recipe) then return false end
  for _, input in ipairs(recipe.inputs) do self:remove(input.id, input.count) end
  return (self:add(recipe.result, recipe.amount))
end

function Inventory:takeAny()
  return table.remove(self.slots, random(#self.slots) + 1)
end

for i, id in ipairs(loot) do defineItem(id, 20, 1 + (i - 1) % 3, 1) end
defineItem("plank", 30, 1, 2)
defineItem("iron_ingot", 10, 4, 6)
defineItem("leather", 10, 2, 5)
defineItem("arrow", 50, 1, 1)
defineItem("health_potion", 5, 1, 12)
defineItem("iron_sword", 1, 12, 40)
defineItem("iron_shield", 1, 16, 45)
defineRecipe("plank", 3):needs("wood", 2)
defineRecipe("iron_ingot", 1):needs("iron_ore", 2):needs("coal", 1)
defineRecipe("leather", 1):needs("hide", 3):needs("water", 1)
defineRecipe("arrow", 8):needs("plank", 1):needs("stone", 2):needs("feather", 2)
defineRecipe("health_potion", 1):needs("herb", 4):needs("water", 2)
defineRecipe("iron_sword", 1):needs("iron_ingot", 3):needs("leather", 1):needs("plank", 1)
defineRecipe("iron_shield", 1):needs("iron_ingot", 2):needs("plank", 4)

local bags = {}
for p = 1, playerCount do bags[p] = Inventory.new() end
local crafted, dropped, craftable = 0, 0, 0
for _ = 1, size do
  for p, bag in ipairs(bags) do
    local action = random(10)
    if action < 4 then
      local id = loot[random(#loot) + 1]
      local ok, leftover = bag:add(id, 1 + random(8))
      if not ok then dropped = dropped + leftover end
    elseif action < 8 then
      if bag:craft(recipes[random(#recipes) + 1]) then crafted = crafted + 1 end
    elseif action == 8 then
      for _, recipe in ipairs(recipes) do
        if bag:canCraft(recipe) then craftable = craftable + 1 end
      end
    elseif #bag.slots > 0 then
      local gift = bag:takeAny()
      local ok, leftover = bags[p % playerCount + 1]:add(gift.item.id, gift.count)
      if not ok then dropped = dropped + leftover end
    end
    while bag:weight() > 400 do
      local sold = bag:takeAny()
      bag.gold = bag.gold + sold.item.price * sold.count
    end
  end
end
local gold = 0
for _, bag in ipairs(bags) do gold = gold + bag.gold end
print(string.format("%d %d %d %d %d", crafted, dropped, craftable, gold, seed))
