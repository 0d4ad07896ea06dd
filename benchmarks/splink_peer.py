"""Groups a list of people with Splink 4, set up by hand for that list. Run by people.py.

python benchmarks/splink_peer.py febrl3|historical ROWS.csv GROUPS.csv
"""

import sys

import pandas as pd
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLD = 0.9


def exactly(column):
    return compare.ExactMatch(column).configure(term_frequency_adjustments=True)


def febrl3():
    """The comparisons, and the blocks to score, that surely match, and to learn from."""
    comparisons = [
        *map(compare.NameComparison, ("given_name", "surname")),
        compare.DateOfBirthComparison(
            "date_of_birth", input_is_string=True, datetime_format="%Y%m%d"
        ),
        compare.DamerauLevenshteinAtThresholds("soc_sec_id", [2]),
        *map(exactly, ("street_number", "postcode")),
    ]
    blocks = [[k] for k in ("soc_sec_id", "given_name", "surname", "date_of_birth", "postcode")]
    sure = [["soc_sec_id"], ["given_name", "surname", "date_of_birth"]]
    return comparisons, blocks, sure, [["date_of_birth"], ["postcode"]]


def historical():
    comparisons = [
        *map(compare.NameComparison, ("first_name", "surname")),
        compare.DateOfBirthComparison("dob", input_is_string=True),
        compare.PostcodeComparison("postcode_fake"),
        *map(exactly, ("birth_place", "occupation")),
    ]
    blocks = [
        *(["first_name", other] for other in ("surname", "dob", "postcode_fake")),
        *(["surname", other] for other in ("dob", "postcode_fake", "birth_place")),
        *(["dob", other] for other in ("birth_place", "postcode_fake")),
    ]
    sure = [["first_name", "surname", "dob"], ["surname", "postcode_fake"]]
    return comparisons, blocks, sure, [["first_name", "surname"], ["dob"]]


if __name__ == "__main__":
    name, rows, out = sys.argv[1:]
    frame = pd.read_csv(rows, dtype=object).rename_axis("unique_id").reset_index()
    comparisons, *rules = {"febrl3": febrl3, "historical": historical}[name]()
    blocks, sure, training = ([block_on(*columns) for columns in own] for own in rules)
    settings = SettingsCreator(
        "dedupe_only", comparisons=comparisons, blocking_rules_to_generate_predictions=blocks
    )
    linker = Linker(frame, settings, DuckDBAPI())
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=0)
    for rule in training:
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    found = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    names = {"unique_id": "row", "cluster_id": "group"}
    found.as_pandas_dataframe().rename(columns=names)[["row", "group"]].to_csv(out, index=False)
