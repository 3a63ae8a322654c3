// All that is drawn over the world. It only reads the properties of other scripts, and hears their events.

const Color PANEL(0.07f, 0.1f, 0.16f, 0.8f);
const Color GOLD(1, 0.85f, 0.25f);
const Color ALARM(1, 0.35f, 0.3f);
const Color FAINT(0.72f, 0.78f, 0.86f);
const string CHOICES = "Restart: R or (Y)     Quit: Q or Select";

// Where a point of the world is on the canvas.
Vector2 OnCanvas(Vector3 point) {
    Vector3 seen = ToLocalSpace(GetCamera(), point);
    float fov = GetAttribute("Fov", GetCamera());
    Vector2 centre = GetScreenSize() / 2;
    return centre + Vector2(seen.x, -seen.y) * centre.y / (-seen.z * tan(Math::Radians(fov / 2)));
}

class Hud {
    [Entity] uint hen;
    [Entity] uint quest;
    [Entity] uint chicks;

    private string latestNews;

    void Start() {
        Events::On("announced", this.Announced);
        Events::On("scored", this.Scored);
        Events::On("corn_eaten", this.CornEaten);
    }

    void Update() {
        string phase = GetProperty("phase", 0);
        if (phase == "title") {
            DrawCard("Henhouse", "Gather the chicks and lead them to the coop before dark.\n"
                "A longer line scores more, but foxes scatter it.\n"
                "Dash to slip past a fox, or to kick a pumpkin at it.\n"
                "Corn buys time, and gives back a life.",
                "Start and dash: Space or (A)     Move: WASD or stick     Pause: Esc");
            return;
        }
        DrawDusk();
        DrawStatus();
        if (phase == "playing") DrawBreath();
        else if (phase == "paused") DrawCard("Paused", Scores(), "Go on: Esc or Start     " + CHOICES);
        else DrawCard(GetProperty("verdict", 0), Scores(), CHOICES);
    }

    private float Daylight() { return float(GetProperty("secondsLeft", 0)) / float(GetProperty("length", 0)); }

    private string Scores() {
        int score = GetProperty("score", 0), best = GetProperty("best", 0);
        return format("Score: {}\nBest: {}\n{}", score, best, score > best ? "That beats your best!" : "");
    }

    private void DrawDusk() {
        Vector2 screen = GetScreenSize();
        float gloom = 0.45f * Math::SmoothStep(0.6f, 0, Daylight());
        DrawRectangle(0, 0, screen.x, screen.y, Color(0.12f, 0.05f, 0.3f, gloom));
    }

    private void DrawStatus() {
        float width = GetScreenSize().x;
        DrawRectangle(0, 0, width, 58, PANEL);

        int brood = GetProperty("brood", quest), broods = GetProperty("broods", quest);
        DrawText(format("Brood {} of {}", brood, broods), 20, 6, 20, FAINT);
        DrawText(format("{} still out", GetChildren(chicks).length()), 20, 26, 26, GOLD);

        int lives = GetProperty("lives", hen);
        DrawText("Lives", 190, 6, 20, FAINT);
        for (int i = 0; i < lives; i++) DrawRectangle(190 + 24 * i, 31, 18, 18, ALARM);

        float seconds = GetProperty("secondsLeft", 0);
        DrawText(format("Dark in {} s", int(ceil(seconds))), width / 2 - 160, 6, 20, FAINT);
        DrawProgressBar(width / 2 - 160, 31, 320, 18, Daylight(), seconds < 20 ? ALARM : GOLD);

        DrawText("Best " + GetProperty("best", 0), width - 170, 6, 20, FAINT);
        DrawText("Score " + GetProperty("score", 0), width - 170, 26, 26);
    }

    private void DrawBreath() {
        float breath = GetProperty("breath", hen);
        Vector2 at = OnCanvas(GetPosition(hen));
        if (breath < 1) DrawProgressBar(at.x - 22, at.y + 28, 44, 6, breath);
    }

    private void DrawCard(const string&in title, const string&in body, const string&in keys) {
        Vector2 corner = GetScreenSize() / 2 - Vector2(350, 150);
        DrawRectangle(corner.x, corner.y, 700, 300, PANEL.withAlpha(0.92f));
        DrawText(title, corner.x + 36, corner.y + 24, 60, GOLD);
        DrawText(body, corner.x + 36, corner.y + 102, 27);
        DrawText(keys, corner.x + 36, corner.y + 246, 22, GOLD);
    }

    // An event's callback may wait, so each of these draws for as long as it needs.

    private void Announced(string news) {
        Log(news);
        latestNews = news;
        for (float age = 0; age < 3 && news == latestNews; age += GetRealDeltaTime()) {
            Vector2 screen = GetScreenSize();
            DrawRectangle(screen.x / 2 - 290, screen.y - 56, 580, 44, PANEL);
            DrawText(news, screen.x / 2 - 270, screen.y - 48, 28);
            WaitFrames();
        }
    }

    private void Scored(int points, Vector3 place) { Float("+" + points, place, GOLD); }

    private void CornEaten(Vector3 place) { Float("+" + GetProperty("secondsPerCorn", 0) + " s", place, Color::White); }

    private void Float(string text, Vector3 place, Color color) {
        for (float age = 0; age < 1; age += GetRealDeltaTime()) {
            Vector2 at = OnCanvas(place) - Vector2(30, 60 + 40 * age);
            DrawText(text, at.x, at.y, 42, color.withAlpha(Math::SmoothStep(1, 0.6f, age)));
            WaitFrames();
        }
    }
}
