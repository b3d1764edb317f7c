import random

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import DonutSwinConfig, MBartConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel

from seetell.core.errors import UsageError
from seetell.core.geometry import rectangle
from seetell.models.stnet import batches, decoding, saved
from seetell.models.stnet.canvas import place
from seetell.models.stnet.config import SIZES, Config
from seetell.models.stnet.losses import losses
from seetell.models.stnet.network import Network
from seetell.models.stnet.pretrain import PretrainRecipe
from seetell.models.stnet.scenes import vqa_sample
from seetell.models.stnet.tasks import Mark, Piece, Prompt, Vocabulary, flatten, nest
from seetell.models.training.recipe import Request

DEBUG = SIZES["debug"]


def alone(network, pixels, tokens):
    places = torch.tensor([[(0, at) for at in range(len(tokens))]])
    return network.tell(network(torch.tensor([tokens]), places, network.look(pixels[None])))[0]


def save_donut(folder, tied=True):
    torch.manual_seed(0)
    swin = DonutSwinConfig(image_size=[128, 96], embed_dim=8, depths=[2, 2, 2], num_heads=[1, 2, 4], window_size=2)
    bart = MBartConfig(
        vocab_size=50, d_model=32, decoder_layers=2, decoder_attention_heads=4, decoder_ffn_dim=48,
        max_position_embeddings=96, scale_embedding=True, tie_word_embeddings=tied,
    )  # fmt: skip
    donut = VisionEncoderDecoderModel(VisionEncoderDecoderConfig.from_encoder_decoder_configs(swin, bart)).eval()
    for weight in donut.parameters():  # as made, biases are all zero and would hide a mix-up
        weight.data += 0.1 * torch.randn_like(weight)
    donut.save_pretrained(folder)
    return donut


@pytest.mark.parametrize("tied", [True, False])
def test_a_donut_with_the_additions_off_gives_transformers_logits(tmp_path, tied):
    donut = save_donut(tmp_path, tied)
    recipe = PretrainRecipe(Request("debug", init=str(tmp_path), options={"see": "no", "positions": "no"}))
    pixels, tokens = torch.randint(256, (3, 128, 96), dtype=torch.uint8), [0, 7, 30, 49, 12, 5]
    with torch.no_grad():
        wanted = donut(pixel_values=pixels[None] / 127.5 - 1, decoder_input_ids=torch.tensor([tokens])).logits[0]
        torch.testing.assert_close(alone(recipe.network().eval(), pixels, tokens)[:, :50], wanted, atol=1e-4, rtol=0)


