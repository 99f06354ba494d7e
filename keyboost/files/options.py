"""The options for reading an input file."""

from dataclasses import dataclass

from keyboost.base.errors import KeyboostError


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. A column is given by its name or by its number, counted from 1.

    Attributes:
        text_columns: The columns to join into each text. By default, the obvious one.
        gold_column: The column of true labels, which is never read as text.
        header: Whether a table's first row names its columns.
        encoding: The name of the file's encoding. By default, it is detected.

    >>> ReadOptions(text_columns=("title", "3"), gold_column="topic").column_names
    ['title', 'topic']
    """

    text_columns: tuple[str, ...] = ()
    gold_column: str | None = None
    header: bool = True
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.text_columns, str):
            raise KeyboostError(
                f"text_columns is the string {self.text_columns!r}; expected a tuple of columns, "
                f"such as ({self.text_columns!r},)"
            )

    @property
    def columns(self) -> list[str]:
        """Every column that the user asked for."""
        return [str(column) for column in (*self.text_columns, self.gold_column) if column]

    @property
    def column_names(self) -> list[str]:
        """The columns asked for by name, which only a header can supply."""
        return [column for column in self.columns if not column.isdecimal()]


DEFAULT_OPTIONS = ReadOptions()
