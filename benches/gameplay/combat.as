// Turn-based party battles with initiative, abilities, stacked buffs and a scrolling combat log.
int size = 400;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Stat { Power, Armour, Speed }
enum Role { Warrior, Rogue, Mage, Cleric }

class CombatLog {
    array<string> lines;
    int round = 0;
    int64 written = 0;

    void add(const string &in message) {
        string line = "[" + formatInt(round, "0", 3) + "] " + message;
        written += line.length();
        lines.insertLast(line);
        if (lines.length() > 40) lines.removeAt(0);
    }
}

CombatLog combatLog;

class Buff {
    string name;
    int turns;

    Buff(const string &in name, int turns) { this.name = name; this.turns = turns; }
    int modify(Stat stat, int value) const { return value; }
    int absorb(int damage) { return damage; }
    void onTurn(Unit@ owner) {}
}

class StatBuff : Buff {
    Stat affected;
    int percent;

    StatBuff(const string &in name, int turns, Stat stat, int percent) {
        super(name, turns);
        affected = stat;
        this.percent = percent;
    }

    int modify(Stat stat, int value) const override {
        return stat == affected ? value * percent / 100 : value;
    }
}

class DamageOverTime : Buff {
    int damage;

    DamageOverTime(const string &in name, int turns, int damage) {
        super(name, turns);
        this.damage = damage;
    }

    void onTurn(Unit@ owner) override { owner.hurt(damage, name); }
}

class Shield : Buff {
    int points;

    Shield(int points) {
        super("Shield", 4);
        this.points = points;
    }

    int absorb(int damage) override {
        int blocked = damage < points ? damage : points;
        points -= blocked;
        if (points == 0) turns = 0;
        return damage - blocked;
    }
}

array<string> roleNames = {"Warrior", "Rogue", "Mage", "Cleric"};

class Unit {
    string name;
    Role role;
    int id, team, maxHealth, initiative = 0;
    array<int> stats(3);
    array<Buff@> buffs;
    private int hp;

    Unit(int id) {
        this.id = id;
        team = id / 4;
        role = Role(id % 4);
        name = (team == 0 ? "Red " : "Blue ") + roleNames[role];
        maxHealth = 120 + random(60);
        hp = maxHealth;
        stats[Power] = 18 + random(10);
        stats[Armour] = 10 + random(30);
        stats[Speed] = 8 + random(8);
    }

    int health {
        get const { return hp; }
        set { hp = value < 0 ? 0 : (value > maxHealth ? maxHealth : value); }
    }
    bool alive { get const { return hp > 0; } }

    int stat(Stat which) const {
        int value = stats[which];
        for (uint i = 0; i < buffs.length(); i++) value = buffs[i].modify(which, value);
        return value;
    }

    void apply(Buff@ buff) {
        for (uint i = 0; i < buffs.length(); i++) {
            if (buffs[i].name == buff.name) {
                @buffs[i] = buff;
                return;
            }
        }
        buffs.insertLast(buff);
        combatLog.add(name + " gains " + buff.name + ".");
    }

    void hurt(int damage, const string &in source) {
        if (!alive) return;
        foreach (Buff@ buff : buffs) damage = buff.absorb(damage);
        health = health - damage;
        combatLog.add(source + " hits " + name + " for " + damage + " (" + health + "/" + maxHealth + ").");
        if (!alive) combatLog.add(name + " is defeated!");
    }

    void startTurn() {
        for (int i = int(buffs.length()) - 1; i >= 0; i--) {
            buffs[i].onTurn(this);
            if (--buffs[i].turns <= 0) {
                combatLog.add(buffs[i].name + " fades from " + name + ".");
                buffs.removeAt(i);
            }
        }
    }

    void strike(Unit@ target, int percent) {
        int damage = (stat(Power) + random(6)) * percent / (100 + target.stat(Armour));
        if (random(100) < 15) damage *= 2;
        target.hurt(damage, name);
    }

    void act(array<Unit@>@ allies, array<Unit@>@ enemies) {
        bool special = random(3) == 0;
        Unit@ target = enemies[random(enemies.length())];
        switch (role) {
            case Warrior:
                if (special) apply(StatBuff("Rage", 3, Power, 150));
                strike(target, 110);
                if (special && target.alive) target.apply(StatBuff("Sunder", 3, Armour, 50));
                break;
            case Rogue:
                @target = weakest(enemies);
                strike(target, 90);
                if (special && target.alive) target.apply(DamageOverTime("Poison", 4, 6));
                break;
            case Mage:
                if (!special) {
                    strike(target, 100);
                    break;
                }
                foreach (Unit@ enemy : enemies) {
                    strike(enemy, 50);
                    if (enemy.alive) enemy.apply(StatBuff("Chill", 2, Speed, 60));
                }
                break;
            case Cleric: {
                Unit@ ally = weakest(allies);
                if (special) {
                    ally.apply(Shield(25));
                } else if (ally.health * 2 < ally.maxHealth && combatLog.round < 30) {
                    int amount = stat(Power);
                    ally.health = ally.health + amount;
                    combatLog.add(name + " heals " + ally.name + " for " + amount + ".");
                } else {
                    strike(target, 70);
                }
                break;
            }
        }
    }
}

Unit@ weakest(array<Unit@>@ units) {
    Unit@ best = units[0];
    foreach (Unit@ unit : units) {
        if (unit.health < best.health) @best = unit;
    }
    return best;
}

array<Unit@> living(array<Unit@>@ units, int team) {
    array<Unit@> result;
    foreach (Unit@ unit : units) {
        if (unit.team == team && unit.alive) result.insertLast(unit);
    }
    return result;
}

int battle() {
    array<Unit@> units;
    for (int id = 0; id < 8; id++) units.insertLast(Unit(id));
    for (combatLog.round = 1; combatLog.round < 100; combatLog.round++) {
        foreach (Unit@ unit : units) unit.initiative = unit.stat(Speed) + random(6);
        units.sort(function(a, b) {
            return a.initiative != b.initiative ? a.initiative > b.initiative : a.id < b.id;
        });
        foreach (Unit@ unit : units) {
            if (!unit.alive) continue;
            array<Unit@> enemies = living(units, 1 - unit.team);
            if (enemies.isEmpty()) return unit.team;
            unit.startTurn();
            if (unit.alive) unit.act(living(units, unit.team), enemies);
        }
    }
    return 0;
}

void main() {
    int blueWins = 0, rounds = 0;
    for (int i = 0; i < size; i++) {
        blueWins += battle();
        rounds += combatLog.round;
    }
    println(blueWins + " " + rounds + " " + combatLog.written + " " + seed);
}
