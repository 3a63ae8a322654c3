//! Binds a whole module at once. Names, defaults and doc comments come from the Rust.

#[ophan::module(namespace = "Forge")]
mod forge {
    use ophan::Bind;

    /// The most that a blade can be sharpened to.
    pub const KEENEST: i32 = 10;

    /// What a blade is made of.
    #[derive(Bind, Clone, Copy)]
    pub enum Metal {
        Iron = 2,
        /// Rare, and worth the search.
        Silver = 5,
    }

    /// A price in two coins.
    #[derive(Bind, Clone, Copy)]
    #[ophan(plain)]
    pub struct Price {
        pub gold: u32,
        pub copper: u32,
    }

    /// A weapon.
    #[derive(Bind)]
    #[ophan(name = "Blade")]
    pub struct Sword {
        /// What its owner calls it.
        pub title: String,
        #[ophan(readonly)]
        pub metal: Metal,
        edge: i32,
    }

    #[ophan::methods]
    impl Sword {
        pub fn new(title: &str, #[ophan(default = "Forge::Iron")] metal: Metal) -> Self {
            Self { title: title.to_owned(), metal, edge: 1 }
        }

        /// Fails once the blade can take no more.
        pub fn sharpen(&mut self, #[ophan(default = "1")] strokes: i32) -> Result<(), String> {
            if strokes > KEENEST - self.edge {
                return Err(format!("{} would break", self.title));
            }
            self.edge += strokes;
            Ok(())
        }

        #[ophan(getter)]
        pub fn damage(&self) -> i32 {
            self.edge * self.metal as i32
        }
    }

    /// What a smith would pay for it.
    pub fn appraise(sword: &Sword) -> Price {
        let copper = 7 * sword.damage().unsigned_abs();
        Price { gold: copper / 100, copper: copper % 100 }
    }
}

pub fn main() -> ophan::Result<()> {
    let engine = ophan::Engine::new();
    engine.bind(forge::bind)?;
    let module = engine.load(
        r#"using namespace Forge;
        string haggle() {
            Blade blade("Moonlight", Silver);
            blade.sharpen(strokes: 4);
            try { blade.sharpen(KEENEST); } catch { blade.title += " (" + getExceptionInfo() + ")"; }
            Price price = appraise(blade);
            return blade.title + ": " + price.gold + "g " + price.copper + "c";
        }"#,
    )?;
    let offer = module.function::<(), String>("haggle")?.call(())?;
    assert_eq!(offer, "Moonlight (Moonlight would break): 1g 75c");
    println!("{offer}");
    Ok(())
}
