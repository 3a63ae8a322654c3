// UI widgets animated by tweens, timers in a binary heap, and named events, all through delegates.
int size = 7000;
int population = 300;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

funcdef void Callback();
funcdef void Setter(double value);
funcdef double Easing(double t);
funcdef void Listener(int value);

double linear(double t) { return t; }
double quadInOut(double t) { return t < 0.5 ? 2 * t * t : 1 - 2 * (1 - t) * (1 - t); }
double smoothStep(double t) { return t * t * (3 - 2 * t); }

double backOut(double t) {
    double u = t - 1;
    return 1 + u * u * (2.70158 * u + 1.70158);
}

array<Easing@> easings = {linear, quadInOut, smoothStep, backOut};

class Timer {
    double due, interval;
    int order;
    bool cancelled = false;
    Callback@ callback;

    int opCmp(const Timer &in other) const {
        if (due != other.due) return due < other.due ? -1 : 1;
        return order - other.order;
    }
}

class TimerQueue {
    private array<Timer@> heap;

    bool empty { get const { return heap.isEmpty(); } }
    Timer@ top { get { return heap[0]; } }

    private void swap(uint a, uint b) {
        Timer@ timer = heap[a];
        @heap[a] = heap[b];
        @heap[b] = timer;
    }

    void push(Timer@ timer) {
        heap.insertLast(timer);
        uint i = heap.length() - 1;
        while (i > 0) {
            uint parent = (i - 1) / 2;
            if (heap[parent] < heap[i]) break;
            swap(i, parent);
            i = parent;
        }
    }

    Timer@ pop() {
        Timer@ first = heap[0];
        swap(0, heap.length() - 1);
        heap.removeLast();
        uint i = 0;
        while (true) {
            uint child = 2 * i + 1;
            if (child >= heap.length()) break;
            if (child + 1 < heap.length() && heap[child + 1] < heap[child]) child++;
            if (heap[i] < heap[child]) break;
            swap(i, child);
            i = child;
        }
        return first;
    }
}

class Tween {
    double start, target, duration, elapsed = 0;
    Setter@ setter;
    Easing@ easing;
    Callback@ onComplete;

    bool advance(double dt) {
        elapsed += dt;
        double t = elapsed >= duration ? 1.0 : elapsed / duration;
        setter(start + (target - start) * easing(t));
        return elapsed >= duration;
    }
}

class Scheduler {
    double now = 0;
    int fired = 0;
    private int nextOrder = 0;
    private TimerQueue timers;
    private array<Tween@> tweens;
    private dictionary listeners;

    Timer@ after(double delay, Callback@ callback, double interval = 0) {
        Timer timer;
        timer.due = now + delay;
        timer.interval = interval;
        timer.order = nextOrder++;
        @timer.callback = callback;
        timers.push(timer);
        return timer;
    }

    Tween@ animate(Setter@ setter, double start, double target, double duration) {
        Tween tween;
        tween.start = start;
        tween.target = target;
        tween.duration = duration;
        @tween.setter = setter;
        @tween.easing = easings[random(easings.length())];
        tweens.insertLast(tween);
        return tween;
    }

    void on(const string &in name, Listener@ listener) {
        if (!listeners.exists(name)) @listeners[name] = array<Listener@>();
        cast<array<Listener@>>(listeners[name]).insertLast(listener);
    }

    void emit(const string &in name, int value) {
        array<Listener@>@ list;
        if (!listeners.get(name, @list)) return;
        for (uint i = 0; i < list.length(); i++) list[i](value);
    }

    void update(double dt) {
        now += dt;
        while (!timers.empty && timers.top.due <= now) {
            Timer@ timer = timers.pop();
            if (timer.cancelled) continue;
            fired++;
            timer.callback();
            if (timer.interval > 0) {
                timer.due += timer.interval;
                timers.push(timer);
            }
        }
        for (int i = int(tweens.length()) - 1; i >= 0; i--) {
            Tween@ tween = tweens[i];
            if (!tween.advance(dt)) continue;
            tweens.removeAt(i);
            if (tween.onComplete !is null) tween.onComplete();
        }
    }
}

Scheduler scheduler;
int score = 0, arrivals = 0, timeouts = 0;

class Widget {
    double x = 0, alpha = 1;
    int blinks = 0;
    private Timer@ watchdog;

    void setX(double value) { x = value; }
    void setAlpha(double value) { alpha = value; }
    void blink() { blinks++; }
    void timedOut() { scheduler.emit("widget.timeout", 1); }

    void slide() {
        double target = random(800);
        double duration = 0.1 + random(40) / 100.0;
        Tween@ tween = scheduler.animate(Setter(this.setX), x, target, duration);
        @tween.onComplete = Callback(this.arrived);
        if (random(2) == 0) scheduler.animate(Setter(this.setAlpha), 0, 1, duration / 2);
        @watchdog = scheduler.after(0.45, Callback(this.timedOut));
    }

    void arrived() {
        watchdog.cancelled = true;
        scheduler.emit("widget.arrived", int(x + 0.5));
        scheduler.after(random(50) / 100.0, Callback(this.slide));
    }
}

void main() {
    scheduler.on("widget.arrived", function(value) { score = (score + value) % 1000003; });
    scheduler.on("widget.arrived", function(value) { arrivals++; });
    scheduler.on("widget.timeout", function(value) { timeouts += value; });
    array<Widget@> widgets;
    for (int i = 0; i < population; i++) {
        Widget widget;
        widgets.insertLast(widget);
        widget.slide();
        double period = 0.25 + random(100) / 100.0;
        scheduler.after(period, Callback(widget.blink), period);
    }
    double shown = 0;
    for (int frame = 0; frame < size; frame++) {
        scheduler.update(1.0 / 60);
        Widget@ sample = widgets[frame % population];
        shown += sample.x * sample.alpha + sample.blinks;
    }
    println(scheduler.fired + " " + arrivals + " " + timeouts + " " + score + " " + int64(shown) + " " + seed);
}
