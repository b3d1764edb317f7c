"""Scores each token as the start of an answer, by how well the question matches the texts around it.

Shapes: V words, of which the first U are the questions'; N tokens; Q questions; M sets of words; C contexts.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.core.schema import SCHEMA
from seetell.models.answerer.inputs import BUCKETS
from seetell.models.answerer.layout import FEATURES, LONG_CONTEXTS, LONGEST, NEIGHBOURS, SHORT_CONTEXTS
from seetell.models.word_vectors import DIMENSIONS

WORD, TOKEN, HIDDEN, ENDING, SUMMARY = 64, 96, 64, 32, 24  # widths
CONTEXTS = SHORT_CONTEXTS + LONG_CONTEXTS
PAIRINGS = 4  # A token starts no value, or one whose caption is in one of the first three contexts.
SIMILARITIES, MEANINGS = 3, 2
MATCH = 2 * SIMILARITIES + MEANINGS  # numbers that say how a question matches one set of words
# Contexts that may each hold a part of the question: a cell's column and row, and a value's caption and heading.
UNIONS = ("column", "header_row", "row"), ("before", "left", "above", "heading", "own")


class Outputs(NamedTuple):
    starts: Tensor  # [Q, N] logits
    absent: Tensor  # [Q], the logit of no answer, which competes with `starts`
    fields: Tensor  # [Q, 1 + fields]: logits of the field that is asked for, or of none
    pairings: Tensor  # [N, PAIRINGS] logits
    captions: Tensor  # [N], the logit of being in a caption
    tokens: Tensor  # [N, TOKEN]
    questions: Tensor  # [Q, WORD]


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, with a faster gradient."""
    return functional.embedding(indices, table)


def _padded(table: Tensor) -> Tensor:
    return functional.pad(table, (0, 0, 1, 0))


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _unit(vectors: Tensor) -> Tensor:
    return vectors * torch.rsqrt(vectors.square().sum(-1, keepdim=True) + 1e-6)


