import hashlib
import io
import math
import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import transformers

from seetell import Extractor
from seetell.core.documents import load_pages
from seetell.core.errors import UsageError
from seetell.core.geometry import rectangle
from seetell.core.marks.flow import Flow
from seetell.core.metrics import anls
from seetell.core.result import Reading
from seetell.core.text import Line, PageText, Word
from seetell.datasets.haur import synthesize_one
from seetell.datasets.haur.editions import short_page
from seetell.datasets.haur.pages import Passage
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.typefaces import Face, bundled
from seetell.models.ocr_mix.config import CONFIGS, Config
from seetell.models.ocr_mix.network import CrossAttention
from seetell.models.ocr_mix.ocr_mix import OcrMixFinder, load_inputs
from seetell.models.ocr_mix.train_ocr_mix import OcrMixRecipe
from seetell.models.ocr_mix.windows import windows
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request
from tests.core.pages import typed
from tests.novels import write_novels

PLAIN = {"layout": "no", "residual": "no", "verbatim": "no"}


@pytest.fixture(scope="module")
def novels(tmp_path_factory):
    return write_novels(tmp_path_factory.mktemp("novels"))


def recipe(novels, init=None, **options):
    return OcrMixRecipe(Request("debug", {"novels": novels}, init and str(init), options))


def as_file(made):
    made.image.save(file := io.BytesIO(), "PNG")
    (page,) = load_pages(file.getvalue())
    return page, PageText(1, page.width, page.height, "px", tuple(made.lines))


@pytest.mark.parametrize(
    "options",
    [{}, PLAIN, {"layers": "0"}, {"query": "image"}, *({"text_encoder": name} for name in ("bert", "t5", "none"))],
    ids=str,
)
def test_every_ablation_trains_all_of_its_weights(novels, options):
    training = recipe(novels, **options)
    network = training.network()
    loss = training.loss(network, training.draw(0, 0))["loss"]
    loss.backward()
    assert loss.isfinite()
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []


def test_fusion_is_equations_3_and_5():
    layer, text, image = CrossAttention(8, 1, Config(residual=False)), torch.randn(1, 3, 8), torch.randn(1, 5, 8)
    weights = (layer.query(text) @ layer.key(image[:, :4]).mT / math.sqrt(8)).softmax(2)
    mask = torch.tensor([[True] * 4 + [False]])
    torch.testing.assert_close(layer(text, image, mask, None), layer.out(weights @ layer.value(image[:, :4])))


def test_started_from_a_pix2struct_it_gives_that_models_logits(novels, tmp_path):
    vision = CONFIGS["debug"].vision | {"hidden_size": 32, "patch_embed_hidden_size": 768}
    config = transformers.Pix2StructConfig(text_config=dict(CONFIGS["debug"].decoder), vision_config=vision)
    theirs = transformers.Pix2StructForConditionalGeneration(config).eval()
    theirs.save_pretrained(tmp_path)
    recipe(novels).inputs.tokenizer.save(str(tmp_path / "tokenizer.json"))
    training = recipe(novels, tmp_path, text_encoder="none")
    batch = training.draw(0, 0)
    patches, answer = batch["patches"], batch["answer"]
    expected = theirs(flattened_patches=patches, attention_mask=patches.any(2), labels=answer).logits
    torch.testing.assert_close(training.network().eval()(batch)[0][answer >= 0], expected[answer >= 0])
    with pytest.raises(UsageError, match="no bert"):
        recipe(novels, text_encoder="bert", text_init=str(tmp_path)).network()


def test_a_pretrained_text_encoder_keeps_its_weights_and_its_tokenizer(novels, tmp_path):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=500, **sizes))
    bert.save_pretrained(tmp_path / "bert")
    tokenizer = recipe(novels).inputs.tokenizer
    tokenizer.add_tokens(["only in bert"])
    tokenizer.save(str(tmp_path / "bert/tokenizer.json"))
    training = recipe(novels, text_encoder="bert", text_init=str(tmp_path / "bert"))
    training.export(network := training.network(), tmp_path)
    assert network.language.get_input_embeddings().weight.equal(bert.get_input_embeddings().weight)
    assert load_inputs(tmp_path).text_tokenizer.token_to_id("only in bert")


def test_a_trained_folder_answers_from_the_page_and_trains_on(novels, tmp_path):
    figures = train(recipe(novels), tmp_path)
    assert figures["best"] >= figures["anls"]
    finder = OcrMixFinder(tmp_path)
    page, text = as_file(short_page(random.Random(0), novels, "test", "highlight"))
    assert all(mark.text in " ".join(line.text for line in text.lines) for mark in finder.find(page, text))
    assert recipe(novels, tmp_path).network().words.weight.equal(finder._network.words.weight.cpu())


