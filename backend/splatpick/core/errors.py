"""Failures that the user can act on. Each message names the file, the cause and the way out."""


class SplatpickError(Exception):
    """Shown as one message, without a traceback."""

    status = 3  # the command line's exit status


class NoMatchError(SplatpickError):
    """A text matches nothing, where something is needed."""

    status = 1


class InputError(SplatpickError):
    """The user's files or words are at fault."""

    status = 2


class CorrectionsError(InputError):
    """A build would replace a scene that the user has corrected. The caller may ask, and try again."""


class NewerFormatError(InputError):
    """A scene that this version can neither read nor safely replace."""
