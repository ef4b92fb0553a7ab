"""What every panel has."""

from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from station.errors import CancelledError
from station.tui.desk import Desk
from station.tui.dialogs.question import confirmation
from station.tui.jobs import Failed, Watch, Work
from station.tui.keyboard import text_of
from station.tui.look import plain, sentence
from station.workflows.station import Station

T = TypeVar("T")


class Go(Message):
    def __init__(self, panel: str) -> None:
        super().__init__()
        self.panel = panel


class Panel(Vertical):
    PURPOSE: ClassVar[str]

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.problem = Static(classes="problem")

    @property
    def station(self) -> Station:
        return self.desk.station

    @property
    def unsaved(self) -> str:
        """What quitting would lose, as a sentence."""
        return ""

    def compose(self) -> ComposeResult:
        yield self.problem
        yield from self.content()

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def enter(self) -> None:
        """Called each time the panel is opened, since the stores may have changed."""
        self.problem.display = False
        self.take_focus()
        self.load()

    def load(self) -> None:
        raise NotImplementedError

    def log_changed(self) -> None:
        """Called on the open panel, when work that was begun on Measure has ended."""

    def resting_place(self) -> Widget:
        """Where the focus goes."""
        raise NotImplementedError

    def typing_field(self) -> Input | None:
        """Where typed or scanned text goes, wherever the focus is."""
        return None

    def take_key(self, event: events.Key | events.Paste) -> bool:
        """Whether the panel has dealt with it, before any widget sees it."""
        if not self.screen.is_active or (field := self.typing_field()) is None:
            return False
        focused = self.screen.focused
        if isinstance(event, events.Key) and event.key == "enter" and focused is field:
            field.post_message(Input.Submitted(field, field.value))
            self.take_focus()
            return True
        if isinstance(focused, Input) and focused is not field:
            return False
        text = text_of(event)
        if text is None or (text == " " and focused is not field):
            return False
        if focused is not field:
            field.select_on_focus = False
            field.clear()
            self.screen.set_focus(field)
        field.replace(text, *field.selection)
        return True

    def keys(self) -> dict[str, str]:
        """What each of its named keys does, whether or not it does so just now."""
        return {
            self.app.get_key_display(binding): binding.tooltip or binding.description
            for widget in self.walk_children(with_self=True)
            for binding in widget.BINDINGS
            if isinstance(binding, Binding) and binding.id
        }

    def take_focus(self) -> None:
        if self.display:
            self.screen.set_focus(self.resting_place())

    async def ask(self, dialog: ModalScreen[T | None]) -> T:
        """The dialog's result. Cancelling it ends the action."""
        self.problem.display = False
        if (answer := await self.app.push_screen_wait(dialog)) is None:
            raise CancelledError
        return answer

    async def confirm(self, question: str, yes: str, no: str = "Cancel") -> None:
        self.problem.display = False
        if not await self.app.push_screen_wait(confirmation(question, yes, no)):
            raise CancelledError

    async def job(self, title: str, work: Work[T], watch: Watch | None = None) -> T:
        self.problem.display = False
        return await self.desk.jobs.run(title, work, watch)

    def tell(self, text: str) -> None:
        self.notify(sentence(text), markup=False)

    def on_failed(self, message: Failed) -> None:
        self.problem.update(plain(f"✗ {message.sentence}"))
        self.problem.display = True
        if self.display:
            message.stop()
