from dataclasses import replace

import pytest

from glee_mcp.arena.house import FIELDS, Field, freeze, pools
from glee_mcp.arena.house.calibrated import bargaining
from glee_mcp.arena.house.pooling import pooling_of
from glee_mcp.arena.house.pools import RankingTable
from glee_mcp.games import FAMILIES


@pytest.mark.parametrize(("name", "family"), [(name, family) for name in FIELDS for family in FIELDS[name].mixes])
def test_the_tables_cover_the_grid_and_were_played_by_todays_opponents(name, family):
    field, table = FIELDS[name], RankingTable.read(RankingTable.path(name, family))
    assert (table.version, table.fingerprint) == (field.version, freeze.fingerprint(field, family)), (
        f"Raise the version in glee_mcp/arena/house/registry.py and run: python -m glee_mcp.arena.house.freeze {name}"
    )
    assert table.pools.keys() == {pooling_of(family).key(config) for config in FAMILIES[family].grid()}


def test_changed_opponents_are_frozen_only_under_a_new_version(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "TABLES", tmp_path)
    monkeypatch.setattr(freeze, "FINGERPRINT_GAMES", 4)
    arguments, path = ["house", "bargaining", "--games", "2"], RankingTable.path("house", "bargaining")
    freeze.main(arguments)
    written = path.read_bytes()
    monkeypatch.setattr(bargaining, "PATIENCE", 3)
    with pytest.raises(SystemExit, match="version is still"):
        freeze.main(arguments)
    assert path.read_bytes() == written
    monkeypatch.setitem(FIELDS, "house", Field("house", "next", FIELDS["house"].mixes))
    freeze.main(arguments)
    assert RankingTable.read(path).version == "next"


def test_the_fingerprint_notices_a_changed_share(monkeypatch):
    monkeypatch.setattr(freeze, "FINGERPRINT_GAMES", 1)
    mix = bargaining.MIX
    changed = replace(mix, second=(replace(mix.second[0], share=mix.second[0].share + 1e-6), *mix.second[1:]))
    one, two = (freeze.fingerprint(Field("a", "1", {"bargaining": each}), "bargaining") for each in (mix, changed))
    assert one != two


@pytest.mark.parametrize("arguments", [["house", "chess"], ["house", "--games", "0"], ["elsewhere"]])
def test_bad_arguments_are_refused(arguments, capsys):
    with pytest.raises(SystemExit):
        freeze.main(arguments)
    assert "error:" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("name", FIELDS)
def test_a_shipped_pool_is_what_the_script_plays(name):
    field, config = FIELDS[name], FAMILIES["bargaining"].grid()[100]
    shipped = RankingTable.read(RankingTable.path(name, "bargaining")).pools[pooling_of("bargaining").key(config)]
    played = field.play_pools("bargaining", config, freeze.POOL_GAMES)
    assert [pool.packed() for pool in played] == [pool.packed() for pool in shipped]
