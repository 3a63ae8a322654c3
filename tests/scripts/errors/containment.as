class Egg { Hen hen; }
class Hen { Egg egg; } // error: would contain itself
