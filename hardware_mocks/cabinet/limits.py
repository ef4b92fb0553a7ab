"""The check on the numbers from which a sample is built."""

from hardware_mocks.errors import ScenarioError


def require_between(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ScenarioError(f"{what} must be from {low:g} to {high:g}, not {value:g}.")
