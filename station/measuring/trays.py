"""Holding the pieces that were found against a tray's template."""

from dataclasses import replace

from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.measuring.areas import Area, Areas
from station.records.trays import TrayPlace, TrayTemplate
from station.text import first_few


def template_of(name: str, areas: Areas, frame: tuple[int, int]) -> TrayTemplate:
    places = (
        TrayPlace(label=a.label, box=a.box, standard=a.standard, fixed=a.outline is None)
        for a in areas
    )
    return TrayTemplate(name=name.strip(), frame=frame, places=tuple(places))


def in_places(found: Areas, template: TrayTemplate, frame: tuple[int, int]) -> Areas:
    """Each piece under the label and standard of its place. A place may be left empty."""
    if frame != template.frame:
        raise InputError(f"Tray '{template.name}' was saved with another camera: save it again.")
    areas, empty, strays = [], [], [piece for piece in found if piece.outline is not None]
    for place in template.places:
        saved = Area(place.label, Box(*place.box), standard=place.standard)
        here = [p for p in strays if saved.holds(*p.centre) or p.holds(*saved.centre)]
        if place.fixed:
            areas.append(saved)
        elif len(here) > 1 or (here and _places_under(here[0], template) > 1):
            raise FrameError(
                f"Place {place.label} of tray '{template.name}' does not hold one piece of its "
                "own: lay each piece in the middle of its place, a finger from the next."
            )
        elif here:
            areas.append(replace(here[0], label=place.label, standard=place.standard))
        else:
            empty.append(place.label)
        strays = [piece for piece in strays if piece not in here]
    if strays or not areas:
        raise FrameError(
            f"What lies in the cabinet is not all in the places of tray '{template.name}': "
            "lay the tray as it was saved, or save it again."
        )
    notes = (f"No piece is found in place {first_few(empty, 12)} of the tray.",) * bool(empty)
    return Areas(tuple(areas), found.notes + notes)


def _places_under(piece: Area, template: TrayTemplate) -> int:
    return sum(piece.holds(*Area("", Box(*place.box)).centre) for place in template.places)
