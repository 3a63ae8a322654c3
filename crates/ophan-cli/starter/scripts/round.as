// Keeps the score and the time, and ends the game.
class Round
{
    int coins = 3;
    float seconds = 30;
    private int collected = 0;

    void Start()
    {
        print("Collect " + coins + " coins. Walk with WASD, and jump with Space.");
        Events::On("collected", this.OnCollected);
    }

    void OnCollected(uint coin)
    {
        collected++;
        print("Got " + GetName(coin) + ": " + collected + " of " + coins);
        if (collected == coins)
        {
            float best = Math::Min(GetGameTime(), Save::Get("best", seconds));
            Save::Set("best", best);
            print("You win! Best time: " + formatFloat(best, "", 0, 1) + " s");
            Quit();
        }
    }

    void Update()
    {
        DrawText("Coins: " + collected + " / " + coins, 24, 24, 32);
        DrawProgressBar(24, 68, 240, 12, 1 - GetGameTime() / seconds);
        if (GetGameTime() >= seconds && collected < coins)
        {
            print("Time is up.");
            Quit();
        }
    }
}
