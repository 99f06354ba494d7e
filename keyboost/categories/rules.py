"""Turning the keywords found in a text into votes for labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Sparse
from keyboost.categories.matching import Found, KeywordMatcher
from keyboost.categories.patterns import canonical
from keyboost.categories.taxonomy import Keyword, Taxonomy
from keyboost.categories.tree import CategoryPath, is_under, parents_of

# Most texts repeat one of a few combinations of keywords. Longer ones rarely come again.
CACHED_COMBINATIONS = 20_000
LONGEST_CACHED = 8


class Rule(NamedTuple):
    """One keyword of one category."""

    path: CategoryPath
    keyword: Keyword
    labels: tuple[int, ...]  # the labels that it votes for, or rules out


class Rules:
    """All the rules of a taxonomy, and the matcher that finds their keywords.

    Args:
        taxonomy: The categories and their keywords.
        first_match_decides: Whether a text's first keyword takes its whole vote.
        presegmented: Whether to ignore spaces between Chinese characters.
        legacy: Whether to match as models of format 1 do; see `TextSettings.legacy`.

    >>> rules = Rules(Taxonomy({("money",): (Keyword("bank"),), ("sport",): (Keyword("goal"),)}))
    >>> rules.shares(rules.matcher.find("a bank's own goal")[0])
    {0: 0.5, 1: 0.5}
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        first_match_decides: bool = False,
        presegmented: bool = False,
        legacy: bool = False,
    ) -> None:
        self.taxonomy = taxonomy
        self.paths = taxonomy.label_paths()
        self.first_match_decides = first_match_decides
        self.rules: list[Rule] = []
        # Keywords that match alike, such as NBA and ｎｂａ, are searched for once.
        rules_of: dict[Hashable, dict[CategoryPath, int]] = defaultdict(dict)
        number_of = {path: label for label, path in enumerate(self.paths)}
        parents = taxonomy.parents()
        for path, keywords in sorted(taxonomy.keywords.items()):
            subtree = self._subtree(path) if path in parents else (number_of[path],)
            for keyword in sorted(keywords):
                owners = rules_of[canonical(keyword, legacy)]
                if path not in owners:
                    owners[path] = len(self.rules)
                    own = path in number_of and not keyword.veto
                    self.rules.append(Rule(path, keyword, (number_of[path],) if own else subtree))
        self._rules_of = [list(owners.values()) for owners in rules_of.values()]
        distinct = [self.rules[rules[0]].keyword for rules in self._rules_of]
        self.matcher = KeywordMatcher(distinct, presegmented, legacy)
        # Without one of these keywords, a veto's or a parent's, every match in a text votes.
        self._overruling = {
            keyword
            for keyword, owners in enumerate(self._rules_of)
            if any(self.rules[r].keyword.veto or self.rules[r].path in parents for r in owners)
        }
        self._cached_shares = lru_cache(CACHED_COMBINATIONS)(self._shares)

    def shares(self, found: Found) -> dict[int, float]:
        """Each matching rule's share of the text's vote. They sum to 1, and each veto gets 1."""
        return (self._cached_shares if len(found) <= LONGEST_CACHED else self._shares)(found)

    def hits(self, found: Sequence[Found]) -> Sparse:
        """`shares` for many texts, as a (texts, rules) matrix."""
        by_text = list(map(self.shares, found))
        values = np.array([share for shares in by_text for share in shares.values()], np.float32)
        rules = np.array([rule for shares in by_text for rule in shares], np.int32)
        starts = np.cumsum([0, *map(len, by_text)], dtype=np.int32)
        shape = (len(by_text), len(self.rules))
        return scipy.sparse.csr_array((values, rules, starts), shape=shape)

    def names(self, found: Found) -> list[str]:
        """The keywords as the user typed them, each once."""
        return [str(self.rules[self._rules_of[k][0]].keyword) for k in dict.fromkeys(found)]

    def _shares(self, found: Found) -> dict[int, float]:
        keywords = dict.fromkeys(found)
        owners_of = {keyword: self._rules_of[keyword] for keyword in keywords}
        vetoes: list[int] = []
        if not self._overruling.isdisjoint(keywords):
            vetoes = self._drop_overruled(owners_of)

        votes: dict[int, float] = {}
        times = Counter(found) if len(keywords) < len(found) else None
        for keyword, owners in owners_of.items():
            for rule in owners:
                votes[rule] = (1 + math.log(times[keyword]) if times else 1) / len(owners)
            if votes and self.first_match_decides:
                break
        total = sum(votes.values())
        return {rule: vote / total for rule, vote in votes.items()} | dict.fromkeys(vetoes, 1.0)

    def _drop_overruled(self, owners_of: dict[int, list[int]]) -> list[int]:
        """Drop the rules that a veto or a descendant's match overrules. Returns the vetoes."""
        matched = [rule for owners in owners_of.values() for rule in owners]
        vetoes = [rule for rule in matched if self.rules[rule].keyword.veto]
        ruled_out = {label for rule in vetoes for label in self.rules[rule].labels}
        voting = {rule for rule in matched if not ruled_out.issuperset(self.rules[rule].labels)}
        ancestors = parents_of({self.rules[rule].path for rule in voting})
        for keyword, owners in owners_of.items():
            owners_of[keyword] = [
                rule for rule in owners if rule in voting and self.rules[rule].path not in ancestors
            ]
        return vetoes

    def _subtree(self, parent: CategoryPath) -> tuple[int, ...]:
        return tuple(label for label, path in enumerate(self.paths) if is_under(path, parent))
