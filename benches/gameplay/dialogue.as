// Text: a dialogue script is read line by line, with commands, placeholders and word wrapping.
int size = 9000;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

array<string> script = {
    "say innkeeper: Welcome back, {hero}! The road from {town} is long, and you look as if you had walked all of it.",
    "add gold 35",
    "say hero: I have {gold} coins and {potions} potions left. What is the news?",
    "skipif gold 120",
    "say innkeeper: Wolves, mostly. The mayor of {town} pays well for their pelts, if you are short of money.",
    "add potions 1",
    "say guard: Move along, {hero}. Nobody passes the north gate after dark.",
    "add gold -20",
    "skipif potions 3",
    "say merchant: Only {potions}? Take another, and tell them in {town} who sold it to you."
};
array<string> heroes = {"Ada", "Brannoch", "Cyra", "Dunstan the Bold"}, towns = {"Eastmere", "Fenwick", "Greyhollow"};

string capitalised(string word) {
    if (!word.isEmpty() && word[0] >= 97 && word[0] <= 122) word[0] -= 32;
    return word;
}

array<string>@ wrap(const string &in text, uint columns) {
    array<string> lines;
    string line;
    foreach (string word : text.split(" ")) {
        if (line.length() + word.length() >= columns) {
            lines.insertLast(line);
            line = "";
        }
        if (line != "") line += " ";
        line += word;
    }
    lines.insertLast(line);
    return lines;
}

// How long the text takes to appear, with pauses at punctuation.
int typingTime(const string &in text) {
    int time = 0;
    for (uint i = 0; i < text.length(); i++) {
        string letter = text.substr(i, 1);
        time += letter == "." || letter == "!" || letter == "?" ? 8 : letter == "," ? 4 : 1;
    }
    return time;
}

class Conversation {
    dictionary names, counters;
    array<string> history;
    int clock;

    string expand(const string &in text) {
        string result;
        int at = 0;
        while (true) {
            int open = text.findFirst("{", at);
            if (open < 0) break;
            int close = text.findFirst("}", open);
            string key = text.substr(open + 1, close - open - 1);
            result += text.substr(at, open - at);
            if (names.exists(key)) result += string(names[key]);
            else result += int(counters[key]);
            at = close + 1;
        }
        return result + text.substr(at);
    }

    void say(const string &in speaker, const string &in text) {
        string stamp = "[" + formatInt(clock / 60, "0", 2) + ":" + formatInt(clock % 60, "0", 2) + "] ";
        history.insertLast(stamp + capitalised(speaker) + ": " + join(wrap(text, 32), "\n"));
        clock += typingTime(text) / 10;
    }

    void play() {
        for (uint i = 0; i < script.length(); i++) {
            int space = script[i].findFirst(" ");
            string command = script[i].substr(0, space), rest = script[i].substr(space + 1);
            if (command == "say") {
                int colon = rest.findFirst(": ");
                say(rest.substr(0, colon), expand(rest.substr(colon + 2)));
                continue;
            }
            array<string>@ words = rest.split(" ");
            int value = int(counters[words[0]]), amount = parseInt(words[1]);
            if (command == "add") counters[words[0]] = value + amount;
            else if (command == "skipif" && value >= amount) i++;
        }
    }
}

void main() {
    int64 sum = 0;
    for (int round = 0; round < size; round++) {
        Conversation talk;
        talk.names["hero"] = heroes[random(heroes.length())];
        talk.names["town"] = towns[random(towns.length())];
        talk.counters["gold"] = random(150);
        talk.counters["potions"] = random(4);
        talk.play();
        foreach (string entry : talk.history) sum = (sum * 31 + entry.length() + entry[8]) % 1000000007;
        sum += talk.clock;
    }
    println("" + sum);
}
