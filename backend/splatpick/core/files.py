"""Naming output files."""

import re

LONGEST = 200  # bytes of a name, which leaves room for a number and a suffix
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_RESERVED = re.compile(r"(?i)(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))")  # Windows's devices


def file_names(texts: list[str]) -> list[str]:
    """Each text as typed, but for what some file system forbids. Different texts never share a name, in any case."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for text in dict.fromkeys(texts):
        stem = _FORBIDDEN.sub("_", text.encode(errors="replace")[:LONGEST].decode(errors="ignore"))
        name = stem = f"_{stem}" if _RESERVED.match(stem) or not stem else stem
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem} ({number})"
        names[text] = name
        taken.add(name.casefold())
    return [names[text] for text in texts]
