"""Generated lists of people, firms and products with duplicates, and the truth of each row."""

import random
import string
from itertools import product

import pandas as pd
from nicknames import NickNamer

_SYLLABLES = [c + v + e for c in "bcdfghjklmnprstvw" for v in "aeiou" for e in ("", "n", "r", "l")]
_STREETS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Drive": "Dr"}
_TRADES = [
    "Foods",
    "Steel",
    "Logistics",
    "Software",
    "Dental",
    "Motors",
    "Textiles",
    "Energy",
    "Print",
    "Travel",
]
_FORMS = [("Ltd", "Limited", "Ltd."), ("Inc", "Inc.", "Incorporated"), ("GmbH",), ("LLC", "L.L.C.")]


class _Maker(random.Random):
    def words(self, count: int) -> list[str]:
        return [
            "".join(self.choices(_SYLLABLES, k=self.randint(2, 3))).title() for _ in range(count)
        ]

    def skewed(self, items: list[str]) -> str:
        """The first items are far commoner than the last."""
        return items[int(len(items) * self.random() ** 3)]

    def slip(self, text: str, chance: float) -> str:
        if len(text) < 4 or self.random() >= chance:
            return text
        k = self.randrange(1, len(text) - 1)
        other = self.choice(string.digits if text[k].isdigit() else string.ascii_lowercase)
        middle = self.choice([other + text[k + 1], text[k + 1], text[k + 1] + text[k]])
        return text[:k] + middle + text[k + 2 :]

    def place(self, streets: list[str], towns: list[str]) -> dict[str, str]:
        street = f"{self.randint(1, 250)} {self.skewed(streets)} {self.choice(list(_STREETS))}"
        town = int(len(towns) * self.random() ** 3)
        postcode = f"{(town * 17 + self.randrange(12)) % 90_000 + 10_000}"
        phone = f"0{self.randrange(10**9, 10**10)}"
        return {"address": street, "town": towns[town], "postcode": postcode, "phone": phone}

    def retyped(self, row: dict[str, str]) -> dict[str, str]:
        row = dict(row)
        if self.random() < 0.4:
            start, _, kind = row["address"].rpartition(" ")
            row["address"] = f"{start} {_STREETS[kind]}"
        if self.random() < 0.4:
            row["phone"] = f"+44 {row['phone'][1:5]} {row['phone'][5:]}"
        return {k: "" if self.random() < 0.08 else self.slip(v, 0.08) for k, v in row.items()}

    def shuffled(self, rows: list[dict[str, str]], size: int) -> pd.DataFrame:
        rows = rows[:size]
        self.shuffle(rows)
        return pd.DataFrame(rows)


def people(size: int, seed: int = 0, repeated: float = 0.3) -> pd.DataFrame:
    """Households, with twins and sons named after fathers. A share of the people is `repeated`."""
    maker, namer = _Maker(seed), NickNamer()
    given = sorted(name for name in namer.nickname_lookup if name.isalpha())
    maker.shuffle(given)
    surnames, streets, towns = (maker.words(50 + size // k) for k in (10, 40, 300))
    rows: list[dict[str, str]] = []
    while len(rows) < size:
        home, person = {"surname": maker.skewed(surnames)} | maker.place(streets, towns), {}
        for _ in range(maker.choice([1, 1, 2, 2, 3, 4])):
            born = maker.randint(1930, 2015), maker.randint(1, 12), maker.randint(1, 28)
            own = {"given_name": maker.skewed(given), "born": "{}-{:02}-{:02}".format(*born)}
            if person and maker.random() < 0.08:
                shared = maker.choice(list(own))
                own[shared] = person[shared]
            person = own | home | {"national_id": str(maker.randrange(10**8, 10**9))}
            truth = {"truth": str(len(rows))}
            rows.append(person | truth)
            for _ in range(maker.choice([1, 1, 2, 3]) * (maker.random() < repeated)):
                again = person | (maker.place(streets, towns) if maker.random() < 0.1 else {})
                name, chance = again["given_name"], maker.random()
                if chance < 0.25:
                    nicknames = sorted(namer.nicknames_of(name))
                    again["given_name"] = name[0] if chance < 0.08 else maker.choice(nicknames)
                elif chance < 0.28:
                    again |= {"given_name": again["surname"], "surname": name}
                if maker.random() < 0.3:
                    again["born"] = "/".join(reversed(again["born"].split("-")))
                rows.append(maker.retyped(again) | truth)
    return maker.shuffled(rows, size)


def firms(size: int, seed: int = 0) -> pd.DataFrame:
    """Suppliers as on invoices: most come once or twice, and some hundreds of times."""
    maker = _Maker(seed)
    brands, streets, towns = (maker.words(50 + size // k) for k in (8, 40, 300))
    rows: list[dict[str, str]] = []
    while len(rows) < size:
        name, forms = f"{maker.choice(brands)} {maker.choice(_TRADES)}", maker.choice(_FORMS)
        firm = maker.place(streets, towns) | {"vat": f"GB{maker.randrange(10**8, 10**9)}"}
        truth = {"truth": str(len(rows))}
        for _ in range(maker.randint(100, 500) if maker.random() < 0.01 else maker.randint(1, 3)):
            written = f"{name} {maker.choice([*forms, ''])}".strip()
            row = {"name": written.upper() if maker.random() < 0.3 else written} | firm
            rows.append(maker.retyped(row) | truth)
    return maker.shuffled(rows, size)


def applicants(size: int, seed: int = 0) -> pd.DataFrame:
    """Firms as on their filings: a name written in many ways, and little else that stays."""
    maker = _Maker(seed)
    brands, staff, towns = maker.words(size), maker.words(size), maker.words(40)
    rows: list[dict[str, str]] = []
    while len(rows) < size:
        count = max(size // (6 + len(rows) // 20) * (len(rows) < size / 2), maker.randint(1, 3))
        name, forms = f"{brands.pop()} {maker.choice(_TRADES)}", maker.choice(_FORMS)
        own, town, truth = maker.sample(staff, 3 + count), maker.skewed(towns), str(len(rows))
        for _ in range(count):
            written = maker.slip(name, 0.3) + maker.choice(["", "", "", " Group", " Holding"])
            row = {
                "inventors": "; ".join(maker.sample(own, maker.randint(0, 3))),
                "name": f"{written} {maker.choice([*forms, ''])}".strip().upper(),
                "town": maker.choice([town, ""]),
                "filed": f"{maker.randint(1990, 2024)}-{maker.randint(1, 12):02}-15",
            }
            rows.append(row | {"truth": truth})
    return maker.shuffled(rows, size)


def garments(size: int, seed: int = 0) -> pd.DataFrame:
    """Each comes in sizes and colours that are different products. A few are listed twice."""
    maker = _Maker(seed)
    rows: list[dict[str, str]] = []
    for brand in maker.words(size // 12 + 1):
        name = f"{brand} {maker.choice(['cotton', 'linen'])} {maker.choice(['shirt', 'dress'])}"
        price, colours = f"{maker.randint(9, 60)}.99", ["red", "blue", "black", "white", "green"]
        for fit, colour in product(("S", "M", "L", "XL"), maker.sample(colours, 3)):
            row = {"name": name, "size": fit, "colour": colour, "price": price}
            rows.append(row | {"truth": str(len(rows))})
            if maker.random() < 0.05:
                rows.append(rows[-1] | {"name": maker.slip(name, 1)})
    return maker.shuffled(rows, size)
