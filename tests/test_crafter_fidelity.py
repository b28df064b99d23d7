"""Our Crafter and the ``crafter`` package, put in the same situations."""

# ruff: noqa: E501

import crafter
import gymnasium
import numpy as np
import pytest
from crafter import objects

from iga.envs import CRAFTER_THINGS, PackageCrafter, WorldEnv, crafter_score

ACTIONS = crafter.constants.actions
GROUNDS = dict(zip(",_.L~#TcidBF", CRAFTER_THINGS, strict=False))
ARROWS = {"<": (-1, 0), ">": (1, 0), "^": (0, -1), "v": (0, 1)}
FACED = 63
# At this hour no lone zombie vanishes for 60 steps.
NIGHT = 170
PICKAXES = {"wood_pickaxe": 1, "stone_pickaxe": 1, "iron_pickaxe": 1}
STOCK = {"wood": 9, "stone": 9, "coal": 9, "iron": 9}
TOOLS = " ".join(name for name in ACTIONS if name.startswith("make_"))


def figure(letter, world, place, player):
    if letter in ARROWS:
        return objects.Arrow(world, place, np.array(ARROWS[letter]))
    if letter in "ZS":
        return (objects.Zombie if letter == "Z" else objects.Skeleton)(world, place, player)
    if letter == "C":
        return objects.Cow(world, place)
    plant = objects.Plant(world, place)
    plant.grown = 301 if letter == "P" else 0
    return plant


@pytest.fixture(scope="module")
def package():
    return PackageCrafter()


@pytest.fixture
def stage(package, monkeypatch):
    """Makes both games start their lives in one scene."""

    def stage(rows, inventory=None, time_of_day=0):
        def build(world, player):
            world._mat_map[:] = world._mat_ids["sand"]
            for y, row in enumerate(rows):
                for x, letter in enumerate(row):
                    if letter in GROUNDS:
                        world[x, y] = GROUNDS[letter]
                    elif letter == "@":
                        world.move(player, (x, y))
                    else:
                        world.add(figure(letter, world, (x, y), player))
            player.inventory.update(inventory or {})
            player._last_health = package.game._last_health = player.health
            package.game._step = time_of_day
            package.game._update_time()

        monkeypatch.setattr(crafter.worldgen, "generate_world", build)
        scene = {"map": rows, "inventory": inventory or {}, "time_of_day": time_of_day}
        return WorldEnv("crafter", scene=scene), package

    return stage


def play_both(ours, theirs, actions):
    """Checks that every step agrees, and returns our last info."""
    (view, info), (their_view, _) = ours.reset(seed=0), theirs.reset(seed=0)
    assert view.tolist() == their_view.tolist()
    for step, action in enumerate(actions):
        if ACTIONS[action] == "do" and CRAFTER_THINGS[view[FACED]] == "grass":
            continue  # Saplings come by chance.
        view, *outcome, info = ours.step(action)
        their_view, *their_outcome, their_info = theirs.step(action)
        assert (step, view.tolist(), outcome) == (step, their_view.tolist(), their_outcome)
        assert info["daylight"] == pytest.approx(their_info.pop("daylight"))
        assert {key: info[key] for key in their_info} == their_info
        if outcome[1]:
            break
    return info


def script(text):
    """Action indices from words such as ``do noop*20``."""
    counted = (word.partition("*") for word in text.split())
    return [ACTIONS.index(name) for name, _, times in counted for _ in range(int(times or 1))]


def cage(letter):
    return ["#@#", f"#{letter}#", "###"]


# Each has a map, an inventory, a script, and all the achievements and deaths that it ends with.
# fmt: off
SITUATIONS = {
    "wood": (["@", "T", "T"], {}, "do move_down do", "collect_wood"),
    "drink": (["@", "~"], {"drink": 2}, "noop*15 do noop*30 do*9", "collect_drink"),
    "bare hands mine nothing": (["c@i", ".#."], {}, "do move_left do move_right do", ""),
    "wood pickaxe": (["c@i", ".#."], {"wood_pickaxe": 1}, "do move_left do move_right do", "collect_stone collect_coal"),
    "stone pickaxe": (["d@i", ".#."], {"stone_pickaxe": 1}, "do move_left do move_right do", "collect_iron"),
    "iron pickaxe": (["@", "d"], PICKAXES, "do", "collect_diamond"),
    "no table": (["....", ".@.B"], STOCK, TOOLS, ""),
    "table": (["B..", ".@."], STOCK, TOOLS, "make_wood_pickaxe make_stone_pickaxe make_wood_sword make_stone_sword"),
    "table and furnace": (["B..", ".@F"], STOCK, TOOLS, TOOLS),
    "nothing to craft with": (["B..", ".@F"], {"stone": 1, "coal": 1, "iron": 1}, TOOLS, ""),
    "no crafting on the top row": (["B@F"], STOCK, TOOLS, ""),
    "building": (["..@..", "..~.."], STOCK, "place_table place_stone move_left place_table move_right place_furnace", "place_stone place_table place_furnace"),
    "farming": ([".@~", ".,."], {"sapling": 2}, "place_plant*2 do move_right " + "do noop*29 " * 9 + "noop*20 move_down " + "do " * 20, "place_plant collect_drink eat_plant"),
    "a cow tramples a plant": (["@#.", "pC#", "##."], {}, "noop*3", ""),
    "cow": (cage("C"), {"food": 1}, "noop*10 do*3 noop*30", "eat_cow"),
    "zombie by hand": (cage("Z"), {}, "noop*2 do*5 noop*30", "defeat_zombie"),
    "wood sword": (cage("Z"), {"wood_sword": 1}, "do*4", "defeat_zombie"),
    "stone sword": (cage("Z"), {"wood_sword": 1, "stone_sword": 1}, "do*3", "defeat_zombie"),
    "a dying zombie still bites": (cage("Z"), {"iron_sword": 1, "health": 2}, "do", "defeat_zombie zombie"),
    "bitten in sleep": (cage("Z"), {"energy": 1}, "sleep*12", "zombie"),
    "skeleton": (cage("S"), {}, "do*4", "defeat_skeleton"),
    "arrows": (["v.v..", "~..B<", "L.p..", "@.F.<", "..^.."], {"health": 2}, "noop*5", "arrow"),
    "a crowd of over a hundred": (["v" * 13, "p" * 13, *["<>" * 6 + "<", "." * 13] * 7, ">>>...@...<<<"], {}, "noop*4", ""),
    "far things stand still": ([">" + "." * 17 + "@"], {}, "noop*5 move_left noop*20", ""),
    "sleep": (["@"], {"energy": 5, "health": 3}, "noop*7 sleep move_right*60", "wake_up"),
    "lava": (["@L"], {}, "move_right", "lava"),
    "healing as lava burns": (["@L"], {"health": 5}, "noop*25 move_right noop*5 move_up", "lava"),
    "thirst": (["@"], {}, "noop*400", "thirst"),
    "hunger": (["@", "~"], {"food": 1}, "do*400", "collect_drink hunger"),
    "fatigue": (["@"], {"energy": 0, "health": 2}, "noop*400", "fatigue"),
    "starving in sleep": (["@"], {"energy": 0, "food": 0}, "sleep*60", ""),
}
# fmt: on


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_scripted_situation_plays_out_the_same(stage, name):
    rows, inventory, actions, expected = SITUATIONS[name]
    info = play_both(*stage(rows, inventory, NIGHT), script(actions))
    marks = {mark for mark, value in (info["achievements"] | info["death"]).items() if value}
    assert marks == set(expected.split())


