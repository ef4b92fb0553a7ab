"""The row of keys at the foot of a screen."""

from textual.binding import Binding
from textual.widgets import Footer


class KeyBar(Footer):
    """Built again only when its keys change. Textual's own does so at each change of focus."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._keys_shown: list[tuple[Binding, bool]] | None = None

    async def recompose(self) -> None:
        active = self.screen.active_bindings.values() if self.is_attached else ()
        keys = [(each.binding, each.enabled) for each in active if each.binding.show]
        if keys != self._keys_shown:
            self._keys_shown = keys
            await super().recompose()
