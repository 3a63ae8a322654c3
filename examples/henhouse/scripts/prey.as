// What a fox knows of the hen. Both of their modules include this, so it is `shared`.

shared interface Prey {
    // The last chick of the line, or the hen if she is alone.
    uint Straggler();
    // Bites the hen or a chick, and says whether that did any harm.
    bool Bite(uint victim);
}