def test_random_play_in_random_yards_plays_out_the_same(stage):
    # The yards are too small for anything to spawn in them.
    random = np.random.default_rng(0)
    earned = set()
    for _ in range(40):
        yard = np.full((6, 6), random.choice(list("BF")))
        yard[1:5, 1:5] = random.choice(list(",,,__..~~##TTcidBFLpP"), (4, 4))
        yard[tuple(random.integers(2, 4, 2))] = "@"
        counts = random.integers(0, 10, 16) * (random.random(16) < 0.7)
        inventory = dict(zip(crafter.constants.items, counts.tolist(), strict=True)) | {"health": 9}
        cropped = yard[random.integers(2) :, random.integers(2) :]
        games = stage(["".join(row) for row in cropped], inventory, int(random.integers(300)))
        actions = random.choice([*range(17), 1, 2, 3, 4, 5, 5, 5, 5], 200).tolist()
        earned |= {name for name, won in play_both(*games, actions)["achievements"].items() if won}
    assert len(earned) >= 17


@pytest.mark.parametrize("animal", "CZS")
def test_an_animal_moves_and_attacks_alike_on_average(stage, animal):
    rows = ["#########", f"#{animal}..#...#", "#.......#", "#...@...#", "#..~....#", "#########"]

    def life(env, seed):
        env.reset(seed=seed)
        views = np.array([env.step(0)[0] for _ in range(14)])
        row, column = np.divmod(np.argmax(views[:, :FACED] == CRAFTER_THINGS.index(kind), 1), 9)
        moves = np.count_nonzero(np.diff(row) | np.diff(column))
        return [row.mean(), column.mean(), moves, views[:, -16].mean()]

    kind = {"C": "cow", "Z": "zombie", "S": "skeleton"}[animal]
    ours, theirs = (
        np.array([life(env, seed) for seed in range(200)]) for env in stage(rows, {}, NIGHT)
    )
    error = np.sqrt((ours.var(0) + theirs.var(0)) / len(ours))
    assert np.all(np.abs(ours.mean(0) - theirs.mean(0)) <= 4 * error)


def test_actions_and_info_keys_are_the_packages():
    env = gymnasium.make("iga/Crafter-v0")
    _, info = env.reset()
    assert env.metadata["actions"] == ACTIONS
    assert list(info["inventory"]) == list(crafter.constants.items)
    assert list(info["achievements"]) == crafter.constants.achievements


def test_the_package_can_show_its_own_pixels(stage):
    stage(["@"])
    env = gymnasium.make("iga/PackageCrafter-v0", pixels=True, life_cap=1, render_mode="rgb_array")
    env.reset(seed=0)
    picture, _, terminated, truncated, _ = env.step(0)
    assert picture in gymnasium.make("iga/CrafterPixels-v0").observation_space
    assert np.array_equal(picture, env.render())
    assert (terminated, truncated) == (False, True)


def test_the_package_can_show_its_pixels_with_our_symbols():
    def seen(**options):
        env = PackageCrafter(map_side=16, **options)
        env.reset(seed=0)
        observation = env.step(5)[0]
        assert observation in env.observation_space
        return observation

    both = seen(pixels=True, with_symbols=True)
    assert np.array_equal(both["pixels"], seen(pixels=True))
    assert np.array_equal(both["symbols"], seen())
    with pytest.raises(ValueError, match="map_side is 0"):
        PackageCrafter(map_side=0)


def test_the_score_refuses_percentages():
    assert crafter_score([1.0] * 22) == pytest.approx(100)
    with pytest.raises(ValueError, match="divide percentages by 100"):
        crafter_score([50.0])
