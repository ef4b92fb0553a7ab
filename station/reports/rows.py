"""What both faces and the reports show, as plain names and values."""

from station.records.measurement import Measurement


def measurement_facts(measurement: Measurement) -> dict[str, str]:
    """What heads a report, leaving out whatever is not known."""
    reading, standards = measurement.deciding_region.reading, measurement.standards
    facts = {
        "Simulated": "no real cloth was measured" * measurement.simulated,
        "Void": "it does not count" * measurement.void,
        "Lot": measurement.lot,
        "Sample": measurement.sample,
        "Standard": ", ".join(each.name for each in standards),
        "Tolerance": "; ".join(dict.fromkeys(str(each.tolerance) for each in standards)),
        "Operator": measurement.operator,
        "Station": reading.device,
        "Profile": measurement.profile,
        "Lamps": ", ".join(measurement.lamps),
        "Geometry": reading.geometry,
        "Material": reading.material,
        "Override": measurement.override,
    }
    return {name: value for name, value in facts.items() if value}


def amended_note(measurement: Measurement) -> str:
    """For a list: in a word or two, what has been done to these regions since they were logged."""
    labels = {region.label for region in measurement.regions}
    own = [each for each in measurement.amendments if labels & set(each.regions)]
    said = {
        "settled": any(r.instrument and r.camera for r in measurement.regions),
        "corrected": any(each.is_correction for each in own) and not measurement.void,
        "comment": any(not each.is_correction for each in own),
    }
    decisions = dict.fromkeys(r.decision for r in measurement.regions if r.decision)
    return ", ".join([*decisions, *(word for word, holds in said.items() if holds)])