def test_a_written_set_is_learned_with_the_text_that_the_ocr_job_read(novels, tmp_path):
    files = synthesize_one("haur5-short", 0, 0, novels) | synthesize_one("haur5-short", 4, 0, novels)
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    reading = Reading(source="page", lines=typed("as it was read").lines).model_dump_json()
    digest = hashlib.sha256(files["train/images/000000.png"]).hexdigest()
    pq.write_table(pa.table({"sha256": [digest], "result": [reading]}), tmp_path / "part-0.parquet")
    training = OcrMixRecipe(Request("debug", {"haur5": str(tmp_path), "ocr": str(tmp_path)}))
    assert training.draw(0, 0)["text"] == ["as it was read"] * 2
    with pytest.raises(UsageError, match="no text for"):
        training.validate(training.network())


def test_the_shipped_model_gives_the_marked_sentence_with_its_polygons():
    sentences = ["The ferry left at nine.", "Nobody had seen the storm.", "It was very cold on deck."]
    passage = Passage(random.Random(0), [sentences], Style(Face(str(bundled() / "DejaVuSerif.ttf")), 24), 22)
    passage.mark("highlight", by_hand=False, span=passage.sentences[1])
    (mark,) = Extractor(marks_model="ocr-mix").marks_model.find(*as_file(passage.page))
    assert (mark.kind, mark.text, len(mark.regions)) == (None, sentences[1], len(passage.page.marks[0].regions))


def test_the_shipped_model_finds_a_sentence_on_a_page_of_many_windows():
    sentences = [
        f"The ferry left at {hour} and nobody on deck had seen the storm over the hills." for hour in range(24)
    ]
    sentences[15] = "It was very cold, and the cook served soup to all the passengers."
    passage = Passage(random.Random(0), [sentences], Style(Face(str(bundled() / "DejaVuSerif.ttf")), 24), 30)
    passage.mark("highlight", by_hand=False, span=passage.sentences[15])
    (mark,) = Extractor(marks_model="ocr-mix").marks_model.find(*as_file(passage.page))
    assert anls(mark.text, [sentences[15]]) > 0.75


def test_a_star_that_was_read_as_a_sign_is_no_part_of_its_paragraph():
    paragraphs = [["The ferry left at nine."], ["Nobody had seen the storm.", "It was very cold."]]
    passage = Passage(random.Random(0), paragraphs, Style(Face(str(bundled() / "DejaVuSerif.ttf")), 24), 22, starred=1)
    passage.mark("paragraph", by_hand=False, span=passage.paragraphs[1])
    page, text = as_file(passage.page)
    first = next(line for line in text.lines if line.text.startswith("Nobody"))
    left, top = first.polygon[0]
    starred = Line.of([Word("*", 0.9, rectangle(left - 30, top, left - 8, top + 24)), *first.words], 1)
    text = replace(text, lines=tuple(starred if line is first else line for line in text.lines))
    (mark,) = Extractor(marks_model="ocr-mix").marks_model.find(page, text)
    assert mark.text == " ".join(paragraphs[1])


def test_windows_keep_to_their_limit_and_leave_out_no_word():
    for rng in map(random.Random, range(30)):
        rows = (" ".join(f"w{row}x{n}" for n in range(rng.choice([1, 4, 7, 30]))) for row in range(rng.randint(1, 12)))
        lines = typed("\n".join(rows)).lines
        parts = windows(Flow(lines), lambda text: len(text.split()), 16)
        words = [[word for line in part.lines for word in line.words] for part in parts]
        assert max(map(len, words)) <= 16
        assert {word for some in words for word in some} == {word for line in lines for word in line.words}


def test_at_the_papers_depth_the_text_reaches_the_last_fusion_layer():
    torch.manual_seed(0)
    image, mask, outputs = torch.randn(1, 50, 32), torch.ones(1, 50, dtype=torch.bool), torch.randn(2, 1, 9, 32)
    for layer in (CrossAttention(32, 4, CONFIGS["paper"]) for _ in range(CONFIGS["paper"].layers)):
        outputs = [layer(text, image, mask, None) for text in outputs]
    assert (outputs[0] - outputs[1]).abs().mean() > 0.5


def test_a_wrong_option_is_named(novels):
    with pytest.raises(UsageError, match="query"):
        recipe(novels, query="both")
