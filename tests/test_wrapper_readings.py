"""Senses are found by name, and a bad reading leaves the ledger whole."""

import traceback
from collections import OrderedDict
from types import MappingProxyType

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from scripted import FourValued, Scripted, Still, rewards, series

import iga


def image(level):
    pixels = np.zeros((84, 84, 3), np.uint8)
    pixels[3, 6, 0] = level
    return pixels


@pytest.mark.parametrize(
    ("sense", "obs", "info"),
    [
        ("a.b", None, lambda n: {"a": {"b": n}}),
        ("b", None, lambda n: {"a": OrderedDict(b=n)}),
        ("a.b", None, lambda n: MappingProxyType({"a": MappingProxyType({"b": n})})),
        ("joint.torque", None, lambda n: {"joint": 0, "joint.torque": n}),
        ("joint[0]", None, lambda n: {"joint[0]": n}),
        ('"motor heat"', None, lambda n: {"motor heat": n}),
        ("pos[1]", None, lambda n: {"pos": np.array([0, n])}),
        ("pos[-1]", None, lambda n: {"pos": np.array([0, n])}),
        ("pos[1]", None, lambda n: {"pos": (0, n)}),
        ("legs[1].load", None, lambda n: {"legs": [{"load": 0}, {"load": n}]}),
        ("motors[7]", None, lambda n: {"motors": {7: n}}),
        ("grid[1,0]", None, lambda n: {"grid": np.array([[0, n], [0, 0]]).T}),
        ("grid[0][1]", None, lambda n: {"grid": np.array([[0, n], [0, 0]], ">f4")}),
        ("obs", lambda n: n, None),
        ("obs[2]", lambda n: np.array([n, 0, 0], np.float32)[::-1], None),
        ("obs[2]", lambda n: np.array([0, 0, n], np.float16), None),
        ("obs[*]", lambda n: np.array([0, 0, n]), None),
        ("obs.key", lambda n: {"key": n, "mission": "go"}, None),
        ("obs[1][0]", lambda n: (0, np.array([n, 0])), None),
        ("obs.image[3,6,0]", lambda n: {"image": image(n)}, None),
        ("image[3,6,0]", lambda n: {"image": image(n)}, None),
    ],
)
def test_a_path_finds_its_number(sense, obs, info):
    def show(level):
        inner.obs, inner.info = obs(level) if obs else 0, info(level) if info else {}

    inner = Still()
    env = iga.wrap(inner, f"grow {sense}")
    show(1)
    env.reset()
    show(4)
    assert env.step(0)[1] == 3


def test_tensors_are_read_like_arrays():
    import torch

    inner = Still(torch.zeros(3), {"y": torch.tensor(0.0)})
    env = iga.wrap(inner, "grow obs[1]\ngrow y")
    env.reset()
    inner.obs, inner.info = torch.tensor([0.0, 2.0, 0.0]), {"y": torch.tensor(1.0)}
    assert env.step(0)[1] == 3


def test_a_channel_outranks_an_info_key_of_its_name():
    env = iga.wrap(Scripted([0, 1]), "grow x", channels={"x": lambda obs, info: 5 * info["x"]})
    env.reset()
    assert env.step(0)[1] == 5


def test_a_huge_or_circular_info_does_not_hide_its_other_keys():
    info = {"scan": [0] * 200_000}
    info.update(dict.fromkeys("abcdefgh", info), x=0)
    env = iga.wrap(Still(info=info), "grow x\ngrow scan[150000]")
    env.reset()
    info["x"], info["scan"][150_000] = 1, 2
    assert env.step(0)[1] == 3


def test_minigrid_is_read_from_its_dict_observation():
    import minigrid  # noqa: F401 - registers its ids

    env = iga.wrap(gymnasium.make("MiniGrid-Empty-5x5-v0"), "grow direction\ngrow image[3,6,0]")
    env.reset(seed=0)
    assert env.step(env.unwrapped.actions.right)[1] == 1
    assert env.wants == "grow obs.direction\ngrow obs.image[3,6,0]\n"


