"""A tray's lots: listed before it is measured, or given to its pieces once they are numbered."""

from dataclasses import replace

from rich.text import Text
from textual.binding import Binding

from station.errors import InputError
from station.masks.pieces import MOST_PIECES
from station.measuring.lot_lists import LotList
from station.records.measurement import Measurement, Region
from station.text import folded
from station.tui.dialogs.sample_files import lot_list_form
from station.tui.jobs import acting, flow
from station.tui.panels.regions import RegionsPanel
from station.tui.panels.settling import Sitting
from station.tui.result.next_step import step_line
from station.tui.widgets.briefing import ListedLot

TRAY_KEYS = [
    Binding("ctrl+v", "lot_list", "Read a tray's lots from a list", show=False, id="tray.list"),
]


class TrayPanel(RegionsPanel):
    """A tray is logged by itself only when each piece has its lot, and no standard is a guess."""

    @property
    def open_tray(self) -> Sitting | None:
        """The tray on screen, while it is not logged as it stands."""
        sitting = self.sitting
        logged = sitting and sitting.measurement and sitting.measurement.id
        return sitting if sitting and sitting.job.areas is not None and not logged else None

    @property
    def _miscounted(self) -> str:
        if not (self.listed and (tray := self.open_tray)) or tray.revises or self.has_handwork:
            return ""
        return f"Lots listed: {len(self.listed)}. Pieces found: {len(self.picker.areas)}."

    @property
    def has_handwork(self) -> bool:
        """Whether the tray on screen has lots that would be lost with it."""
        tray = self.open_tray
        new = tray and (not tray.measurement or tray.measurement.new)
        return bool(new and any(area.lot for area in self.picker.areas))

    def outdate(self) -> None:
        """The lots of a tray that is not logged go back to the list, for when it is shot again."""
        if self.has_handwork and self.sitting and not self.sitting.revises:
            self.listed = tuple(ListedLot(a.lot, a.standard or "") for a in self.picker.areas)
        super().outdate()

    async def leave_tray(self) -> None:
        if self.has_handwork:
            question = "The tray on screen is not logged as it stands. Go on, and lose that?"
            await self.confirm(question, "Go on", "Back to it")

    def is_complete(self, measurement: Measurement) -> bool:
        return all(each.lot and not each.suggested for each in measurement.regions)

    def scanned(self, lot: str) -> None:
        """To the chosen piece or the next that has no lot, or else to the list."""
        if not self.open_tray or self._miscounted or acting(self):
            self._say_if_known(lot, [each.lot for each in self.listed])
            self.relist(*self.listed, ListedLot(lot), use=not acting(self))
            return
        areas, chosen = self.picker.areas.items, self.picker.chosen_area
        start = areas.index(chosen) if chosen else 0
        if not (bare := [each.label for each in areas[start:] + areas[:start] if not each.lot]):
            self.notify(
                f"{lot} is not taken: each piece has its lot.", severity="warning", markup=False
            )
            return
        self._say_if_known(lot, [each.lot for each in areas])
        self._give(bare[0], lot, then=bare[:2][-1])

    def take_back(self) -> None:
        """The last lot of the list, or else the last that was given before the chosen piece."""
        if self.listed:
            self.relist(*self.listed[:-1])
        elif self.open_tray and not acting(self) and (chosen := self.picker.chosen_area):
            areas = self.picker.areas.items
            if given := [each.label for each in areas[: areas.index(chosen) + 1] if each.lot]:
                self._give(given[-1], "", then=given[-1])

    def take_list(self, found: LotList) -> None:
        if (tray := self.open_tray) and tray.revises:
            raise InputError("This tray is logged with its lots: change one with Ctrl+X.")
        if tray and self.has_handwork:  # the list takes the place of the lots given so far
            self.remember()
            areas = self.picker.areas
            self.work_out_again(replace(tray.job, areas=areas.with_lots([""] * len(areas))))
        self.relist(*map(ListedLot, found.lots, found.standards or [""] * len(found.lots)))

    def relist(self, *listed: ListedLot, use: bool = True) -> None:
        """With `use`, the tray on screen takes the list if that now fits it."""
        if len(listed) > MOST_PIECES:
            self.notify(f"A tray holds up to {MOST_PIECES} pieces.", severity="warning")
            return
        if tray := self.open_tray if use else None:
            self.remember()
        self.listed = listed
        if tray and (areas := self.with_listed_lots(self.picker.areas)) is not self.picker.areas:
            self.work_out_again(replace(tray.job, areas=areas))
        else:
            self.draw()

    @flow
    async def action_lot_list(self) -> None:
        self.take_list(await self.ask(lot_list_form(self.station)))

    @flow
    async def clear_list(self) -> None:
        if len(self.listed) > 1:
            await self.confirm(f"Clear the list of {len(self.listed)} lots?", "Clear", "Keep it")
        self.relist()

    def step_for(self, shown: Measurement, chosen: Region) -> Text:
        if not self.open_tray or not shown.new:
            return super().step_for(shown, chosen)
        if said := self._miscounted:
            ways = {"⌫": "take one back", "Esc": "clear them", "⏎": "shoot again"}
            if len(self.listed) < len(self.picker.areas):
                return step_line("", f"{said} Scan the rest.", {"^x": "drop or merge"} | ways)
            return step_line("^x", f"{said} Add the piece that was missed.", ways)
        if bare := [each.area_label for each in shown.regions if not each.lot]:
            piece = chosen.area_label if chosen.area_label in bare else bare[0]
            ways = {"^v": "read a list", "^x": "edit the pieces", "^s": "log it as it is"}
            return step_line("", f"Scan or type the lot of piece {piece}.", ways)
        if self._suggested:
            ways = {"^x": "choose this piece's", "^t": "one for all", "^s": "log it as it is"}
            return step_line("^a", "Judge by the suggested standards, marked ?.", ways)
        if self.open_tray.revises:
            return super().step_for(shown, chosen)
        return step_line("^s", "Log the tray.", {"^x": "change a piece's lot, standard or shape"})

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "advised" and self._suggested:
            return True
        return super().check_action(action, parameters)

    async def advised(self) -> None:
        if not (self.sitting and (suggested := self._suggested)):
            await super().advised()
            return
        areas = self.picker.areas
        for label, name in suggested.items():
            areas = areas.assigned(label, standard=name)
        await self.judge_again(replace(self.sitting.job, areas=areas))

    async def logged(self) -> tuple[Sitting, Measurement]:
        if said := self._miscounted:
            raise InputError(f"{said} Make them agree, or clear the list with Esc.")
        return await super().logged()

    @property
    def _suggested(self) -> dict[str, str]:
        shown = self.result.measurement if self.open_tray else None
        return {r.label: r.suggested for r in (shown.regions if shown else ()) if r.suggested}

    def _give(self, label: str, lot: str, then: str) -> None:
        """No colour changes with it, so the table is brought up to date at once."""
        assert self.sitting
        self.remember()
        job = replace(self.sitting.job, areas=(areas := self.picker.areas.assigned(label, lot=lot)))
        self.picker.chosen = then
        if not (shown := self.sitting.measurement):
            self.work_out_again(job)
            return
        own = [index for index, each in enumerate(shown.regions) if each.area_label == label]
        shown = shown.with_regions(own, lot=lot)
        self.sitting = replace(self.sitting, job=job, measurement=shown, relabelled=True)
        self.picker.put(areas)
        self.draw()

    def _say_if_known(self, lot: str, lots: list[str]) -> None:
        """A scanner that fires twice would put every later lot on the wrong piece."""
        if folded(lot) in map(folded, lots):
            said = f"Lot {lot} is on this tray already. Backspace takes it back."
            self.notify(said, severity="warning", markup=False)
