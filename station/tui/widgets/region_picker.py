"""The picture on which regions are picked."""

from typing import ClassVar

import numpy as np
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from station.imaging.box import Box
from station.spectra.types import Array
from station.tui.widgets.picture import ARROWS as ARROWS
from station.tui.widgets.picture import Glyphs, PictureView, Pixels

_STEPS_ACROSS = 50
_MOST_REGIONS = 9  # each is labelled by one digit


class RegionPicker(PictureView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(k, f"move{step}", "Move the region", show=False) for k, step in ARROWS.items()),
        *(
            Binding(f"shift+{key}", f"grow{step}", "Resize the region", show=False)
            for key, step in ARROWS.items()
        ),
        Binding("ctrl+n", "add", "Add a region", show=False, id="region.add"),
        Binding("delete", "remove", "Remove the region", show=False, id="region.remove"),
    ]

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__("Picture", "No picture yet")
        self.boxes: list[Box] = []
        self.chosen = 0
        self._pressed: Array | None = None
        self._dragged = False

    def show(self, pixels: Pixels, frame_size: tuple[int, int], view: Box | None = None) -> None:
        if frame_size != self.frame_size:
            self.boxes, self.chosen = [Box.central(frame_size)], 0
        self.border_subtitle = "←↑↓→ move, ^z zoom"
        super().show(pixels, frame_size, view)

    @property
    def of_interest(self) -> Array:
        return np.asarray(self.boxes[self.chosen].corners.mean(axis=0))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.boxes)

    def action_move(self, right: int, down: int) -> None:
        x, y, width, height = self.boxes[self.chosen]
        self._put(x + right * self._step, y + down * self._step, width, height)

    def action_grow(self, right: int, down: int) -> None:
        x, y, width, height = self.boxes[self.chosen]
        wider, taller = right * self._step, down * self._step
        if min(width + wider, height + taller) >= self._step:
            self._put(x - wider / 2, y - taller / 2, width + wider, height + taller)

    def action_add(self) -> None:
        if len(self.boxes) < _MOST_REGIONS:
            x, y, width, height = last = self.boxes[self.chosen]
            self.boxes.append(last)
            self.chosen = len(self.boxes) - 1
            self._put(x + width + self._step, y, width, height)

    def action_remove(self) -> None:
        """The last one goes back to the middle."""
        del self.boxes[self.chosen]
        self.boxes = self.boxes or [Box.central(self.frame_size)]
        self.chosen = len(self.boxes) - 1
        self._put(*self.boxes[-1])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.boxes:
            self._pressed, self._dragged = self.pointed_at(event), False
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is not None:
            ends = np.array([self._pressed, self.pointed_at(event)])
            if self._dragged or np.ptp(ends, axis=0).any():
                self._dragged = True
                self._put(*ends.min(axis=0), *np.ptp(ends, axis=0))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        """A drag draws the chosen region anew, and a click moves it there."""
        self.on_mouse_move(events.MouseMove.from_event(self, event))
        if self._pressed is not None and not self._dragged:
            (x, y), (_, _, width, height) = self._pressed, self.boxes[self.chosen]
            self._put(x - width / 2, y - height / 2, width, height)
        self._pressed = None
        self.release_mouse()

    def draw(self, dots: Pixels) -> Glyphs:
        glyphs: Glyphs = {}
        for index in sorted(range(len(self.boxes)), key=lambda index: index == self.chosen):
            ends = self.to_dots(self.boxes[index].corners[[0, 2]]) // (1, 2)
            # A side on the picture's edge stays in view. One that a zoom leaves outside does not.
            ends -= ends == (dots.shape[1], len(dots) // 2)
            (left, top), (right, bottom) = ends.astype(int).tolist()
            across, down, *corners = list("━┃┓┗┛" if index == self.chosen else "┄┆┐└┘")
            glyphs |= {(x, y): down for x in (left, right) for y in range(top, bottom)}
            glyphs |= {(x, y): across for y in (top, bottom) for x in range(left, right)}
            glyphs |= zip([(right, top), (left, bottom), (right, bottom)], corners, strict=True)
            glyphs[left, top] = str(index + 1)
        return glyphs

    @property
    def _step(self) -> int:
        return max(self.frame_size[0] // _STEPS_ACROSS, 4)

    def _put(self, x: float, y: float, width: float, height: float) -> None:
        size = np.clip((width, height), self._step, self.frame_size)
        origin = np.clip((x, y), 0, self.frame_size - size)
        self.boxes[self.chosen] = Box(*map(int, origin), *map(int, size))
        self.refresh()
        self.post_message(self.Changed())
