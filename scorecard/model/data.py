"""The base of everything that is saved in a model or settings file."""

import msgspec


class Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, repr_omit_defaults=True):
    """Immutable, and checked against its annotations when read. Copy with `msgspec.structs.replace`."""