def test_a_misspelt_sense_is_refused_at_the_first_step_with_a_suggestion():
    env = iga.wrap(Still(info={"battery": 1}), "keep batery above 0.3")
    env.reset()
    with pytest.raises(iga.WantsError, match=r"(?s)line 1.*did you mean `battery`"):
        env.step(0)


def test_declared_senses_are_checked_before_any_step():
    with pytest.raises(iga.WantsError, match=r"did you mean `inventory\.wood`"):
        iga.wrap(gymnasium.make("iga/Crafter-v0"), "grow wod")
    assert iga.wrap(gymnasium.make("iga/Crafter-v0"), "grow wood").wants == "grow inventory.wood\n"


ONES = [
    *(kind(1) for kind in (np.float32, np.float16, np.int8, np.uint64, np.bool_, bool, int)),
    np.array(1.0),
    np.array([1]),
    np.array([[True]]),
]


@pytest.mark.parametrize("one", ONES, ids=repr)
@pytest.mark.parametrize("channels", [None, {"x": lambda obs, info: info["x"]}])
def test_anything_that_holds_one_number_is_a_reading(one, channels):
    env = iga.wrap(Scripted([{"x": 0}, {"x": one}]), "grow x", channels=channels)
    env.reset()
    assert env.step(0)[1] == 1


BAD = [np.nan, np.inf, None, "0.5", np.str_("1"), np.array(["1"]), np.ones(2), [1, 2], 1j, 10**400]


@pytest.mark.parametrize("info", [{}, *({"b": it} for it in BAD)], ids=lambda it: repr(it)[:30])
def test_a_bad_reading_names_sense_and_step_and_changes_nothing(info):
    life = [{"x": 0, "b": 80}, {"x": 1, "b": 80}, {"x": 9, **info}, {"x": 2, "b": 80}]
    env = iga.wrap(Scripted(life), "grow x\nkeep b above 30")
    env.reset()
    env.step(0)
    before = env.state_dict()
    with pytest.raises(iga.ReadingError, match=r"sense `b` .* at step 2"):
        env.step(0)
    assert env.state_dict() == before
    assert env.step(0)[1] == 1


@pytest.mark.parametrize("bad", [None, "low", np.ones(2), np.nan], ids=repr)
def test_a_bad_first_reading_is_not_mistaken_for_an_unknown_sense(bad):
    env = iga.wrap(FourValued([{}, {"b": bad}]), "keep b above 30")
    env.reset()
    with pytest.raises(iga.ReadingError, match=r"sense `b` read .* at step 1"):
        env.step(0)


@pytest.mark.parametrize(
    "channel",
    [
        lambda obs, info: info["x"],
        lambda obs, info: info.get("x", 0),
        lambda obs, info: info.get("x") + 0,
        lambda obs, info: info["x"] if "x" in info else 0,  # noqa: SIM401
        lambda obs, info: info["x"] if info else 0,
        lambda obs, info: 0 if info == {} else info["x"],
        lambda obs, info: {"x": 0, **info}["x"],
        lambda obs, info: info.copy().get("x", 0),
        lambda obs, info: sum(value for key, value in info.items() if key == "x"),
    ],
)
def test_a_channel_that_touches_an_empty_reset_info_gives_no_reading(channel):
    env = iga.wrap(FourValued([0, 100, 101]), "grow y", channels={"y": channel})
    env.reset()
    assert rewards(env, 2) == [0, 1]


def test_a_default_for_a_key_that_the_reset_lacks_is_no_reading():
    life = [{"level": 1}, 100, 101]
    env = iga.wrap(Scripted(life), "grow y", channels={"y": lambda obs, info: info.get("x", 0)})
    env.reset()
    assert rewards(env, 2) == [0, 1]


def test_a_channel_that_needs_no_info_reads_at_reset():
    env = iga.wrap(FourValued([0, 100]), "grow y", channels={"y": lambda obs, info: obs[0]})
    env.reset()
    assert env.step(0)[1] == 100


class Unplugged(Exception):
    pass


