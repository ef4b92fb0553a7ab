"""The base of everything that goes on record."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from station.errors import InputError

_UNDECODED = re.compile("[\ud800-\udfff]")


def storable(text: str) -> str:
    """Mark the bytes of a typed name that were not text, rather than lose the record over them."""
    return _UNDECODED.sub("\ufffd", text)


Typed = Annotated[str, AfterValidator(storable)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_stored(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(
                f"A stored {cls.__name__.lower()} is damaged: restore the records from a backup."
            ) from error
