// A node of our own for the quest graph: lets chicks loose, and waits until the last one is home.

using namespace CometEngine;
using namespace CometEngine::GraphNode;

[GraphNodeMenuItem("Farm/BringHome")]
[NodeColor(0.75, 0.55, 0.1)]
class BringHome : FlowNode {
    [Input] int chicks = 4;

    void OnExecuteStart(GraphNode graph) {
        PlaySound("brood");
        for (int i = 0; i < chicks; i++) {
            uint chick = Instance::Add("prefabs/chick.toml", FindEntity("Chicks"));
            SetPosition(chick, FarFromHome() + Vector3::Up * 0.6f);
        }
    }

    ExecutionResult OnExecute(GraphNode graph) {
        bool allHome = GetChildren(FindEntity("Chicks")).isEmpty();
        // A result without an output means "ask again in the next frame".
        return allHome ? ExecutionResult("Next") : ExecutionResult();
    }

    private Vector3 FarFromHome() {
        Vector3 home = GetPosition(FindEntity("Home"));
        Vector3 place = home;
        while (place.distance(home) < 8) place = GetRandomNavPoint();
        return place;
    }
}
