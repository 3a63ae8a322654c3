// Players loot, craft, trade and sell. Stacks are value objects in an array; items are looked up by id.
int size = 30000;
int playerCount = 16;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

class ItemDef {
    string id;
    int maxStack, weight, price;
}

class ItemStack {
    ItemDef@ item;
    int count;

    ItemStack() {}
    ItemStack(ItemDef@ item, int count) { @this.item = item; this.count = count; }
    int space { get const { return item.maxStack - count; } }
}

class Ingredient {
    string id;
    int count;

    Ingredient() {}
    Ingredient(const string &in id, int count) { this.id = id; this.count = count; }
}

class Recipe {
    string result;
    int amount;
    array<Ingredient> inputs;

    Recipe@ needs(const string &in id, int count) {
        inputs.insertLast(Ingredient(id, count));
        return this;
    }
}

dictionary items;
array<Recipe@> recipes;
array<string> loot = {"wood", "stone", "iron_ore", "coal", "herb", "water", "hide", "feather"};

void defineItem(const string &in id, int maxStack, int weight, int price) {
    ItemDef item;
    item.id = id;
    item.maxStack = maxStack;
    item.weight = weight;
    item.price = price;
    @items[id] = item;
}

Recipe@ defineRecipe(const string &in result, int amount) {
    Recipe recipe;
    recipe.result = result;
    recipe.amount = amount;
    recipes.insertLast(recipe);
    return recipe;
}

int smaller(int a, int b) { return a < b ? a : b; }

class Inventory {
    array<ItemStack> slots;
    uint capacity = 24;
    int gold = 0;

    int weight {
        get const {
            int total = 0;
            for (uint i = 0; i < slots.length(); i++) total += slots[i].item.weight * slots[i].count;
            return total;
        }
    }

    int countOf(const string &in id) const {
        int total = 0;
        for (uint i = 0; i < slots.length(); i++) {
            if (slots[i].item.id == id) total += slots[i].count;
        }
        return total;
    }

    bool add(const string &in id, int count, int &out leftover) {
        ItemDef@ item = cast<ItemDef>(items[id]);
        for (uint i = 0; i < slots.length() && count > 0; i++) {
            if (slots[i].item !is item) continue;
            int moved = smaller(count, slots[i].space);
            slots[i].count += moved;
            count -= moved;
        }
        while (count > 0 && slots.length() < capacity) {
            int moved = smaller(count, item.maxStack);
            slots.insertLast(ItemStack(item, moved));
            count -= moved;
        }
        leftover = count;
        return count == 0;
    }

    void remove(const string &in id, int count) {
        for (int i = int(slots.length()) - 1; i >= 0 && count > 0; i--) {
            if (slots[i].item.id != id) continue;
            int taken = smaller(count, slots[i].count);
            slots[i].count -= taken;
            count -= taken;
            if (slots[i].count == 0) slots.removeAt(i);
        }
    }

    bool canCraft(const Recipe@ recipe) const {
        for (uint i = 0; i < recipe.inputs.length(); i++) {
            if (countOf(recipe.inputs[i].id) < recipe.inputs[i].count) return false;
        }
        return true;
    }

    bool craft(const Recipe@ recipe) {
        if (!canCraft(recipe)) return false;
        for (uint i = 0; i < recipe.inputs.length(); i++) remove(recipe.inputs[i].id, recipe.inputs[i].count);
        int leftover;
        return add(recipe.result, recipe.amount, leftover);
    }

    ItemStack takeAny() {
        int index = random(slots.length());
        ItemStack stack = slots[index];
        slots.removeAt(index);
        return stack;
    }
}

void main() {
    for (uint i = 0; i < loot.length(); i++) defineItem(loot[i], 20, 1 + i % 3, 1);
    defineItem("plank", 30, 1, 2);
    defineItem("iron_ingot", 10, 4, 6);
    defineItem("leather", 10, 2, 5);
    defineItem("arrow", 50, 1, 1);
    defineItem("health_potion", 5, 1, 12);
    defineItem("iron_sword", 1, 12, 40);
    defineItem("iron_shield", 1, 16, 45);
    defineRecipe("plank", 3).needs("wood", 2);
    defineRecipe("iron_ingot", 1).needs("iron_ore", 2).needs("coal", 1);
    defineRecipe("leather", 1).needs("hide", 3).needs("water", 1);
    defineRecipe("arrow", 8).needs("plank", 1).needs("stone", 2).needs("feather", 2);
    defineRecipe("health_potion", 1).needs("herb", 4).needs("water", 2);
    defineRecipe("iron_sword", 1).needs("iron_ingot", 3).needs("leather", 1).needs("plank", 1);
    defineRecipe("iron_shield", 1).needs("iron_ingot", 2).needs("plank", 4);

    array<Inventory> bags(playerCount);
    int crafted = 0, dropped = 0, craftable = 0;
    for (int turn = 0; turn < size; turn++) {
        for (int p = 0; p < playerCount; p++) {
            Inventory@ bag = bags[p];
            int action = random(10);
            int leftover;
            if (action < 4) {
                string id = loot[random(loot.length())];
                if (!bag.add(id, 1 + random(8), leftover)) dropped += leftover;
            } else if (action < 8) {
                if (bag.craft(recipes[random(recipes.length())])) crafted++;
            } else if (action == 8) {
                foreach (Recipe@ recipe : recipes) {
                    if (bag.canCraft(recipe)) craftable++;
                }
            } else if (!bag.slots.isEmpty()) {
                ItemStack gift = bag.takeAny();
                if (!bags[(p + 1) % playerCount].add(gift.item.id, gift.count, leftover)) dropped += leftover;
            }
            while (bag.weight > 400) {
                ItemStack sold = bag.takeAny();
                bag.gold += sold.item.price * sold.count;
            }
        }
    }
    int gold = 0;
    for (int p = 0; p < playerCount; p++) gold += bags[p].gold;
    println(crafted + " " + dropped + " " + craftable + " " + gold + " " + seed);
}
