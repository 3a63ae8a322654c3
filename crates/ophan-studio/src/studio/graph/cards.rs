//! What the canvas needs to know of each node, worked out once for each edit rather than for each frame.

use std::collections::VecDeque;

use eframe::egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};
use ophan_graph::{Analysis, Graph, Library, Node, NodeId, Pin, PinType, Problem, Socket, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::studio::theme::{self, ROW_HEIGHT};

pub const HEADER_HEIGHT: f32 = 26.0;
/// The grid that nodes without a position are put on.
const CELL: Vec2 = vec2(260.0, 150.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

pub struct Card {
    pub id: NodeId,
    pub title: String,
    pub description: String,
    pub color: Color32,
    /// By [`Side`].
    pub ports: [Vec<Port>; 2],
    pub settings: Vec<String>,
    pub problems: Vec<Problem>,
    pub position: Pos2,
    /// From its position. This and the heights of its ports are guesses until it is first drawn.
    pub bounds: Rect,
}

pub struct Port {
    pub name: String,
    pub ty: PinType,
    /// Whether a value of another type would change its own.
    pub is_generic: bool,
    pub is_wired: bool,
    pub is_required: bool,
    pub default: Value,
    pub height: f32,
}

/// The indices of a card and of one of its ports, at the output and at the input.
pub type Wire = [(usize, usize); 2];

/// The cards are in the order of the graph's nodes.
#[derive(Default)]
pub struct Cards {
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub problems: Vec<Problem>,
    indices: FxHashMap<NodeId, usize>,
}

impl Cards {
    /// Keeps what was measured of the `earlier` ones.
    pub fn new(graph: &Graph, library: &Library, earlier: &Self) -> Self {
        let analysis = library.analyze(graph);
        let mut deck = Self {
            cards: graph.nodes.iter().map(|node| Card::new(node, library, &analysis)).collect(),
            wires: Vec::new(),
            problems: analysis.problems().into(),
            indices: graph.nodes.iter().enumerate().rev().map(|(index, node)| (node.id, index)).collect(),
        };
        for link in &graph.links {
            let ends = deck.plug(&link.from, Side::Output).zip(deck.plug(&link.to, Side::Input));
            deck.wires.extend(ends.map(Wire::from));
        }
        for problem in analysis.problems() {
            if let Some(index) = problem.node().and_then(|node| deck.index(node)) {
                deck.cards[index].problems.push(problem.clone());
            }
        }
        deck.cards.iter_mut().for_each(|card| card.measure(earlier.get(card.id)));
        deck
    }

    pub fn index(&self, id: NodeId) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    pub fn get(&self, id: NodeId) -> Option<&Card> {
        Some(&self.cards[self.index(id)?])
    }

    /// A wire to a pin that its node does not have gets a port all the same, so that it can be seen and removed.
    fn plug(&mut self, socket: &Socket, side: Side) -> Option<(usize, usize)> {
        let card = self.index(socket.node)?;
        let ports = &mut self.cards[card].ports[side as usize];
        let port = ports.iter().position(|port| port.name == socket.pin).unwrap_or_else(|| {
            ports.push(Port::new(&socket.pin, PinType::Any));
            ports.len() - 1
        });
        ports[port].is_wired = true;
        Some((card, port))
    }
}

impl Card {
    fn new(node: &Node, library: &Library, analysis: &Analysis) -> Self {
        let ty = analysis.node_type(node.id).or_else(|| library.get(&node.path));
        let port = |pin: &Pin| Port {
            is_generic: *pin.ty() == PinType::Any,
            is_required: pin.is_required(),
            default: pin
                .default_text()
                .and_then(|text| text.trim_end_matches(['f', 'F']).parse().ok())
                .unwrap_or_default(),
            ..Port::new(pin.name(), analysis.pin_type(node.id, pin))
        };
        Self {
            id: node.id,
            title: ty.map_or(&*node.path, |ty| ty.title()).into(),
            description: ty.map_or("", |ty| ty.description()).into(),
            color: ty.map_or(theme::RAISED, |ty| theme::srgb(ty.color())),
            ports: ty
                .map(|ty| [ty.inputs(), ty.outputs()].map(|pins| pins.iter().map(port).collect()))
                .unwrap_or_default(),
            settings: ty.iter().flat_map(|ty| ty.settings()).map(ToString::to_string).collect(),
            problems: Vec::new(),
            position: node.position.unwrap_or_default().into(),
            bounds: Rect::NOTHING,
        }
    }

    fn measure(&mut self, earlier: Option<&Self>) {
        let top_of_row = |row: usize| HEADER_HEIGHT + (ROW_HEIGHT + 4.0) * row as f32;
        let rows = self.ports[0].len().max(self.ports[1].len()) + self.settings.len();
        self.bounds = earlier.map_or(Rect::from_min_max(Pos2::ZERO, pos2(180.0, top_of_row(rows))), |it| it.bounds);
        for (side, ports) in self.ports.iter_mut().enumerate() {
            for (row, port) in ports.iter_mut().enumerate() {
                let measured = earlier.and_then(|card| card.ports[side].get(row));
                port.height = measured.map_or(top_of_row(row) + ROW_HEIGHT / 2.0, |port| port.height);
            }
        }
    }

    pub fn rect(&self) -> Rect {
        self.bounds.translate(self.position.to_vec2())
    }

    pub fn port(&self, side: Side, index: usize) -> &Port {
        &self.ports[side as usize][index]
    }

    pub fn port_position(&self, side: Side, index: usize) -> Pos2 {
        let x = if side == Side::Input { self.bounds.left() } else { self.bounds.right() };
        self.position + vec2(x, self.port(side, index).height)
    }

    pub fn has_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }
}

impl Port {
    fn new(name: &str, ty: PinType) -> Self {
        let (name, default) = (name.into(), Value::Null);
        Self { name, ty, is_generic: false, is_wired: false, is_required: false, default, height: 0.0 }
    }

    pub fn color(&self) -> Color32 {
        theme::srgb(self.ty.color())
    }
}

/// Gives a position to each node that has none, so that wires run from left to right.
pub fn arrange(graph: &mut Graph) {
    let mut neighbours = FxHashMap::<NodeId, Vec<(NodeId, i32)>>::default();
    for link in &graph.links {
        neighbours.entry(link.from.node).or_default().push((link.to.node, 1));
        neighbours.entry(link.to.node).or_default().push((link.from.node, -1));
    }
    let lowest = graph.nodes.iter().filter_map(|node| node.position).map(|[_, y]| y + CELL.y).reduce(f32::max);
    let (mut top, mut places) = (lowest.unwrap_or(0.0), FxHashMap::default());
    let mut seen: FxHashSet<_> = graph.nodes.iter().filter(|it| it.position.is_some()).map(|it| it.id).collect();
    for first in &graph.nodes {
        let mut queue = VecDeque::from_iter(seen.insert(first.id).then_some((first.id, 0)));
        let mut heights = FxHashMap::<i32, f32>::default();
        while let Some((id, column)) = queue.pop_front() {
            let height = heights.entry(column).or_insert(top);
            places.insert(id, [column as f32 * CELL.x, *height]);
            *height += CELL.y;
            let new = neighbours.get(&id).into_iter().flatten().filter(|(next, _)| seen.insert(*next));
            queue.extend(new.map(|&(next, step)| (next, column + step)));
        }
        top = heights.into_values().fold(top, f32::max);
    }
    for node in &mut graph.nodes {
        node.position = node.position.or_else(|| places.get(&node.id).copied());
    }
}
