"""Where the regions of a measurement lie, and changing that without shooting again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from station.errors import InputError
from station.imaging.box import Box
from station.masks.doubts import MaskDoubt
from station.masks.pieces import Piece, reading_order
from station.masks.shapes import decoded_mask, encoded_mask, resized, window
from station.records.layout import KeptArea, RegionLayout
from station.spectra.types import Mask
from station.text import first_few, folded

_MERGED_SIDE = 400  # elements along the longer side of a merged outline


@dataclass(frozen=True, eq=False)
class Area:
    """The place of one region, and what it is to be judged as."""

    label: str
    box: Box  # in sensor pixels
    # A piece's shape, stretched over the box. Without one, all of the box is sample.
    outline: Mask | None = field(default=None, repr=False)
    doubts: tuple[MaskDoubt, ...] = ()
    lot: str = ""  # by default, the job's
    standard: str | None = None  # by default, the job's

    @property
    def centre(self) -> tuple[float, float]:
        return self.box.x + self.box.width / 2, self.box.y + self.box.height / 2

    def holds(self, x: float, y: float) -> bool:
        left, top, width, height = self.box
        return left <= x < left + width and top <= y < top + height


@dataclass(frozen=True, eq=False)
class Areas:
    """The regions of one picture. Each change gives a copy, so undoing is keeping the old one.

    A region keeps its label through every change but `renumbered`.
    """

    items: tuple[Area, ...]
    notes: tuple[str, ...] = ()  # on the view as a whole

    @classmethod
    def from_kept(cls, layout: RegionLayout) -> Self:
        areas = (
            Area(
                kept.label,
                box := Box(*kept.box),
                None if kept.drawn else _outline(kept.outline, box),
                tuple(MaskDoubt[name] for name in kept.doubts),
                standard=kept.standard,
            )
            for kept in layout.areas
        )
        return cls(tuple(areas), layout.notes)

    @property
    def kept(self) -> list[KeptArea]:
        """As a record holds them. Their lots are on record with the regions."""
        return [
            KeptArea(
                label=area.label,
                box=area.box,
                drawn=area.outline is None,
                outline=None if area.outline is None else encoded_mask(area.outline),
                doubts=tuple(doubt.name for doubt in area.doubts),
                standard=area.standard,
            )
            for area in self
        ]

    def __iter__(self) -> Iterator[Area]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, label: str) -> Area:
        for area in self:
            if folded(area.label) == folded(label):
                return area
        known = first_few([area.label for area in self]) or "none"
        raise InputError(f"There is no region '{label}', only {known}.")

    def at(self, x: float, y: float) -> Area | None:
        """The smallest region that holds this sensor pixel."""
        holding = [area for area in self if area.holds(x, y)]
        return min(holding, key=lambda area: area.box.width * area.box.height, default=None)

    def added(self, box: tuple[int, int, int, int]) -> Self:
        """With a rectangle as one more region, under the next number."""
        last = max((int(area.label) for area in self if area.label.isdecimal()), default=0)
        return replace(self, items=(*self, Area(str(last + 1), Box(*box))))

    def dropped(self, *labels: str) -> Self:
        gone = [self[label] for label in labels]
        return replace(self, items=tuple(area for area in self if area not in gone))

    def merged(self, first: str, *others: str) -> Self:
        """Several pieces as one sample, with the first one's label, lot and standard."""
        parts = [*dict.fromkeys(self[label] for label in (first, *others))]
        rest = self.dropped(*(part.label for part in parts[1:]))
        return rest._with(parts[0], joined(parts))

    def moved(self, label: str, box: tuple[int, int, int, int]) -> Self:
        """The region as this rectangle, all of which is then taken to be sample."""
        return self._with(self[label], replace(self[label], box=Box(*box), outline=None, doubts=()))

    def assigned(self, label: str, *, lot: str | None = None, standard: str | None = None) -> Self:
        """What is not given stays as it is. An empty name goes back to the job's."""
        old = self[label]
        lot = old.lot if lot is None else lot.strip()
        standard = old.standard if standard is None else standard.strip() or None
        return self._with(old, replace(old, lot=lot, standard=standard))

    def with_lots(self, lots: Sequence[str], standards: Sequence[str] = ()) -> Self:
        """One for each region in order. Any other number is refused, lest they shift along."""
        for names, what in (lots, "lots"), (standards, "standards"):
            if names and len(names) != len(self):
                raise InputError(
                    f"The list has {len(names)} {what}, but the count of pieces is {len(self)}: "
                    "lay the pieces a finger apart, and check the list. " + " ".join(self.notes)
                )
        areas = self
        for area, lot in zip(self, lots, strict=False):
            areas = areas.assigned(area.label, lot=lot)
        for area, standard in zip(self, standards, strict=False):
            areas = areas.assigned(area.label, standard=standard or None)
        return areas

    def renumbered(self) -> Self:
        """From 1, in reading order."""
        pieces = {Piece(area.box, np.ones((1, 1), bool), None): area for area in self}
        ordered = enumerate(reading_order(list(pieces)), 1)
        return replace(self, items=tuple(replace(pieces[p], label=str(n)) for n, p in ordered))

    def _with(self, old: Area, new: Area) -> Self:
        return replace(self, items=tuple(new if area is old else area for area in self))


def _outline(stored: str | None, box: Box) -> Mask:
    return decoded_mask(stored) if stored else np.ones((box.height // 2, box.width // 2), bool)


def around(boxes: Sequence[Box]) -> Box:
    """The smallest box that holds them all."""
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right = max(box.x + box.width for box in boxes)
    return Box(left, top, right - left, max(box.y + box.height for box in boxes) - top)


def joined(parts: Sequence[Area]) -> Area:
    """The first, with the shapes of all. The floor between them is no part of it."""
    if len(parts) == 1:
        return parts[0]
    box = around([part.box for part in parts])
    scale = min(0.5, _MERGED_SIDE / max(box.width, box.height))
    outline = np.zeros((round(box.height * scale), round(box.width * scale)), bool)
    for part in parts:
        x, y, width, height = part.box
        place = Box(*(round(scale * each) for each in (x - box.x, y - box.y, width, height)))
        if (within := outline[window(place)]).size:
            within |= True if part.outline is None else resized(part.outline, within.shape)
    return replace(parts[0], box=box, outline=outline, doubts=())
