using namespace CometEngine;
using namespace CometEngine::GraphNode;

// Puts a question, and waits for Y or N.
[GraphNodeMenuItem("Dialogue/Ask")]
[NodeColor(0.5, 0.3, 0.1)]
class Ask : FlowNode {
    [Input] string speaker;
    [Input] string question;

    Ask() { super({"Yes", "No"}); }

    void OnExecuteStart(GraphNode graph) {
        Log(speaker + ": " + question + " (Y/N)");
    }

    ExecutionResult OnExecute(GraphNode graph) {
        DrawText(question + " (Y/N)", 40, 640, 28);
        if (getKeyDown("Y")) return ExecutionResult("Yes");
        if (getKeyDown("N")) return ExecutionResult("No");
        return ExecutionResult();
    }
}
