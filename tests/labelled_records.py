"""Made-up labelled records and graded answers."""

import random

import pandas as pd

BRANDS = ["Norvik", "Altamar", "Quillon", "Brestwood", "Hexley"]
WARES = ["kettle", "drill", "lamp", "router", "blender", "heater"]
FIELDS = ("name", "brand", "price")
COURSE = {
    "What does the heart do?": "It pumps blood around the body",
    "What do leaves do?": "They make sugar from sunlight and water",
    "What does a fuse do?": "It melts to break the circuit",
    "Why does ice float?": "It is less dense than liquid water",
    "What is a stack?": "A list whose newest item leaves first",
    "Why do we have seasons?": "The axis of the planet is tilted",
    "What does yeast do in dough?": "It gives off gas that makes bread rise",
    "What causes the tides?": "The moon pulls on the oceans",
}


def products(count, seed):
    """A wrong pair has another code or a far price, and half the right brands are missing."""
    draw, rows = random.Random(seed), []
    for row in range(count):
        brand, ware, price = draw.choice(BRANDS), draw.choice(WARES), draw.randrange(20, 400)
        code, other = draw.sample(range(1000, 9999), 2)
        fault = (None, "code", None, "price")[row % 4]
        theirs = price * 10 if fault == "price" else price + draw.randint(-1, 1)
        rows.append(
            (
                *(f"{brand} {ware} XK-{code}", brand, f"{price}.99"),
                f"{ware} xk{other if fault == 'code' else code}",
                *(draw.choice((brand.upper(), "")), f"{theirs}.95", int(fault is None)),
            )
        )
    columns = [f"{side}_{field}" for side in ("left", "right") for field in FIELDS]
    return pd.DataFrame(rows, columns=[*columns, "label"])


def marked_answers():
    """As people do, the marker gives half marks to a wrong answer in the words of the course."""
    rows, references = [], list(COURSE.values())
    for k, (question, reference) in enumerate(COURSE.items()):
        start = " ".join(reference.split()[:3])
        answers = {reference: 5, f"I think {reference.lower()}": 5, start: 3.5}
        answers |= {references[k - step]: 2.5 for step in (1, 2)}
        rows += [(question, reference, *marked) for marked in answers.items()]
    return pd.DataFrame(rows, columns=["question", "reference", "answer", "mark"])
