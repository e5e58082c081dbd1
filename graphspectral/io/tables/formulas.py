"""Escaping names that a spreadsheet would run as formulas, and undoing it."""

import re

# Apostrophes may lead, so that a name which already looks escaped survives the round trip.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_HARMLESS = re.compile(r"'*(@[\w.\-]+|[+\-](\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?)")


def _needs_escape(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text)


def escape(text: str) -> str:
    """Put an apostrophe before a formula. Handles and numbers, as @alice and -5, stay as they are.

    >>> escape("=1+1"), escape("@alice"), escape("-5")
    ("'=1+1", '@alice', '-5')
    """
    return "'" + text if _needs_escape(text) else text


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if text.startswith("'") and _needs_escape(text) else text
