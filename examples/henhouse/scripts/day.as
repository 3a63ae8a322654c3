// The rules of one day on the farm: the clock, the score, and how it ends.

class Day {
    // Public fields are properties: a scene can set them, and the HUD reads them.
    string phase = "title";    // Then "playing" or "paused", and at last "won" or "lost".
    string verdict;
    float length = 120;
    float secondsLeft;
    int secondsPerCorn = 4;
    int score;
    int best = Save::Get("best", 0);

    void Start() {
        secondsLeft = length;
        Enter("title");
        Events::On("scored", this.Scored);
        Events::On("corn_eaten", this.CornEaten);
        Events::On("hen_caught", this.HenCaught);
        Events::On("quest_done", this.QuestDone);
    }

    void Update(float dt) {
        if (phase == "playing") {
            PassTime(dt);
            if (GetInput("pause").pressed) Enter("paused");
        } else if (GetInput("quit").pressed) {
            Quit();
        } else if (GetInput("restart").pressed) {
            LoadScene("farm");
        } else if (phase == "title" && GetInput("dash").pressed) {
            Log("Evening falls on the farm. Bring every chick home before dark!");
            Graph::Start(FindEntity("Quest"));
            Enter("playing");
        } else if (phase == "paused" && GetInput("pause").pressed) {
            Enter("playing");
        }
    }

    private void Enter(const string&in next) {
        phase = next;
        SetTimeScale(phase == "playing" ? 1 : 0);
        StopSound("tune");
        if (phase == "playing") PlaySound("tune", 0.3f, loop: true);
    }

    private void PassTime(float dt) {
        int before = int(secondsLeft);
        secondsLeft = Math::Max(0, secondsLeft - dt);
        if (secondsLeft == 0) End("lost", "Night has fallen.");
        else if (secondsLeft < 10 && int(secondsLeft) < before) PlaySound("tick");
    }

    private void Scored(int points, Vector3 place) { score += points; }

    private void CornEaten(Vector3 place) { secondsLeft = Math::Min(length, secondsLeft + secondsPerCorn); }

    private void HenCaught(int lives) {
        if (lives == 0) End("lost", "The foxes win.");
    }

    private void QuestDone() {
        score += 10 * int(secondsLeft);
        End("won", "Every chick is home!");
    }

    private void End(const string&in outcome, const string&in why) {
        if (phase != "playing") return;
        Enter(outcome);
        PlaySound(outcome);
        verdict = why;
        Log(format("{} Score: {}, with {} seconds left.", why, score, int(secondsLeft)));
        if (score > best) {
            Save::Set("best", score);
            Log("That is a new high score.");
        }
    }
}
