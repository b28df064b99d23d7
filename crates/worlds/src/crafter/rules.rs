//! Items, actions, recipes and achievements, as data.

use super::map::{Direction, Material};

/// Declares an enum beside the list of its variants' names.
macro_rules! named {
    ($(#[$doc:meta])* $names:ident, $kind:ident { $($variant:ident = $name:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub(super) enum $kind { $($variant,)* }

        $(#[$doc])*
        pub const $names: [&str; [$($name),*].len()] = [$($name),*];
    };
}

named! {
    /// The sixteen counters, in the order that observations show them.
    ITEMS, Item {
        Health = "health",
        Food = "food",
        Drink = "drink",
        Energy = "energy",
        Sapling = "sapling",
        Wood = "wood",
        Stone = "stone",
        Coal = "coal",
        Iron = "iron",
        Diamond = "diamond",
        WoodPickaxe = "wood_pickaxe",
        StonePickaxe = "stone_pickaxe",
        IronPickaxe = "iron_pickaxe",
        WoodSword = "wood_sword",
        StoneSword = "stone_sword",
        IronSword = "iron_sword",
    }
}

named! {
    /// The 22 achievements, in the order of their measures.
    ACHIEVEMENTS, Achievement {
        CollectCoal = "collect_coal",
        CollectDiamond = "collect_diamond",
        CollectDrink = "collect_drink",
        CollectIron = "collect_iron",
        CollectSapling = "collect_sapling",
        CollectStone = "collect_stone",
        CollectWood = "collect_wood",
        DefeatSkeleton = "defeat_skeleton",
        DefeatZombie = "defeat_zombie",
        EatCow = "eat_cow",
        EatPlant = "eat_plant",
        MakeIronPickaxe = "make_iron_pickaxe",
        MakeIronSword = "make_iron_sword",
        MakeStonePickaxe = "make_stone_pickaxe",
        MakeStoneSword = "make_stone_sword",
        MakeWoodPickaxe = "make_wood_pickaxe",
        MakeWoodSword = "make_wood_sword",
        PlaceFurnace = "place_furnace",
        PlacePlant = "place_plant",
        PlaceStone = "place_stone",
        PlaceTable = "place_table",
        WakeUp = "wake_up",
    }
}

named! {
    /// What can kill the player, in the order of the `death` measures.
    HARMS, Harm {
        Thirst = "thirst",
        Hunger = "hunger",
        Fatigue = "fatigue",
        Zombie = "zombie",
        Arrow = "arrow",
        Lava = "lava",
    }
}

/// The most that a counter holds.
pub(super) const FULL: i8 = 9;
/// Health, food, drink and energy lead the counters.
pub(super) const VITALS: usize = 4;

pub(super) type Cost = &'static [(Item, i8)];

/// What an action asks of the player.
#[derive(Clone, Copy)]
pub(super) enum Deed {
    Wait,
    Move(Direction),
    Use,
    Sleep,
    /// What it costs, the ground that takes it, and the material it becomes; none for a plant.
    Place(Cost, &'static [Material], Option<Material>, Achievement),
    /// What it costs, what must stand beside the player, and the tool it gives.
    Make(Cost, &'static [Material], Item, Achievement),
}

#[rustfmt::skip]
pub(super) static ACTIONS: [(&str, Deed); 17] = {
    use {Achievement::*, Deed::*, Direction::*, Item::*, Material as M};
    const LAND: &[M] = &[M::Grass, M::Sand, M::Path];
    const LAND_OR_LIQUID: &[M] = &[M::Grass, M::Sand, M::Path, M::Water, M::Lava];
    const BENCH: &[M] = &[M::Table];
    const FORGE: &[M] = &[M::Table, M::Furnace];
    [
        ("noop", Wait),
        ("move_left", Move(Left)),
        ("move_right", Move(Right)),
        ("move_up", Move(Up)),
        ("move_down", Move(Down)),
        ("do", Use),
        ("sleep", Sleep),
        ("place_stone", Place(&[(Stone, 1)], LAND_OR_LIQUID, Some(M::Stone), PlaceStone)),
        ("place_table", Place(&[(Wood, 2)], LAND, Some(M::Table), PlaceTable)),
        ("place_furnace", Place(&[(Stone, 4)], LAND, Some(M::Furnace), PlaceFurnace)),
        ("place_plant", Place(&[(Sapling, 1)], &[M::Grass], None, PlacePlant)),
        ("make_wood_pickaxe", Make(&[(Wood, 1)], BENCH, WoodPickaxe, MakeWoodPickaxe)),
        ("make_stone_pickaxe", Make(&[(Wood, 1), (Stone, 1)], BENCH, StonePickaxe, MakeStonePickaxe)),
        ("make_iron_pickaxe", Make(&[(Wood, 1), (Coal, 1), (Iron, 1)], FORGE, IronPickaxe, MakeIronPickaxe)),
        ("make_wood_sword", Make(&[(Wood, 1)], BENCH, WoodSword, MakeWoodSword)),
        ("make_stone_sword", Make(&[(Wood, 1), (Stone, 1)], BENCH, StoneSword, MakeStoneSword)),
        ("make_iron_sword", Make(&[(Wood, 1), (Coal, 1), (Iron, 1)], FORGE, IronSword, MakeIronSword)),
    ]
};

/// What working a material yields.
pub(super) struct Harvest {
    pub tool: Option<Item>,
    pub gives: Item,
    pub chance: f64,
    pub leaves: Material,
    pub earns: Achievement,
}

pub(super) fn harvest(material: Material) -> Option<Harvest> {
    use {Achievement::*, Item::*, Material as M};
    let (tool, gives, chance, leaves, earns) = match material {
        M::Grass => (None, Sapling, 0.1, M::Grass, CollectSapling),
        M::Water => (None, Drink, 1.0, M::Water, CollectDrink),
        M::Tree => (None, Wood, 1.0, M::Grass, CollectWood),
        M::Stone => (Some(WoodPickaxe), Stone, 1.0, M::Path, CollectStone),
        M::Coal => (Some(WoodPickaxe), Coal, 1.0, M::Path, CollectCoal),
        M::Iron => (Some(StonePickaxe), Iron, 1.0, M::Path, CollectIron),
        M::Diamond => (Some(IronPickaxe), Diamond, 1.0, M::Path, CollectDiamond),
        _ => return None,
    };
    Some(Harvest {
        tool,
        gives,
        chance,
        leaves,
        earns,
    })
}

/// Each sword's damage, best first. A bare hand does 1.
pub(super) const SWORDS: [(Item, u8); 3] = [
    (Item::IronSword, 5),
    (Item::StoneSword, 3),
    (Item::WoodSword, 2),
];
