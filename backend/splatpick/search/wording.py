"""What a search reads from a text besides its embedding. Other languages than English just get no hints."""

import re
from dataclasses import dataclass

from ..core import limits
from ..core.errors import InputError

_ARTICLE = re.compile(r"^(all )?(the|an?|all) (?=\S)")


@dataclass(frozen=True)
class Query:
    phrase: str
    compound: bool  # whether it joins things, as "bowl of ramen" does
    singular: str | None  # if the phrase looks plural
    broader: str | None  # the phrase without its first word, which is most often a colour or a material


def caption(phrase: str) -> str:
    """SigLIP learnt from captions, and tells present from absent better when given one."""
    return f"a photo of a {phrase}"


def read_query(text: str) -> Query:
    limits.check_text(text)
    if not any(character.isalnum() or not character.isascii() for character in text.strip()):
        raise InputError("The search text is empty: name something, such as “green apple”.")
    phrase = _ARTICLE.sub("", " ".join(text.lower().split()).strip(" .,!?\"'"))
    words = phrase.split()
    # In "box of crackers" the first noun is what is wanted.
    simple = not {"of", "with", "in", "on"} & set(words)
    plural = simple and re.search(r"[^su]s$", phrase)
    return Query(
        phrase, not simple, phrase[:-1] if plural else None, " ".join(words[1:]) if simple and len(words) > 1 else None
    )
