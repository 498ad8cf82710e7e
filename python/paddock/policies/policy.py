"""What all kinds of policy share."""

from typing import ClassVar, Optional


class Refusal(Exception):
    """Raise it to end the run over bad input, with exit status 2 and no traceback."""


class Failure(Exception):
    """Raise it to end the run as a failure, with exit status 1 and no traceback."""


class Policy:
    """Paddock makes an instance without arguments; its options are set before `__init__` runs.

    The first line of a subclass's docstring is its summary. Define only the hooks that you need:
    what a policy costs, and how its job runs, depend on which it has.
    """

    name: ClassVar[Optional[str]] = None  # the file's own by default; `tuning` goes by it
    source: ClassVar[Optional[str]] = None  # the paper or program that it follows
    reconstruction: ClassVar[bool] = False  # a reading of a source that leaves details out

    def finish(self) -> None:
        """At the end of the run, or before a change of membership. It has two seconds."""
