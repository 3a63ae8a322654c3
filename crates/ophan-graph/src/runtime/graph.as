namespace Graphs {
    // The base of each class that a graph compiles to. It runs the flow from the graph's entry.
    shared abstract class Behaviour {
        private bool graphIsRunning = false;
        private bool graphIsStarting = false;

        bool IsRunning() const { return graphIsRunning; }
        void StartGraph() { graphIsRunning = graphIsStarting = true; }
        void StopGraph() { graphIsRunning = graphIsStarting = false; }

        // Advances the flow until it waits or ends, and says whether it has ended by itself.
        bool UpdateGraph() {
            if (!graphIsRunning) return false;
            if (graphIsStarting) {
                graphIsStarting = false;
                OnEntry();
            }
            bool waits = ResumeEntry();
            // A node may have stopped the graph, or started it again.
            if (waits || graphIsStarting || !graphIsRunning) return false;
            graphIsRunning = false;
            return true;
        }

        void OnEntry() {}
        bool ResumeEntry() { return false; }
        void ResolveInput(uint node, const string &in pin) {}
        string FieldOf(const string &in variable) const { return variable; }
    }
}
