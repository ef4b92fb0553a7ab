"""The store of records."""

from station.config.home import Home
from station.records.journal import FILE_NAME, Journal
from station.records.log import Log
from station.records.prints import Prints
from station.records.raw_files import RawArchive
from station.records.references import References
from station.records.runs import Runs
from station.records.scatter import ScatterLog
from station.records.standards import Standards
from station.records.tolerances import Tolerances
from station.records.trays import Trays


class Records:
    """Those of the real cabinet, or of the simulated one. An older home is migrated first."""

    def __init__(self, home: Home, simulated: bool = False) -> None:
        if not Journal(home.root / FILE_NAME).head_file.exists():
            from station.records.migration import migrate  # seldom needed

            migrate(home)
        folder = home.records(simulated)
        self.journal = Journal(folder / FILE_NAME)
        self.standards = Standards(self.journal)
        self.tolerances = Tolerances(self.journal)
        self.prints = Prints(self.journal)
        self.trays = Trays(self.journal)
        self.log = Log(self.journal, simulated)
        self.references = References(self.journal)
        self.runs = Runs(self.journal, folder / "runs")
        self.scatter = ScatterLog(self.journal)
        self.raw_files = RawArchive(folder / "raw")
