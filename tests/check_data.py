"""Made-up sources for the tests of `check`."""

import random

LEAFLET = """# Zolvex tablets

Zolvex is used to treat high blood pressure in adults. It was approved by Dr. Patel in March 2019.

## Dosage

- Adults take 5 mg once a day, with food.
- Children must not take the tablets.
- Store the tablets below 25 °C.

Common side effects include dizziness, headache and a dry cough.
"""
STOCK = {"product": "Zolvex", "price": {"amount": 12.5}, "inStock": False, "tabletsPerPack": 28}

NAMES = "Okafor Lindqvist Moreau Tanaka Brennan Castillo Novak Haddad Whitlock Ferreira".split()  # noqa: SIM905
_FORMS = (
    "{name} did{no} deliver {number} {things} to the {place} before the storm.",
    "The {place} that {name} manages does{no} keep {number} {things} in reserve.",
    "According to {name}, the {place} will{no} need {number} more {things} next year.",
    "An inspector from {name} has{no} counted {number} damaged {things} at the {place}.",
    "The {number} {things} in the {place} were{no} insured by {name}.",
)
_THINGS = "lamps pumps blankets ladders radios kettles helmets batteries crates tents".split()  # noqa: SIM905
_PLACES = "harbour clinic school depot library mill theatre bakery airport quarry".split()  # noqa: SIM905


def facts(seed):
    """A hundred of them, no two about the same things in the same place."""
    draw = random.Random(seed)
    found = [
        {
            "form": draw.choice(_FORMS),
            "name": draw.choice(NAMES),
            "no": draw.choice(("", "", " not")),
            "number": draw.randrange(2, 900),
            "things": things,
            "place": place,
        }
        for things in _THINGS
        for place in _PLACES
    ]
    draw.shuffle(found)
    return found


def sentence_of(fact, **changes):
    return fact["form"].format(**fact | changes)
