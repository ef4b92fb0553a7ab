"""What the simulator makes never mixes with the real records."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from station.config.settings import SIMULATED_BOOTH
from station.errors import InputError
from station.workflows.station import Station


def test_the_simulator_neither_sees_nor_changes_real_records(lab, log_one):
    simulated = Station(simulated=True)
    with pytest.raises(InputError):
        simulated.standards.remove("grey")
    raw = log_one(simulated)
    assert [len(each.log.search()) for each in (lab, simulated)] == [3, 1]
    assert "grey" in lab.standards and not raw.is_relative_to(lab.records.raw_files.folder)


def test_the_migration_gives_back_a_real_standard_that_the_simulator_replaced(home):
    shutil.copytree(Path(__file__).parents[1] / "workflows" / "format_1", home)
    with closing(sqlite3.connect(home / "records.sqlite")) as database, database:
        (record,) = database.execute("SELECT record FROM standards").fetchone()
        real = json.loads(record.replace(SIMULATED_BOOTH, "Dye house"))
        real["reading"] |= {"profile": "20270101-0000", "reflectance": [0.3] * 31}
        insert = "INSERT INTO standards (id, key, record) VALUES (0, 'navy', ?)"
        database.execute(insert, (json.dumps(real),))
    real, simulated = (Station(simulated=each).standards.get("navy") for each in (False, True))
    assert (real.camera.identity.booth, real.camera.reflectance[0]) == ("Dye house", 0.3)
    assert simulated.camera.identity.booth == SIMULATED_BOOTH
