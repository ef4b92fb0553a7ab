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
