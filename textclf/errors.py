"""The errors that textclf raises on purpose."""


class TextclfError(ValueError):
    """A problem that the user can put right. The message names the fix."""


class LimitError(TextclfError):
    """Input past one of the limits in `textclf.limits`."""
