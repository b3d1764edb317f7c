"""A folder of made-up novels, laid out as Project Gutenberg's are."""

import random
import textwrap

WORDS = "the old miller went down to a river and saw her small boat near green hills before dark with his dog"


def write_novels(folder, count=3):
    for number in range(count):
        rng = random.Random(number)

        def sentence(rng=rng, number=number):
            return f"Book{number} " + " ".join(rng.choices(WORDS.split(), k=rng.randint(3, 9))) + "."

        body = "\n\n".join(textwrap.fill(" ".join(sentence() for _ in range(rng.randint(1, 5)))) for _ in range(60))
        wrapped = (
            f"Licence terms.\n\n*** START OF THE BOOK ***\n\nCHAPTER I.\n\n{body}\n\n*** END OF IT ***\n\nLicence."
        )
        (folder / f"{number}.txt").write_text(wrapped)
    return str(folder)
