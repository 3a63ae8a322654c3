-- Twin of cards.as.
local size = 11000
local seats = 5
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = 0, 1, 2, 3, 4, 5, 6, 7, 8

local function higherCard(a, b)
  if a.rank ~= b.rank then return a.rank > b.rank end
  return a.suit > b.suit
end

local Deck = {}
Deck.__index = Deck

function Deck.new()
  local cards = {}
  for suit = 0, 3 do
    for rank = 2, 14 do cards[#cards + 1] = {rank = rank, suit = suit} end
  end
  return setmetatable({cards = cards}, Deck)
end

function Deck:shuffle()
  local cards = self.cards
  for i = #cards, 2, -1 do
    local j = random(i) + 1
    cards[i], cards[j] = cards[j], cards[i]
  end
end

function Deck:draw() return table.remove(self.cards) end
function Deck:putBack(card) table.insert(self.cards, 1, card) end

local function countRanks(hand)
  local counts = {}
  for rank = 1, 14 do counts[rank] = 0 end
  for _, card in ipairs(hand) do counts[card.rank] = counts[card.rank] + 1 end
  return counts
end

local function evaluate(hand)
  local counts = countRanks(hand)
  local flush = true
  for i = 2, #hand do
    if hand[i].suit ~= hand[1].suit then flush = false end
  end
  local groups, tiebreak = {}, 0
  for count = 4, 1, -1 do
    for rank = 14, 2, -1 do
      if counts[rank] == count then
        groups[#groups + 1] = count
        tiebreak = tiebreak * 15 + rank
      end
    end
  end
  local straight = #groups == 5 and hand[1].rank - hand[5].rank == 4
  if straight and flush then return STRAIGHT_FLUSH, tiebreak end
  if groups[1] == 4 then return QUADS, tiebreak end
  if groups[1] == 3 and groups[2] == 2 then return FULL_HOUSE, tiebreak end
  if flush then return FLUSH, tiebreak end
  if straight then return STRAIGHT, tiebreak end
  if groups[1] == 3 then return TRIPS, tiebreak end
  if groups[1] == 2 then return groups[2] == 2 and TWO_PAIR or PAIR, tiebreak end
  return HIGH_CARD, tiebreak
end

local Player = {}
Player.__index = Player

function Player.new(seat)
  return setmetatable({seat = seat, chips = 0, tiebreak = 0, category = HIGH_CARD, hand = {}}, Player)
end

function Player:fill(deck)
  local hand = self.hand
  while #hand < 5 do hand[#hand + 1] = deck:draw() end
  table.sort(hand, higherCard)
  self.category, self.tiebreak = evaluate(hand)
end

function Player:discard(deck)
  if self.category >= STRAIGHT then return end
  local hand = self.hand
  local counts = countRanks(hand)
  local thrown = 0
  for i = 5, 1, -1 do
    if thrown == 3 then break end
    if counts[hand[i].rank] == 1 and hand[i].rank < 13 then
      deck:putBack(table.remove(hand, i))
      thrown = thrown + 1
    end
  end
end

function Player:fold(deck)
  for _, card in ipairs(self.hand) do deck:putBack(card) end
  self.hand = {}
end

local function betterHand(a, b)
  if a.category ~= b.category then return a.category > b.category end
  if a.tiebreak ~= b.tiebreak then return a.tiebreak > b.tiebreak end
  return a.seat < b.seat
end

local deck = Deck.new()
local players = {}
for seat = 1, seats do players[seat] = Player.new(seat) end
local winning = {0, 0, 0, 0, 0, 0, 0, 0, 0}
for _ = 1, size do
  deck:shuffle()
  for _, player in ipairs(players) do player:fill(deck) end
  local pot = 0
  for _, player in ipairs(players) do
    local bet = 1 + 2 * player.category
    player.chips = player.chips - bet
    pot = pot + bet
    player:discard(deck)
    player:fill(deck)
  end
  local ranking = {}
  for i, player in ipairs(players) do ranking[i] = player end
  table.sort(ranking, betterHand)
  local winner = ranking[1]
  winner.chips = winner.chips + pot
  winning[winner.category + 1] = winning[winner.category + 1] + 1
  for _, player in ipairs(players) do player:fold(deck) end
end
local hash = 0
for _, count in ipairs(winning) do hash = (hash * 31 + count) % 1000000007 end
print(string.format("%d %d %d %d", players[1].chips, players[seats].chips, hash, seed))
