"""What the user may say about an input file."""

from dataclasses import dataclass

from keyboost.base.errors import KeyboostError


@dataclass(frozen=True)
class ReadOptions:
    """A column is given by its name or by its number, counted from 1."""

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
