"""The classic text networks. Each summarises a text as one vector of SIZE numbers.

They take the tokens' vectors (texts, length, size), the tokens' numbers and their mask.
They are small enough to train on one core in a minute.
"""

import torch
from torch import Tensor, nn

from keyboost.refine.neural.batches import pad
from keyboost.refine.neural.layers import AttentionPool, BiLSTM, max_pool, mean_pool
from keyboost.refine.neural.tokens import MOST_TOKENS, SENTENCE_END

SIZE = 192


class FastText(nn.Module):
    """The mean vectors of tokens, bigrams and trigrams, side by side (Joulin et al. 2016)."""

    BUCKETS = 65_521  # a prime, so that every token of an n-gram affects its bucket
    MULTIPLIER = 1_000_003
    NGRAM_SIZE = 16  # Small, since there are so many.

    def __init__(self, input_size: int) -> None:
        super().__init__()
        # Zeros, so that an n-gram that training never saw adds nothing.
        self.ngrams = nn.Parameter(torch.zeros(2, self.BUCKETS, self.NGRAM_SIZE))
        self.mix = nn.Linear(input_size + 2 * self.NGRAM_SIZE, SIZE)

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        parts, buckets = [vectors], tokens
        for table in self.ngrams:  # Each round extends the n-grams that end one token earlier.
            earlier = nn.functional.pad(buckets, (1, 0))[:, :-1]
            buckets = (earlier * self.MULTIPLIER + tokens) % self.BUCKETS
            parts.append(nn.functional.embedding(buckets, table))
        summary: Tensor = self.mix(mean_pool(torch.cat(parts, dim=2), mask))
        return summary


class TextCNN(nn.Module):
    """The strongest match of each of many short filters (Kim 2014)."""

    WIDTHS = (1, 2, 3)

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv1d(input_size, SIZE // len(self.WIDTHS), width, padding=width - 1)
            for width in self.WIDTHS
        )

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        # Only the windows that end on a token are kept, so none sees the batch's padding.
        matches = [filters(vectors.mT)[..., : mask.shape[1]] for filters in self.filters]
        return max_pool(torch.cat(matches, dim=1).mT, mask).relu()


class TextRNN(nn.Module):
    """The mean state of a bidirectional LSTM."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_size, SIZE)

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        return mean_pool(self.lstm(vectors, mask), mask)


class RCNN(nn.Module):
    """Each token joined with its left and right context, then max-pooled (Lai et al. 2015)."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_size, SIZE)
        self.mix = nn.Linear(input_size + SIZE, SIZE)

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        in_context = torch.cat([vectors, self.lstm(vectors, mask)], dim=2)
        return max_pool(self.mix(in_context), mask).tanh()


class RNNAttention(nn.Module):
    """A bidirectional LSTM whose states are weighed by attention (Zhou et al. 2016)."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_size, SIZE)
        self.attend = AttentionPool(SIZE)

    def forward(self, vectors: Tensor, tokens: Tensor | None, mask: Tensor) -> Tensor:
        summary: Tensor = self.attend(self.lstm(vectors, mask), mask)
        return summary


class HAN(nn.Module):
    """Attention over the tokens of each sentence, then over the sentences (Yang et al. 2016)."""

    # Longer ones are cut up, or all the sentences of a batch would be padded to match.
    LONGEST_SENTENCE = 40

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.read_sentence = RNNAttention(input_size)
        self.read_text = RNNAttention(SIZE)

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        positions = torch.arange(mask.shape[1], device=mask.device)
        follows_end = nn.functional.pad(tokens == SENTENCE_END, (1, 0))[:, :-1]
        in_sentence = positions - (positions * follows_end).cummax(1).values
        is_start = (in_sentence % self.LONGEST_SENTENCE == 0) & mask

        sentence_lengths = torch.bincount(is_start[mask].cumsum(0) - 1)
        sentences, token_mask = pad(vectors[mask], sentence_lengths)
        summaries = self.read_sentence(sentences, None, token_mask)
        texts, sentence_mask = pad(summaries, is_start.sum(1))
        summary: Tensor = self.read_text(texts, None, sentence_mask)
        return summary


class Transformer(nn.Module):
    """Self-attention over tokens and their positions, then the mean (Vaswani et al. 2017)."""

    HEADS = 4

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.widen = nn.Linear(input_size, SIZE)
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS, SIZE))
        self.layer = nn.TransformerEncoderLayer(
            SIZE, self.HEADS, SIZE, dropout=0, batch_first=True, norm_first=True
        )

    def forward(self, vectors: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        states = self.widen(vectors) + self.positions[: mask.shape[1]]
        return mean_pool(self.layer(states, src_key_padding_mask=~mask), mask)


NETWORKS: dict[str, type[nn.Module]] = {
    "fasttext": FastText,
    "textcnn": TextCNN,
    "textrnn": TextRNN,
    "rcnn": RCNN,
    "rnn-attention": RNNAttention,
    "han": HAN,
    "transformer": Transformer,
}
