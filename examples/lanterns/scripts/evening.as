// The rules of the game. Other scripts import its functions, and so share its state.

array<uint> lanterns;
array<uint> lit;

void AddLantern(uint lantern) { lanterns.insertLast(lantern); }
void Light(uint lantern) { lit.insertLast(lantern); }
bool IsLit(uint lantern) { return lit.find(lantern) >= 0; }
array<uint> Lanterns() { return lanterns; }

class Evening {
    void Start() {
        Log("Dusk falls on the garden. Walk with A and D, and light a lantern with Space.");
    }

    void Update() {
        if (lit.length() < lanterns.length()) return;
        Log("Every lantern is burning, after " + GetGameTime() + " seconds. Good night.");
        Quit();
    }
}
