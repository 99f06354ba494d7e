"""One keyword, and the syntax in which it is typed."""

import re
import unicodedata
from typing import NamedTuple

from keyboost.text.normalising import CHARACTER_REFERENCE

# These come along when a name is pasted, and would make a second category that looks the same.
INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
ESCAPED = re.compile(r"""\\([\\*!|/,;#＊！｜丨／，、；＃"'“”‘「『«])""")
# A # that could start a comment or be part of ###.
LOOSE_HASH = r"(?<![^\s#＃])[#＃]"
QUOTES = {'"': '"', "'": "'", "“": "”", "”": "”", "‘": "’", "「": "」", "『": "』", "«": "»"}
QUOTED = re.compile("|".join(f"{left}[^{right}|｜]+{right}" for left, right in QUOTES.items()))
KEYWORD = re.compile(r"(?P<veto>[!！]?) ?(?P<text>(?:\\.|.)*?) ?(?P<prefix>[*＊]?)")
# A * before only one or two letters is no wildcard: *ST is a label on Chinese shares.
WILDCARD = re.compile(r"^[*＊](?![a-zA-Z]{1,2}$)\w|(?<=\w)[*＊]|\s[*＊]\w")
BETWEEN_KEYWORDS = r"[|｜丨，、;；\t]|(?<!\d),|,(?!\d)"  # but 1,000 is one keyword
# A separator separates nothing in "guns, germs" or in R&amp;D.
UNBROKEN = rf"(?<![^\s|｜丨,，、;；!！])(?:{QUOTED.pattern})(?!\w)|{CHARACTER_REFERENCE.pattern}"


class Keyword(NamedTuple):
    """A word or phrase to look for.

    Attributes:
        text: The keyword without its quotes, its leading `!` and its final `*`.
        prefix: Whether more letters may follow, as in `invest*`.
        veto: Whether it rules its category out, as in `!word`.
        wildcards: Whether each `*` in `text` stands for any letters, as in `*flation`.
        stands_in: Whether it is one word of a longer keyword that the corpus never has whole.
    """

    text: str
    prefix: bool = False
    veto: bool = False
    wildcards: bool = False
    stands_in: bool = False

    @classmethod
    def parse(cls, typed: str) -> "Keyword":
        """Read one keyword as a keyword file has it.

        >>> Keyword.parse('!"econom* polic*"')
        Keyword(text='econom* polic', prefix=True, veto=True, wildcards=True, stands_in=False)
        """
        parts = KEYWORD.fullmatch(tidy(typed))
        assert parts  # The pattern fits any one line.
        text, prefix, veto = parts["text"], bool(parts["prefix"]), bool(parts["veto"])
        if QUOTED.fullmatch(text):
            inner = cls.parse(text[1:-1])
            return inner._replace(prefix=prefix or inner.prefix, veto=veto or inner.veto)
        return cls(ESCAPED.sub(r"\1", text), prefix, veto, bool(WILDCARD.search(text)))

    def __str__(self) -> str:
        return f"{'!' * self.veto}{self.text}{'*' * self.prefix}"

    def typed(self) -> str:
        """The form that a keyword file needs, with special characters escaped."""
        stars = "" if self.wildcards else "*＊"
        special = rf"[\\!|,;！｜丨，、；{stars}]|(?<![^ ])[{''.join(QUOTES)}]"
        return str(self._replace(text=escape(self.text, special)))


def split_keywords(text: str) -> list[str]:
    """Split a typed list of keywords at its separators."""
    whole = text.strip()
    if whole[:1] == whole[-1:] == '"' and whole.count('"') == 2 and "|" in whole:
        text = whole[1:-1]  # A spreadsheet has put quotes round the whole list.
    return split_at(text, BETWEEN_KEYWORDS, UNBROKEN)


def split_at(text: str, separator: str, unbroken: str = "(?!)") -> list[str]:
    """Split at each separator that is neither escaped nor inside a match of `unbroken`."""
    found = re.finditer(rf"\\.|{unbroken}|(?P<cut>{separator})", text)
    cuts = [match.start() for match in found if match["cut"]]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def tidy(text: str) -> str:
    """Compose accents, drop invisible characters and leave one space between words."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def escape(text: str, special: str) -> str:
    """Put a backslash before each match of `special`, and before a # that could be misread."""
    return re.sub(f"{special}|{LOOSE_HASH}", r"\\\g<0>", text)
