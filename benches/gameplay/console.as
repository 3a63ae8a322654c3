// A chat console: tokenizes command lines, dispatches them, and answers from localised templates.
int size = 120000;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum TokenKind { Word, Number, Quoted }

class Token {
    TokenKind kind;
    string text;
    Token(TokenKind kind, const string &in text) { this.kind = kind; this.text = text; }
}

const uint8 SPACE = 32, QUOTE = 34, MINUS = 45;

bool isDigit(uint8 c) { return c >= 48 && c <= 57; }

array<Token@> tokenize(const string &in line) {
    array<Token@> tokens;
    uint i = 0;
    while (i < line.length()) {
        uint8 c = line[i];
        if (c == SPACE) {
            i++;
        } else if (c == QUOTE) {
            int end = line.findFirst("\"", i + 1);
            if (end < 0) throw("error.quote");
            tokens.insertLast(Token(Quoted, line.substr(i + 1, end - i - 1)));
            i = end + 1;
        } else {
            uint start = i;
            while (i < line.length() && line[i] != SPACE) i++;
            tokens.insertLast(Token(isDigit(c) || c == MINUS ? Number : Word, line.substr(start, i - start)));
        }
    }
    return tokens;
}

dictionary english = {
    {"give", "{player} received {count} x {item} and now has {total}."},
    {"teleport", "{player} was teleported to ({x}, {y})."},
    {"say", "[{time}] {player}: {message}"},
    {"error.unknown", "Unknown command '{command}'. Type /help for a list."},
    {"error.usage", "Wrong arguments for {command}."},
    {"error.quote", "A closing quote is missing."}
};
dictionary german = {
    {"give", "{player} hat {count} x {item} erhalten und besitzt nun {total}."},
    {"teleport", "{player} wurde nach ({x}, {y}) teleportiert."},
    {"error.unknown", "Unbekannter Befehl '{command}'."}
};

funcdef string Command(const array<Token@> &in args);

class Console {
    dictionary@ language;
    int clock = 0;
    private dictionary commands, owned;

    Console() {
        @language = english;
        @commands["/give"] = Command(this.give);
        @commands["/tp"] = Command(this.teleport);
        @commands["/say"] = Command(this.say);
    }

    string translate(const string &in key, const dictionary &in values) {
        string text;
        if (!language.get(key, text)) text = string(english[key]);
        string result;
        int position = 0;
        while (true) {
            int open = text.findFirst("{", position);
            if (open < 0) break;
            int close = text.findFirst("}", open);
            result += text.substr(position, open - position);
            result += string(values[text.substr(open + 1, close - open - 1)]);
            position = close + 1;
        }
        return result + text.substr(position);
    }

    string give(const array<Token@> &in args) {
        if (args.length() != 4 || args[3].kind != Number) return usage(args);
        string key = args[1].text + "." + args[2].text;
        int64 total = parseInt(args[3].text);
        if (owned.exists(key)) total += int64(owned[key]);
        owned[key] = total;
        return translate("give", {{"player", args[1].text}, {"item", args[2].text}, {"count", args[3].text}, {"total", formatInt(total)}});
    }

    string teleport(const array<Token@> &in args) {
        if (args.length() != 4 || args[2].kind != Number || args[3].kind != Number) return usage(args);
        int64 x = parseInt(args[2].text) * 16, y = parseInt(args[3].text) * 16;
        return translate("teleport", {{"player", args[1].text}, {"x", formatInt(x)}, {"y", formatInt(y)}});
    }

    string say(const array<Token@> &in args) {
        if (args.length() < 3) return usage(args);
        array<string> words;
        for (uint i = 2; i < args.length(); i++) words.insertLast(args[i].text);
        string time = formatInt(clock / 60 % 24, "0", 2) + ":" + formatInt(clock % 60, "0", 2);
        return translate("say", {{"time", time}, {"player", args[1].text}, {"message", join(words, " ")}});
    }

    string usage(const array<Token@> &in args) {
        return translate("error.usage", {{"command", args[0].text}});
    }

    string execute(const string &in line) {
        clock++;
        array<Token@> tokens;
        try {
            tokens = tokenize(line);
        } catch {
            return translate(getExceptionInfo(), dictionary());
        }
        Command@ command;
        if (!commands.get(tokens[0].text, @command)) return translate("error.unknown", {{"command", tokens[0].text}});
        return command(tokens);
    }
}

array<string> players = {"Alice", "Bob", "xX_Slayer_Xx", "Morgana", "Thorin", "guest1042"};
array<string> things = {"torch", "\"iron sword\"", "arrow", "\"potion of greater healing\"", "bread"};
array<string> chatter = {"anyone", "for", "the", "dungeon", "need", "healer", "lol", "selling", "cheap", "tonight"};

string pick(const array<string> &in list) { return list[random(list.length())]; }

string typeLine() {
    string player = pick(players);
    int roll = random(200);
    if (roll < 70) {
        string thing = pick(things);
        return "/give " + player + " " + thing + " " + (1 + random(64));
    }
    if (roll < 115) {
        int x = random(2000) - 1000;
        int y = random(2000) - 1000;
        return "/tp " + player + " " + x + "  " + y;
    }
    if (roll < 185) {
        string line = "/say " + player;
        for (int n = 2 + random(6); n > 0; n--) line += " " + pick(chatter);
        return line;
    }
    if (roll < 192) return "/dance " + player;
    if (roll < 199) return "/give " + player + " torch many";
    return "/say " + player + " \"oops";
}

void main() {
    Console console;
    int64 hash = 0, characters = 0;
    for (int i = 0; i < size; i++) {
        if (i % 100 == 0) @console.language = random(2) == 0 ? @english : @german;
        string reply = console.execute(typeLine());
        characters += reply.length();
        hash = (hash * 31 + reply[i % reply.length()]) % 1000000007;
    }
    println(characters + " " + hash + " " + seed);
}
