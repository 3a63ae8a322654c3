// Five-card draw poker: shuffle, deal, sort, discard, draw and rank the hands. Cards are value objects.
int size = 11000;
int seats = 5;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Suit { Clubs, Diamonds, Hearts, Spades }
enum Category { HighCard, Pair, TwoPair, Trips, Straight, Flush, FullHouse, Quads, StraightFlush }

class Card {
    int rank;
    Suit suit;

    Card() {}
    Card(int rank, Suit suit) { this.rank = rank; this.suit = suit; }

    int opCmp(const Card &in other) const {
        return rank != other.rank ? rank - other.rank : int(suit) - int(other.suit);
    }
}

class Deck {
    private array<Card> cards;

    Deck() {
        for (int suit = Clubs; suit <= Spades; suit++)
            for (int rank = 2; rank <= 14; rank++) cards.insertLast(Card(rank, Suit(suit)));
    }

    void shuffle() {
        for (int i = cards.length() - 1; i > 0; i--) {
            int j = random(i + 1);
            Card swapped = cards[i];
            cards[i] = cards[j];
            cards[j] = swapped;
        }
    }

    Card draw() {
        Card card = cards[cards.length() - 1];
        cards.removeLast();
        return card;
    }

    void putBack(const Card &in card) { cards.insertAt(0, card); }
}

array<int> countRanks(const array<Card> &in hand) {
    array<int> counts(15, 0);
    for (uint i = 0; i < hand.length(); i++) counts[hand[i].rank]++;
    return counts;
}

// The hand must be sorted from high to low. Aces are always high.
Category evaluate(const array<Card> &in hand, int &out tiebreak) {
    array<int> counts = countRanks(hand);
    bool flush = true;
    for (uint i = 1; i < hand.length(); i++) {
        if (hand[i].suit != hand[0].suit) flush = false;
    }
    array<int> groups;
    tiebreak = 0;
    for (int count = 4; count >= 1; count--) {
        for (int rank = 14; rank >= 2; rank--) {
            if (counts[rank] != count) continue;
            groups.insertLast(count);
            tiebreak = tiebreak * 15 + rank;
        }
    }
    bool straight = groups.length() == 5 && hand[0].rank - hand[4].rank == 4;
    if (straight && flush) return StraightFlush;
    if (groups[0] == 4) return Quads;
    if (groups[0] == 3 && groups[1] == 2) return FullHouse;
    if (flush) return Flush;
    if (straight) return Straight;
    if (groups[0] == 3) return Trips;
    if (groups[0] == 2) return groups[1] == 2 ? TwoPair : Pair;
    return HighCard;
}

class Player {
    int seat, chips = 0, tiebreak = 0;
    Category category = HighCard;
    array<Card> hand;

    Player(int seat) { this.seat = seat; }

    void fill(Deck@ deck) {
        while (hand.length() < 5) hand.insertLast(deck.draw());
        hand.sortDesc();
        category = evaluate(hand, tiebreak);
    }

    void discard(Deck@ deck) {
        if (category >= Straight) return;
        array<int> counts = countRanks(hand);
        int thrown = 0;
        for (int i = 4; i >= 0 && thrown < 3; i--) {
            if (counts[hand[i].rank] > 1 || hand[i].rank >= 13) continue;
            deck.putBack(hand[i]);
            hand.removeAt(i);
            thrown++;
        }
    }

    void fold(Deck@ deck) {
        for (uint i = 0; i < hand.length(); i++) deck.putBack(hand[i]);
        hand.resize(0);
    }
}

void main() {
    Deck deck;
    array<Player@> players;
    for (int seat = 0; seat < seats; seat++) players.insertLast(Player(seat));
    array<int> winning(9, 0);
    for (int game = 0; game < size; game++) {
        deck.shuffle();
        foreach (Player@ player : players) player.fill(deck);
        int pot = 0;
        foreach (Player@ player : players) {
            int bet = 1 + 2 * int(player.category);
            player.chips -= bet;
            pot += bet;
            player.discard(deck);
            player.fill(deck);
        }
        array<Player@> ranking = players;
        ranking.sort(function(a, b) {
            if (a.category != b.category) return a.category > b.category;
            if (a.tiebreak != b.tiebreak) return a.tiebreak > b.tiebreak;
            return a.seat < b.seat;
        });
        ranking[0].chips += pot;
        winning[ranking[0].category]++;
        foreach (Player@ player : players) player.fold(deck);
    }
    int64 hash = 0;
    foreach (int count : winning) hash = (hash * 31 + count) % 1000000007;
    println(players[0].chips + " " + players[seats - 1].chips + " " + hash + " " + seed);
}
