// A method can be a coroutine, which keeps its object alive; main need not yield.
class Timer {
    int ticks = 0;
    void run(dictionary@) {
        while (++ticks < 3) yield();
        println("ticks " + ticks); // expect: ticks 3
    }
}

void main() { createCoRoutine(coroutine(Timer().run), null); }
