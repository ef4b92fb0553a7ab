"""The base of everything that goes on record."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from station.errors import InputError
from station.text import brief, storable

# Text that a person typed.
Typed = Annotated[str, AfterValidator(storable)]


class Record(BaseModel):
    """An unchangeable value that is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    IN_REPR: ClassVar[tuple[str, ...]] = ()  # by default, every field

    def __repr__(self) -> str:
        return brief(self, *(self.IN_REPR or type(self).model_fields))

    def __str__(self) -> str:
        return repr(self)

    def changed(self, **fields: object) -> Self:
        """A copy with these fields replaced, and checked."""
        return self.model_validate(dict(self) | fields)

    @classmethod
    def from_stored(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(
                f"A stored {cls.__name__.lower()} is damaged: restore the records from a backup."
            ) from error