def save_tokenizer(folder):
    """Like Donut's, it has a 1 only at the start of a word, and rewrites characters by NFKC."""
    pieces = ["<unk>", "▁", "▁1", "▁A", "▁the", "▁total", "▁9", ".", "0", "2", "T", "M"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    tokenizer.save(str(folder / "tokenizer.json"))


def test_no_text_loses_a_character_to_a_donuts_tokenizer(tmp_path):
    save_tokenizer(tmp_path)
    vocabulary, rng = Vocabulary(DEBUG, tmp_path), random.Random(0)
    assert vocabulary.encode("A1 9.10") == [3, 12 + ord("1"), 6, 7, 12 + ord("1"), 8]
    for _ in range(500):
        text = "".join(rng.choices([*"  1A9.02™½，货▁é", "the", "<unk>"], k=rng.randint(0, 9)))
        assert vocabulary.decode(vocabulary.encode(text)) == " ".join(text.split())


def test_a_donut_learns_with_its_own_tokenizer_and_keeps_it(tmp_path):
    save_donut(tmp_path / "donut")
    save_tokenizer(tmp_path / "donut")
    recipe = PretrainRecipe(Request("debug", init=str(tmp_path / "donut")))
    network = recipe.network()
    recipe.loss(network, recipe.draw(0, 0))["loss"].backward()
    assert network.locations.grad.any() and network.encoder.patches.weight.grad.any()
    recipe.export(network, tmp_path)
    assert Vocabulary(saved.read_config(tmp_path), tmp_path).encode("the total") == [4, 5]


def test_a_pickled_donut_is_refused_with_the_way_to_convert_it(tmp_path):
    save_donut(tmp_path)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(UsageError, match="save_pretrained"):
        saved.read_config(tmp_path)


def test_questions_asked_together_get_the_answers_that_each_gets_alone_without_a_cache():
    torch.manual_seed(1)
    network, pixels = Network(DEBUG).eval(), torch.randint(256, (1, 64, 128), dtype=torch.uint8)
    prompts = [Vocabulary(DEBUG).prompt(Prompt(Mark.VQA, question)) for question in ("Total?", "Who sold it?", "")]
    network.marks.data[Mark.END] = 0  # so that it is never the likeliest
    network.marks.data[Mark.OPEN] = -network.marks.data[Mark.SEE]
    answers = decoding.generate(network, pixels, prompts, [5, 9, 2])
    assert list(map(len, answers)) == [5, 9, 2]
    for prompt, told in zip(prompts, answers, strict=True):
        with torch.no_grad():
            logits = alone(network, pixels, prompt + [token for token, _, _ in told[:-1]])[len(prompt) - 1 :]
        probabilities = [row[token].item() for row, (token, _, _) in zip(logits.softmax(1), told, strict=True)]
        assert probabilities == pytest.approx([probability for _, probability, _ in told], rel=1e-3)
        assert logits[1:].argmax(1).tolist() == [token for token, _, _ in told[1:]]
        assert told[0].token - DEBUG.words in (Mark.SEE, Mark.OPEN, Mark.END)


def test_a_coordinate_is_the_expected_location():
    network = Network(DEBUG)
    with torch.no_grad():
        network.locations.zero_()
        network.locations[[100, 300], 0] = 50
        network.physical.weight.zero_()
        network.physical.bias.fill_(1)
    assert network.see(torch.randn(2, DEBUG.width))[0].ravel().tolist() == pytest.approx([200] * 16)


def test_the_see_loss_is_weighted_and_spares_answers_without_a_polygon():
    def parts(polygon):
        scene = batches.Scene(Image.new("L", (64, 64)), [vqa_sample("Total?", "9.50", polygon)])
        return losses(network, batches.collate(random.Random(0), [scene], DEBUG, Vocabulary(DEBUG)), 0.01, 0)

    network = Network(DEBUG)
    placed, unplaced = parts(rectangle(10, 10, 50, 30)), parts(None)
    assert placed["loss"].item() == pytest.approx((placed["lm"] + 0.01 * placed["see"]).item()) and placed["see"] > 0
    assert unplaced["see"] == 0 and unplaced["loss"] == placed["lm"]


@pytest.mark.parametrize("config", [DEBUG, Config(frame=(320, 240))])
def test_polygons_follow_the_random_padding(config):
    offsets = set()
    for seed in range(20):
        rng = random.Random(seed)
        image = Image.new("L", (rng.randint(100, 600), rng.randint(100, 600)), 255)
        ImageDraw.Draw(image).rectangle((30, 40, 79, 69), 128)
        pixels, to_locations = place(image, config, rng)
        marked = pixels[0] < 128 if config.stem == "reader" else (pixels[0] - 159.5).abs() < 32
        rows, columns = np.nonzero(marked.numpy())
        wanted = to_locations([(30, 40), (80, 70)]) * config.frame[::-1] / 999
        assert np.abs([(columns.min(), rows.min()), (columns.max() + 1, rows.max() + 1)] - wanted).max() < 2
        offsets.add(tuple(to_locations([0, 0]).round()))
    assert len(offsets) > 10


def test_a_parse_comes_back_from_its_pieces():
    tree = {"menu": [{"nm": "Tea", "sub": {"nm": ["Ice", "Milk"]}}, {"nm": "Bun"}], "total": {"total_price": "9"}}
    pieces = list(flatten(tree, lambda key, text: key))
    tea, ice, milk, bun, total = (piece for piece in pieces if piece.mark == Mark.SEE)
    assert (milk.polygon, total.polygon) == ("menu.sub.nm", "total.total_price")
    menu = [{"nm": [tea], "sub": [{"nm": [ice, milk]}]}, {"nm": [bun]}]
    assert nest(pieces) == {"menu": menu, "total": [{"total_price": [total]}]}


def test_any_run_of_marks_is_a_parse_without_empty_parts():
    def whole(tree):
        return all(
            values and all(whole(v) if isinstance(v, dict) else v.text for v in values) for values in tree.values()
        )

    rng = random.Random(0)
    for _ in range(300):
        assert whole(nest([Piece(rng.choice(list(Mark)[4:]), rng.choice(["", "a", "b"])) for _ in range(12)]))