class Phrases(nn.Module):
    """Words, questions and captions as vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.grams = nn.Embedding(BUCKETS, WORD, padding_idx=0)
        nn.init.zeros_(self.grams.weight)
        self.vectors, self.norm = nn.Linear(DIMENSIONS, WORD), nn.LayerNorm(WORD)
        nn.init.orthogonal_(self.vectors.weight, 4)
        self.importance_head = _mlp(WORD, 32, 2)
        self.caption, self.question = _mlp(WORD, 2 * WORD, WORD), _mlp(3 * WORD, 2 * WORD, WORD)
        self.key = nn.Linear(WORD, WORD)

    def words(self, vectors: Tensor, grams: Tensor) -> tuple[Tensor, Tensor]:
        """[V, WORD], and [V, 2]: each word's weight in a question and in a caption."""
        spelled = self.grams(grams).sum(1)
        if self.training:  # Unseen words have only their distilled vectors to go by.
            spelled = spelled * (torch.rand(len(grams), 1, device=grams.device) > 0.25)
        is_word = grams[:, :1] > 0
        words = self.norm(self.vectors(vectors) + spelled) * is_word
        return words, (self.importance_head(words).sigmoid() + 0.01) * is_word

    def captions(self, words: Tensor, importance: Tensor, sets: Tensor) -> tuple[Tensor, Tensor]:
        """[M, WORD], and the weights of each set's words, which add up to 1."""
        weights = _rows(importance, sets)[..., 1]
        weights = weights / (weights.sum(1, keepdim=True) + 1e-6)
        mean = (weights[:, None] @ _rows(words, sets))[:, 0]
        return (mean + self.caption(mean)) * (sets[:, :1] > 0), weights

    def questions(self, words: Tensor, importance: Tensor, questions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What each asks for and the caption that it seeks, both [Q, WORD], and the weights of its words."""
        weights, each = _rows(importance, questions)[..., 0], _rows(words, questions)
        weights = weights / (weights.sum(1, keepdim=True) + 1e-6)
        mean = (weights[:, None] @ each)[:, 0]
        whole = functional.dropout(
            torch.cat([mean, each[:, 0] + 0.5 * each[:, 1], each.mean(1) * 3], 1), 0.1, self.training
        )
        asked = self.question(whole)
        return asked, mean + self.key(asked), weights

    @staticmethod
    def meanings(captions: Tensor, sought: Tensor) -> Tensor:
        """[M, Q, MEANINGS] cosines."""
        left, right = (_unit(each.reshape(-1, MEANINGS, WORD // MEANINGS)) for each in (captions, sought))
        return (left.transpose(0, 1) @ right.permute(1, 2, 0)).permute(1, 2, 0)


class Mixing(nn.Module):
    """Each token learns of its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.summary = nn.LayerNorm(TOKEN), nn.Linear(TOKEN, SUMMARY)
        self.update = _mlp(TOKEN + SUMMARY * len(NEIGHBOURS), TOKEN, TOKEN)

    def forward(self, tokens: Tensor, neighbours: Tensor) -> Tensor:
        normed = self.norm(tokens)
        return tokens + self.update(torch.cat([normed, _rows(_padded(self.summary(normed)), neighbours).flatten(1)], 1))


class AnswerNetwork(nn.Module):
    def __init__(self, fields: int) -> None:
        super().__init__()
        self.phrases, self.similar = Phrases(), nn.Linear(WORD, WORD, bias=False)
        nn.init.eye_(self.similar.weight)
        self.summary = nn.Linear(WORD, SUMMARY)
        self.embed = nn.Linear(FEATURES + WORD + SUMMARY * len(CONTEXTS), TOKEN)
        self.mixing, self.norm = nn.ModuleList(Mixing() for _ in range(3)), nn.LayerNorm(TOKEN)
        self.trust_head = nn.Linear(TOKEN, len(CONTEXTS))
        self.match = nn.Linear(MATCH * len(CONTEXTS) + SIMILARITIES * len(UNIONS), HIDDEN)
        self.of_token, self.of_question = nn.Linear(TOKEN, 2 * HIDDEN), nn.Linear(WORD, 2 * HIDDEN)
        self.compare, self.rival = nn.Linear(HIDDEN, HIDDEN // 2), nn.Linear(HIDDEN, HIDDEN // 2)
        self.start_head, self.absent_head = nn.Linear(HIDDEN // 2, 1), _mlp(WORD + HIDDEN, 32, 1)
        self.field_head, self.pair_head = _mlp(2 * WORD, WORD, 1 + fields), nn.Linear(TOKEN, PAIRINGS + 1)
        self.at_start, self.at_end = nn.Linear(TOKEN, ENDING), nn.Linear(TOKEN, 2 * ENDING)
        self.end_question, self.end_head = nn.Linear(WORD, ENDING), nn.Linear(ENDING, 1)
        self.lengths = nn.Parameter(torch.zeros(LONGEST, ENDING))
        self.tag_head = nn.Linear(TOKEN, 1 + len(SCHEMA))  # used only in training

    def score(
        self, vectors: Tensor, grams: Tensor, questions: Tensor, spelling: Tensor, tokens: Tensor, features: Tensor,
        neighbours: Tensor, short_sets: Tensor, long_sets: Tensor, short_contexts: Tensor, long_contexts: Tensor,
    ) -> Outputs:  # fmt: skip
        words, importance = self.phrases.words(vectors, grams)
        asked, sought, weights = self.phrases.questions(words, importance, questions)
        count = spelling.shape[1]
        learned = _unit(self.similar(words))
        similar = torch.stack(
            [spelling, (vectors @ vectors[:count].T).relu().square(), (learned @ learned[:count].T).relu().square()], 1
        )  # [V, SIMILARITIES, U]
        in_question = (questions[..., None] == torch.arange(count, device=questions.device)).to(weights.dtype)
        shares = (weights[:, None] @ in_question)[:, 0].T  # [U, Q]
        # How well each word matches the question's word that is most like it. [V, Q * SIMILARITIES]
        best = _rows(similar.permute(2, 1, 0).flatten(1), questions).max(1).values
        best = best.reshape(questions.shape[0], SIMILARITIES, -1).permute(2, 0, 1).flatten(1)

        summaries, covers, matches = [], [], []
        for sets in short_sets, long_sets:
            captions, caption_weights = self.phrases.captions(words, importance, sets)
            cover = _rows(similar.flatten(1), sets).max(1).values  # [M, SIMILARITIES * U]
            recall = (cover.reshape(-1, SIMILARITIES, count) @ shares).transpose(1, 2)
            precision = (caption_weights[:, None] @ _rows(best, sets)).reshape(recall.shape)
            matches.append(torch.cat([recall, precision, self.phrases.meanings(captions, sought)], 2).flatten(1))
            summaries.append(self.summary(captions))
            covers.append(cover)
        contexts = torch.cat([short_contexts, long_contexts + short_sets.shape[0]], 1)  # [N, C]

        state = self.embed(
            torch.cat([features, _rows(words, tokens), _rows(torch.cat(summaries), contexts).flatten(1)], 1)
        )
        for layer in self.mixing:
            state = layer(state, neighbours)
        state = self.norm(state)

        # The layout decides how far each context counts as a token's caption.
        trusted = _rows(torch.cat(matches), contexts) * 4 * self.trust_head(state).sigmoid()[..., None]
        evidence = [trusted.reshape(tokens.shape[0], len(CONTEXTS), -1, MATCH).transpose(1, 2).flatten(2)]
        for union in UNIONS:
            cover = _rows(torch.cat(covers), contexts[:, [CONTEXTS.index(name) for name in union]]).max(1).values
            evidence.append(3 * (cover.reshape(-1, SIMILARITIES, count) @ shares).transpose(1, 2))
        token_bias, token_gain = self.of_token(state)[:, None].chunk(2, -1)
        question_bias, question_gain = self.of_question(asked).chunk(2, -1)
        hidden = (self.match(torch.cat(evidence, 2)) + token_bias + question_bias + token_gain * question_gain).relu()
        rivals = hidden.max(0).values  # [Q, HIDDEN]: the best that the page has to offer
        starts = self.start_head((self.compare(hidden) + self.rival(rivals)).relu())[..., 0].T
        absent = self.absent_head(torch.cat([asked, rivals], 1))[:, 0]
        pairs = self.pair_head(state)
        fields = self.field_head(torch.cat([asked, sought], 1))
        return Outputs(3 * starts, absent, fields, pairs[:, :PAIRINGS], pairs[:, PAIRINGS], state, asked)

    def lengths_of(self, tokens: Tensor, follow: Tensor, questions: Tensor) -> Tensor:
        """[..., LONGEST]: the log probability that an answer ends at each token of a row of `follow`.

        `questions` [..., WORD] broadcasts against the rows. At each token the answer either stops or goes on.
        """
        own, following = _padded(self.at_end(tokens)).chunk(2, 1)
        start = _rows(_padded(self.at_start(tokens)), follow[:, 0]) + self.end_question(questions)
        each = _rows(own, follow) + _rows(following, functional.pad(follow[:, 1:], (0, 1))) + self.lengths
        stop = self.end_head((each + start.unsqueeze(-2)).relu())[..., 0]
        goes_on = -functional.softplus(stop)  # In ONNX, logsigmoid loses all precision for large logits.
        return goes_on.cumsum(-1) + stop - 1e4 * (follow == 0)

    def forward(self, follow: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        """For export. `inputs` are those of `score`. The last output is `lengths_of` each token, [Q, N, LONGEST]."""
        outputs = self.score(*inputs)
        return *outputs[:5], self.lengths_of(outputs.tokens, follow, outputs.questions[:, None])


INPUTS = (
    "follow", "vectors", "grams", "questions", "spelling", "tokens", "features", "neighbours",
    "short_sets", "long_sets", "short_contexts", "long_contexts",
)  # fmt: skip
OUTPUTS = "starts", "absent", "fields", "pairings", "captions", "ends"
