// Looting, crafting, trading and sorting: short arrays that are searched and changed all the time.
int size = 4000;
int population = 100;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

int min(int a, int b) { return a < b ? a : b; }

class Item {
    string id;
    int weight, price, stackSize;
    array<string> tags;
}

class Stack {
    Item@ item;
    int count;

    Stack(Item@ item, int count) {
        @this.item = item;
        this.count = count;
    }

    int get_value() const property { return item.price * count; }
}

class Ingredient {
    string id;
    int count;
}

class Recipe {
    string result;
    array<Ingredient> needs;
}

array<string> ids;
dictionary catalogue;
array<Recipe@> recipes;

Item@ lookUp(const string &in id) {
    Item@ item;
    catalogue.get(id, @item);
    return item;
}

class Inventory {
    array<Stack@> stacks;
    array<int> learned;
    uint slots = 24;
    int gold;

    int countOf(const string &in id) const {
        int total = 0;
        for (uint i = 0; i < stacks.length(); i++) {
            if (stacks[i].item.id == id) total += stacks[i].count;
        }
        return total;
    }

    int weight() const {
        int total = 0;
        foreach (const Stack@ stack : stacks) total += stack.item.weight * stack.count;
        return total;
    }

    // Returns how many did not fit.
    int add(Item@ item, int count) {
        for (uint i = 0; i < stacks.length() && count > 0; i++) {
            Stack@ stack = stacks[i];
            if (stack.item !is item) continue;
            int moved = min(count, item.stackSize - stack.count);
            stack.count += moved;
            count -= moved;
        }
        while (count > 0 && stacks.length() < slots) {
            int moved = min(count, item.stackSize);
            stacks.insertLast(Stack(item, moved));
            count -= moved;
        }
        return count;
    }

    void remove(const string &in id, int count) {
        for (int i = stacks.length() - 1; i >= 0 && count > 0; i--) {
            if (stacks[i].item.id != id) continue;
            int taken = min(count, stacks[i].count);
            stacks[i].count -= taken;
            count -= taken;
            if (stacks[i].count == 0) stacks.removeAt(i);
        }
    }

    bool craft(const Recipe@ recipe) {
        for (uint i = 0; i < recipe.needs.length(); i++) {
            if (countOf(recipe.needs[i].id) < recipe.needs[i].count) return false;
        }
        for (uint i = 0; i < recipe.needs.length(); i++) remove(recipe.needs[i].id, recipe.needs[i].count);
        add(lookUp(recipe.result), 1);
        return true;
    }

    array<Stack@> tagged(const string &in tag) {
        array<Stack@> found;
        for (uint i = 0; i < stacks.length(); i++) {
            if (stacks[i].item.tags.find(tag) >= 0) found.insertLast(stacks[i]);
        }
        return found;
    }

    void sellCheapest() {
        if (stacks.isEmpty()) return;
        stacks.sort(function(a, b) { return a.value != b.value ? a.value > b.value : a.item.id < b.item.id; });
        while (!stacks.isEmpty() && (stacks.length() > 16 || weight() > 400)) {
            gold += stacks[stacks.length() - 1].value;
            stacks.removeLast();
        }
    }
}

void main() {
    array<string> materials = {"wood", "iron", "copper", "leather", "crystal"};
    array<string> shapes = {"scrap", "plate", "sword", "ring", "potion", "arrow"};
    foreach (string material : materials) {
        foreach (string shape : shapes) {
            Item item;
            item.id = material + "_" + shape;
            item.weight = 1 + random(5);
            item.price = 1 + random(90);
            item.stackSize = 1 + random(12);
            item.tags = {"loot", material, shape};
            catalogue.set(item.id, @item);
            ids.insertLast(item.id);
        }
    }
    for (int i = 0; i < 20; i++) {
        Recipe recipe;
        recipe.result = ids[random(ids.length())];
        for (int j = 0; j < 2; j++) {
            Ingredient need;
            need.id = ids[random(ids.length())];
            need.count = 1 + random(3);
            recipe.needs.insertLast(need);
        }
        recipes.insertLast(recipe);
    }

    array<Inventory> players(population);
    int crafted = 0, listed = 0, dropped = 0;
    for (int turn = 0; turn < size; turn++) {
        for (uint p = 0; p < players.length(); p++) {
            Inventory@ player = players[p];
            int action = random(20);
            if (action < 8) {
                Item@ item = lookUp(ids[random(ids.length())]);
                dropped += player.add(item, 1 + random(6));
            } else if (action < 14) {
                int index = random(recipes.length());
                if (!player.craft(recipes[index])) continue;
                crafted++;
                if (player.learned.find(index) < 0) player.learned.insertLast(index);
            } else if (action < 17) {
                string id = ids[random(ids.length())];
                int count = player.countOf(id);
                player.remove(id, count);
                dropped += players[random(population)].add(lookUp(id), count);
            } else if (action < 19) {
                listed += player.tagged(shapes[random(shapes.length())]).length();
            } else {
                player.sellCheapest();
            }
        }
    }
    int64 gold = 0;
    for (uint p = 0; p < players.length(); p++) gold += players[p].gold + players[p].learned.length();
    println(crafted + " " + listed + " " + dropped + " " + gold);
}
