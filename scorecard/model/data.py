"""The base of everything that is saved in a model or settings file."""

from typing import Literal

import msgspec

Language = Literal["en", "de"]  # each has a folder in templates/locale


class Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, repr_omit_defaults=True):
    """Immutable, and checked against its annotations when read. Copy with `msgspec.structs.replace`."""
