//! Where the panels are. Any tab can be dragged beside or among the others.

use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pane {
    Project,
    Scene,
    Viewport,
    Game,
    Inspector,
    Console,
    Costs,
    /// The editor of the file at this path.
    Document(String),
}

pub struct Dock {
    pub tree: Tree<Pane>,
}

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let [scene, project, middle, bottom, inspector] = [
            &[Pane::Scene][..],
            &[Pane::Project],
            &[Pane::Viewport, Pane::Game],
            &[Pane::Console, Pane::Costs],
            &[Pane::Inspector],
        ]
        .map(|panes| {
            let tabs = panes.iter().map(|pane| tiles.insert_pane(pane.clone())).collect();
            tiles.insert_tab_tile(tabs)
        });
        let left = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [scene, project], 0.5));
        let middle = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [middle, bottom], 0.75));
        let mut columns = Linear::new(LinearDir::Horizontal, vec![left, middle, inspector]);
        for (column, share) in [(left, 0.45), (middle, 1.95), (inspector, 0.6)] {
            columns.shares.set_share(column, share);
        }
        let root = tiles.insert_container(columns);
        Self { tree: Tree::new("dock", root, tiles) }
    }
}

impl Dock {
    /// Brings a tab to the front. A new one goes beside the viewport's.
    pub fn reveal(&mut self, pane: &Pane) {
        if self.tree.tiles.find_pane(pane).is_none() {
            let tiles = &mut self.tree.tiles;
            let group = tiles.find_pane(&Pane::Viewport).and_then(|viewport| tiles.parent_of(viewport));
            let tab = tiles.insert_pane(pane.clone());
            if let Some(Tile::Container(group)) = group.and_then(|group| tiles.get_mut(group)) {
                Container::add_child(group, tab);
            }
        }
        self.tree.make_active(|_: TileId, tile| matches!(tile, Tile::Pane(other) if other == pane));
    }

    pub fn has(&self, path: &str) -> bool {
        self.documents().any(|other| other == path)
    }

    /// The paths of the files that have a tab.
    pub fn documents(&self) -> impl Iterator<Item = &str> {
        self.tree.tiles.tiles().filter_map(|tile| match tile {
            Tile::Pane(Pane::Document(path)) => Some(path.as_str()),
            _ => None,
        })
    }

    pub fn close(&mut self, path: &str) {
        if let Some(tab) = self.tree.tiles.find_pane(&Pane::Document(path.into())) {
            self.tree.remove_recursively(tab);
        }
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(tab) = self.tree.tiles.find_pane(&Pane::Document(from.into())) {
            self.tree.tiles.insert(tab, Tile::Pane(Pane::Document(to.into())));
        }
    }

    /// Puts the panels back where they started, and keeps the files open.
    pub fn reset(&mut self) {
        let mut paths = Vec::from_iter(self.documents().map(String::from));
        paths.sort();
        *self = Self::default();
        paths.into_iter().for_each(|path| self.reveal(&Pane::Document(path)));
    }
}
