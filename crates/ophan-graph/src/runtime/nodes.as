namespace CometEngine {
    // What a node knows of the graph that runs it.
    shared final class GraphNode {
        Graphs::Behaviour@ owner;

        GraphNode() {}
        GraphNode(Graphs::Behaviour@ graph) { @owner = graph; }

        uint entity { get const { return Graphs::EntityOf(owner); } }
        uint GetEntity() const { return entity; }
        // ACCESSORS
    }

    namespace GraphNode {
        // The flow output to go on along, or none to wait for the next frame.
        shared final class ExecutionResult {
            string output;

            ExecutionResult() {}
            ExecutionResult(const string &in name) { output = name; }
        }

        shared abstract class ScriptNode {
            private uint graphNodeId = 0;

            // If this says so, wired inputs are evaluated only by `ResolveInput`.
            bool ResolveInputsManually() { return false; }

            void ResolveInput(GraphNode graph, const string &in pin) {
                Graphs::CheckPin(graph.owner, this, pin);
                graph.owner.ResolveInput(graphNodeId, pin);
            }
        }

        shared abstract class PureNode : ScriptNode {
            void Evaluate(GraphNode graph) { throw("The node has no method 'void Evaluate(GraphNode graph)'"); }
        }

        shared abstract class FlowNode : ScriptNode {
            private array<string> graphFlowOutputs = {"Next"};
            private bool graphIsEntering = false;

            FlowNode() {}
            FlowNode(const array<string> &in outputs) { graphFlowOutputs = outputs; }

            void OnExecuteStart(GraphNode graph) {}

            ExecutionResult OnExecute(GraphNode graph) {
                throw("The node has no method 'ExecutionResult OnExecute(GraphNode graph)'");
                return ExecutionResult();
            }

            void EnterNode() final { graphIsEntering = true; }

            string ExecuteNode(GraphNode graph) final {
                if (graphIsEntering) {
                    graphIsEntering = false;
                    OnExecuteStart(graph);
                }
                string output = OnExecute(graph).output;
                if (!output.isEmpty() && graphFlowOutputs.find(output) < 0) {
                    throw("The node has no flow output '" + output + "'");
                }
                return output;
            }
        }
    }
}
