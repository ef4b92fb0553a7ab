"""The base of everything that goes on record."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from station.errors import InputError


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
