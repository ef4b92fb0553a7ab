"""The Konica Minolta CM-2600d and CM-700d. Both keep their zero calibration when switched off."""

from collections.abc import Sequence

import numpy as np

from hardware_mocks.instruments.base import LIGHTEST_ZERO, Simulator, Values

OK = "OK00"


class MinoltaSimulator(Simulator):
    geometries = ("SCI", "SCE")

    def _zero(self) -> str:
        if self._flat:
            return "ER02"
        self._white_done = False
        return OK if self._level() <= LIGHTEST_ZERO else "ER11"

    def _white(self) -> str:
        if self._flat:
            return "ER02"
        return OK if self._calibrate_white() else "ER11"

    def _obstacle(self) -> str | None:
        """The error that stops a measurement, if there is one."""
        if self._flat:
            return "ER02"
        return None if self._calibrated else "ER24"


class CM2600dSimulator(MinoltaSimulator):
    wavelengths = np.arange(360.0, 741.0, 10)
    _mode = "0"

    def _answer(self, request: str) -> str:
        match request.split(","):
            case ["IDR"]:
                return f"{OK},03,110,10260042,0,360,740,10"
            case ["STR"]:
                return f"{OK},0,{self._flat:d},{2 if self._calibrated else 1},1700,0,0"
            case ["CPR"]:
                return f"{OK},0,{self._mode}"
            case ["CPS", "0", "0" | "1" as mode]:
                self._mode = mode
                return OK
            case ["CPS", "1", _]:
                return "ER25"
            case ["UZC"]:
                return self._zero()
            case ["CAL"]:
                return self._white()
            case ["MES"]:
                return self._measurement()
            case ["SWE"]:
                self._button_enabled = True
                return OK
        return "ER00"

    def _pressed(self) -> None:
        self._say(self._measurement())

    def _measurement(self) -> str:
        self._button_enabled = False
        return self._obstacle() or "\r\n".join(
            ",".join([OK, *(f"{value:05.2f}" for value in (100 * spectrum).tolist())])
            for spectrum in self._scan()[: int(self._mode) + 1]
        )


class CM700dSimulator(MinoltaSimulator):
    wavelengths = np.arange(400.0, 701.0, 10)
    _specular = "1"
    _measuring = False
    # The last readings stay until the next ones, as a trap for a careless host.
    _by_command: Sequence[Values] = ()
    _by_button: Sequence[Values] = ()

    def _answer(self, request: str) -> str:
        if self._measuring:
            self._measuring = False
            return "ER35"
        match request.split(","):
            case ["IDR"]:
                return f"{OK},0100,123,10700042,0,400,700,10"
            case ["STR"]:
                return f"{OK},1,{2 * self._flat},{3 if self._calibrated else 1},4000,0,0,0,0"
            case ["CPR"]:
                return f"{OK},2,{self._specular},00,01,01"
            case ["CPS", "2", "1" | "2" | "3" as specular, _, _, _]:
                self._specular = specular
                return OK
            case ["CPS", *_]:
                return "ER03"
            case ["ZRC"]:
                return self._zero()
            case ["CAL"]:
                return self._white()
            case ["MES", "1"]:
                return self._obstacle() or self._start()
            case ["MDR", "1" | "2" as index]:
                return _data(self._by_command, int(index))
            case ["RDR", "1" | "2" as index]:
                return self._obstacle() or _data(self._by_button, int(index))
            case ["SWS", "0" | "1" as state]:
                self._button_enabled = state == "1"
                return OK
        return "ER00"

    def _start(self) -> str:
        self._by_command, self._measuring = self._chosen_spectra(), True
        return OK

    def _pressed(self) -> None:
        if not self._obstacle():
            self._by_button = self._chosen_spectra()

    def _chosen_spectra(self) -> list[Values]:
        included, excluded = self._scan()
        return {"1": [included], "2": [excluded], "3": [included, excluded]}[self._specular]


def _data(spectra: Sequence[Values], index: int) -> str:
    if index > len(spectra):
        return "ER10"
    return ",".join([OK, *(f"{value:04.0f}" for value in (10000 * spectra[index - 1]).tolist())])
