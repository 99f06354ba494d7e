"""The user's own labels, and the texts of the corpus that they belong to."""

import json
import logging
from collections.abc import Mapping, Sequence

import numpy as np

from keyboost.base.arrays import Bools
from keyboost.base.checks import as_text
from keyboost.base.errors import KeyboostError
from keyboost.bayes.problem import NONE, Given
from keyboost.categories.labels import split_labels
from keyboost.categories.sheets import Entry, read_sheet, resolve_label, text_key
from keyboost.settings import Options

logger = logging.getLogger(__name__)


class GivenLabels:
    def __init__(self, options: Options, labels: Sequence[str]) -> None:
        """No audited text is trained on. Where one text has two labels, the later stands."""
        entries = _entries(options)
        left_out = {"", *(text_key(entry.text) for entry in entries if entry.is_audit)}
        entries = [entry for entry in entries if text_key(entry.text) not in left_out]
        if options.labels is not None and not entries:
            raise KeyboostError(
                "the given labels hold nothing to train on; fill in the column 'label' "
                "of some rows whose purpose is not 'audit'"
            )
        number_of = {label: number for number, label in enumerate(labels)}
        if options.other is not None:
            number_of[options.other] = NONE
        meant = {
            cell: _numbers(cell, number_of, options.multi_label)
            for cell in dict.fromkeys(entry.label for entry in entries)
        }
        self._labels_of = {text_key(entry.text): meant[entry.label] for entry in entries}
        self._entry_of = {text_key(entry.text): entry for entry in entries}

    def missing_from(self, corpus: Sequence[str]) -> list[str]:
        """The labelled texts that the corpus lacks, which training takes as well."""
        if not self._entry_of:
            return []
        present = self._entry_of.keys() & map(text_key, corpus)
        missing = [entry for key, entry in self._entry_of.items() if key not in present]
        logger.info(f"Given labels: {len(present):,} in the corpus, {len(missing):,} beside it")
        if strays := [entry.text for entry in missing if entry.row]:
            logger.warning(
                f"{len(strays):,} rows of a review sheet are not in the corpus, such as "
                f"{strays[0][:40]!r}; check that review and train take the same text columns"
            )
        return [entry.text for entry in missing]

    def covers(self, texts: Sequence[str]) -> Bools | None:
        """Which of the texts have a label, or None if the user gave none."""
        if not self._labels_of:
            return None
        return np.fromiter(
            map(self._labels_of.__contains__, map(text_key, texts)), bool, len(texts)
        )

    def among(self, texts: Sequence[str]) -> Given:
        """The labels of those of the texts that have any."""
        if not self._labels_of:
            return Given()
        by_text = (self._labels_of.get(text_key(text), ()) for text in texts)
        pairs = [(row, label) for row, labels in enumerate(by_text) for label in labels]
        return Given(*np.array(pairs, np.intp).reshape(-1, 2).T)


def _numbers(cell: str, number_of: dict[str, int], multi_label: bool) -> list[int]:
    """The labels that a cell names, or NONE alone."""
    named = {number_of[resolve_label(name, number_of)] for name in split_labels(cell, number_of)}
    numbers = sorted(named - {NONE})
    if len(numbers) > 1 and not multi_label:
        raise KeyboostError(
            f"the label {cell!r} names several categories; keep one, or give --multi-label"
        )
    return numbers or [NONE]


def _as_cell(label: object) -> str:
    if isinstance(label, list | tuple | set | np.ndarray):
        return json.dumps(list(map(as_text, label)))
    return as_text(label)


def _entries(options: Options) -> list[Entry]:
    if isinstance(options.labels, Mapping):
        entries = (Entry(as_text(text), _as_cell(label)) for text, label in options.labels.items())
        return [entry for entry in entries if entry.label]
    return [entry for path in options.sheets() for entry in read_sheet(path)]