@pytest.mark.parametrize("hook", ["channels", "success", "imagine"])
def test_a_callbacks_exception_keeps_its_type_and_traceback(hook):
    def flaky(*args):
        if inner.clock == 2:
            raise Unplugged
        return {} if hook == "imagine" else 1

    inner = Scripted([0, 1, 2], ending="terminated" if hook == "success" else None)
    options = {hook: {"y": flaky} if hook == "channels" else flaky}
    env = iga.wrap(inner, "grow x\ngrow y" if hook == "channels" else "grow x", **options)
    env.reset()
    env.step(0)
    before = env.ledger_key(), env.audit(), env.trace
    with pytest.raises(Unplugged) as caught:
        env.step(0)
    assert traceback.extract_tb(caught.tb)[-1].name == "flaky"
    assert (env.ledger_key(), env.audit(), env.trace) == before


def test_nothing_is_paid_across_a_reset_that_failed():
    env = iga.wrap(Scripted([0, 1], [np.nan, 50, 51]), "grow x")
    env.reset()
    with pytest.raises(iga.ReadingError, match="at step 0"):
        env.reset()
    assert rewards(env, 2) == [0, 1]


@pytest.mark.parametrize(
    ("space", "kind"),
    [
        (spaces.Box(-1, 1, (3,), np.float64), spaces.Box),
        (spaces.Box(0, 9, (3,), np.int64), spaces.Box),
        (spaces.Box(0, 1, ()), spaces.Box),
        (spaces.MultiBinary(3), spaces.Box),
        (spaces.Discrete(4, start=-1), spaces.Box),
        (spaces.MultiDiscrete([[200, 3], [200, 5]], np.uint8), spaces.Box),
        (spaces.Box(0, 255, (8, 8, 3), np.uint8), spaces.Dict),
        (spaces.Dict(z=spaces.Discrete(3), a=spaces.Box(0, 1, (2,))), spaces.Dict),
        (spaces.Tuple([spaces.Discrete(3)]), spaces.Tuple),
    ],
    ids=str,
)
def test_every_kind_of_observation_can_show_the_agenda(space, kind):
    space.seed(0)
    obs = space.sample()

    def make():
        return Still(obs, {"x": 0.5}, space)

    wants = "keep x above 1 worst 0"
    single = iga.wrap(make(), wants, observe=True)
    vector = iga.wrap(gymnasium.vector.SyncVectorEnv([make] * 3), wants, observe=True)
    assert isinstance(single.observation_space, kind)
    assert vector.single_observation_space == single.observation_space
    for shown in vector.reset()[0], vector.step([0, 0, 0])[0]:
        assert shown in vector.observation_space
    for shown in single.reset()[0], single.step(0)[0]:
        assert shown in single.observation_space
        if kind is spaces.Box:
            np.testing.assert_array_equal(shown[:-2], spaces.flatten(space, obs))
        features = (
            shown["agenda"] if kind is spaces.Dict else shown[-1] if kind is spaces.Tuple else shown
        )
        assert list(features[-2:]) == [1, 0.5]


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_edit_cannot_widen_the_observation_or_move_a_want(has_begun):
    life = series(a=[0, 0, 0], b=0.5, c=0)
    env = iga.wrap(Scripted(life), "keep a above 1 worst 0\nkeep b above 1 worst 0", observe=True)
    if has_begun:
        env.reset()
    before = env.state_dict()
    with pytest.raises(iga.WantsError, match="observe=True"):
        env.edit("grow c")
    assert env.state_dict() == before
    env.drop("a")
    assert list(env.reset()[0][1:]) == [0, 0, 1, 0.5]
    env.edit("keep a above 2 worst -2")
    assert list(env.step(0)[0][1:]) == [1, 0.5, 1, 0.5]


def test_observing_needs_a_known_width_and_space():
    with pytest.raises(iga.WantsError, match="how many wants"):
        iga.wrap(Scripted([0, 1]), "grow bag.*", observe=True)
    with pytest.raises(TypeError, match="observation_space"):
        iga.wrap(FourValued([0, 1]), "grow x", observe=True)
