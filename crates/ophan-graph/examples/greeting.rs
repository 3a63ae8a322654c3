use ophan::Engine;
use ophan_graph::{Graph, Library, Link, Socket};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new();
    engine.bind(|b| {
        b.function("Greet", |name: &str| println!("Hello, {name}!")).params(["name"]).group("people");
    })?;
    ophan_graph::install(&engine, ())?;
    let library = Library::new(&engine);

    let mut graph = Graph::new("Greeting");
    let begin = graph.add_node("Event/BeginPlay").id;
    let greet = graph.add_node("People/Greet").set_value("name", "world").id;
    graph.connect(&library, Link::new(Socket::new(begin, "Next"), Socket::new(greet, "In")))?;

    let compiled = library.analyze(&graph).compile()?;
    let class = engine.load(compiled.text())?.class(compiled.class_name())?;
    class.method::<(), ()>("Start")?.call(&class.create()?, ())?;
    Ok(())
}
