"""Wants can be tried on a recorded log."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

import iga

WANTS = "keep x above 1 worst 0\ngrow boxes"
LOG = {"x": [0, 0.5, 1, 1, 0.5], "boxes": [0, 2, 2, 7, 8], "truncated": [0, 0, 1, 0, 0]}


@pytest.mark.parametrize("log", [LOG, pd.DataFrame(LOG, index=list("edcba")).convert_dtypes()])
def test_a_log_is_paid_life_by_life(log):
    score = iga.score(WANTS, log)
    assert list(score.rewards) == [0, 2.5, 0.5, 0, 0.5]
    assert (list(score.returns), score.total) == ([3, 0.5], 3.5)
    assert score.pay == {"keep x": 0.5, "grow boxes": 3}
    assert score.in_range == {"keep x": pytest.approx(1 / 3)}
    assert score.audit.ok
    assert "33.3%" in str(score)


def test_a_log_is_paid_as_the_environment_was():
    wants = "keep obs[2] between -0.05 and 0.05\ngrow obs[0] by 0.1"
    env = iga.wrap(gymnasium.make("CartPole-v1"), wants, success=False)
    env.action_space.seed(0)
    rows = [(env.reset(seed=0)[0], 0.0, False)]
    for _ in range(200):
        rows.append(env.step(env.action_space.sample())[:3])
        if rows[-1][2]:
            rows.append((env.reset()[0], 0.0, False))
    obs, rewards, terminated = map(np.array, zip(*rows, strict=True))
    for log in {"obs": obs}, pd.DataFrame(obs, columns=[f"obs[{n}]" for n in range(4)]):
        score = iga.score(wants, log, terminated=terminated, success=False)
        np.testing.assert_array_equal(score.rewards, rewards)


def test_nested_and_dotted_columns_match_patterns():
    log = {"bag": {"wood": [0, 1], "coal": [0, 2]}, "bag.iron": [0, 4], "note": ["a", "b"]}
    assert iga.score("grow bag.*", log).total == 7


def test_a_termination_is_death_unless_it_is_explained():
    log = {"x": [1, 1], "done": [False, True]}
    with pytest.warns(UserWarning, match="success="):
        assert iga.score("keep x above 1", log, terminated="done").total < 0
    for success in True, "done", [False, True]:
        assert iga.score("keep x above 1", log, terminated="done", success=success).total == 0
    assert iga.score("keep x above 1", {**log, "is_success": [0, 1]}, terminated="done").total == 0


@pytest.mark.parametrize(
    ("log", "options", "error", "message"),
    [
        ({"x": [0, 1, np.nan]}, {}, iga.ReadingError, "row 2 .*`x`"),
        ({"x": [0, "n/a", 1]}, {}, iga.ReadingError, "`x` read 'n/a' in row 1"),
        ({"x": [0, None]}, {}, iga.ReadingError, "`x` read None in row 1"),
        ({"xx": [0, 1]}, {}, iga.WantsError, "did you mean `xx`"),
        ({"x": [0, 1], "y": [0]}, {}, ValueError, "'y' has 1 rows, but 'x' has 2"),
        ({"x": [0, 1]}, {"truncated": [True]}, ValueError, "expected 2 `truncated` flags"),
        ({"x": [0, 1]}, {"terminated": "done"}, ValueError, "no column 'done'"),
        ({"x": [0, 1]}, {"terminated": True}, TypeError, "a flag for each row"),
        ({"x": []}, {}, ValueError, "no rows"),
        ([{"x": 0}], {}, TypeError, "mapping of arrays"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(log, options, error, message):
    with pytest.raises(error, match=message):
        iga.score("grow x", log, **options)


def test_a_masked_entry_is_not_a_reading():
    masked = np.ma.masked_array([0, 99, 1], [False, True, False])
    for sense, column in ("x", masked), ("x[0]", np.ma.stack([masked, masked], axis=1)):
        with pytest.raises(iga.ReadingError, match=r"row 1 .*`x"):
            iga.score(f"grow {sense}", {"x": column})
    log = {"x": np.ma.masked_array([0, 1, 2]), "unused": masked}
    assert iga.score("grow x", log).total == 2
    with pytest.raises(iga.ReadingError, match="`truncated` flag in row 1"):
        iga.score("grow x", log, truncated=masked)


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="two columns called 'x'"):
        iga.score("grow x", pd.DataFrame([[0, 0], [1, 5]], columns=["x", "x"]))


def test_a_ragged_column_matters_only_if_it_is_read():
    log = {"x": [0, 1, 2], "hits": [[0, 0], [1], [1, 2, 3]]}
    assert iga.score("grow x", log).total == 2
    for sense in "hits", "hits[1]":
        with pytest.raises(iga.ReadingError, match="sense `hits"):
            iga.score(f"grow {sense}", log)
