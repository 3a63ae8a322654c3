//! A short way to write graphs.

use ophan_graph::Graph;

/// `nodes` has a line `ID TYPE [MEMBERS]` for each node, where the members are the rest of its JSON object. `links`
/// is a list such as `1.Next>2.In 3.value>2.text`, in which `1>2` is short for the first of those.
pub fn graph(variables: &str, nodes: &str, links: &str) -> Graph {
    let nodes = nodes.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let words: Vec<_> = line.splitn(3, ' ').collect();
        let members = words.get(2).map(|members| format!(", {members}")).unwrap_or_default();
        format!(r#"{{"id": {}, "type": "{}"{members}}}"#, words[0], words[1])
    });
    let links = links.split_whitespace().map(|link| {
        let (from, to) = link.split_once('>').unwrap();
        let pin = |end: &str, usual| if end.contains('.') { end.to_owned() } else { format!("{end}.{usual}") };
        format!(r#"["{}", "{}"]"#, pin(from, "Next"), pin(to, "In"))
    });
    let (nodes, links) = (Vec::from_iter(nodes).join(","), Vec::from_iter(links).join(","));
    let text = format!(
        r#"{{"version": 1, "name": "Test", "variables": [{variables}], "nodes": [{nodes}], "links": [{links}]}}"#
    );
    Graph::from_json(&text).unwrap()
}
