"""After a change that is meant, run these with --snapshot-update, and look at the pictures."""

import numpy as np
import pytest

from station.quality.verdict import Advice

REDDER = np.interp(np.arange(31), [0, 15, 30], [0, 0, 1])


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["small", "large"])
def test_measure_with_a_marginal_batch(looks_as_before, stored, size):
    batch = 0.95 * stored.navy + 0.004 * REDDER
    region = stored.region(batch, stored.standard(), 0.001, advice=Advice(step="placement"))
    assert region.verdict.outcome == "marginal"
    logged = stored.log(region)
    assert looks_as_before("measure", size, lambda user: stored.show(user, logged))


def test_measure_with_several_lots(looks_as_before, stored):
    standard = stored.standard()
    logged = stored.log(
        *(
            stored.region(level * stored.navy, standard, label=str(n), lot=f"dip {n}")
            for n, level in enumerate((1.01, 0.8, 0.97), 1)
        )
    )
    assert looks_as_before("measure", before=lambda user: stored.show(user, logged))


def test_profiles(looks_as_before, stored):
    stored.profile()
    stored.profile(materials=["cotton"])
    assert looks_as_before("profiles")
