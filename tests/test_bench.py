import csv
import json
import os
import threading
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from labelled_data import linked
from pytest import approx
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import latalign
from latalign.api.bench import bench
from latalign.datasets.catalogue import TASKS, load_task
from latalign.errors import InputError, LatalignError, LatalignWarning
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.runs import Job, Run
from latalign.models.measuring import evaluate
from latalign.models.registry import create
from latalign.pairs.splits import sample

DEMO = load_task("demo")
GOLD = {
    (a, b): label
    for part in DEMO
    for a, b, label in zip(part.pairs.a, part.pairs.b, part.labels, strict=True)
}


class NoisyOracle:
    """Knows the demo's labels. It fails on the seeds it is told to, by raising or by dying."""

    def __init__(self, seed=0, raises=(), dies=()):
        self.seed, self.raises, self.dies = seed, raises, dies

    def fit(self, X, y):
        if self.seed in self.raises:
            raise RuntimeError("diverged")
        if self.seed in self.dies:
            os._exit(9)

    def predict(self, X):
        return np.random.default_rng(self.seed).normal([GOLD[pair] for pair in X])


@pytest.fixture
def compare(tmp_path):
    return lambda *args, **options: bench(*args, **{"n_jobs": 1, "store": tmp_path} | options)


@pytest.fixture
def run(cli):
    def call(options, *more):
        return cli("bench", "--store", "runs", "--threads", 1, *options.split(), *more)

    return call


def results(outcome):
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)["results"]


def write_pairs(path, data):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = zip(data.pairs.a, data.pairs.b, data.labels, strict=True)
        csv.writer(file).writerows([("text_a", "text_b", "score"), *rows])


def test_a_row_holds_the_mean_and_interval_of_runs_done_by_hand(compare):
    by_hand = {"dev": [], "test": []}
    for seed in range(4):
        model = create("bm25", "similarity")
        model.fit(sample(DEMO.train, 30, seed))
        for part, figures in by_hand.items():
            figures.append(evaluate(model, getattr(DEMO, part))["pearson"])
    limited, whole = compare("demo", "bm25", seeds=4, limit=[9999, 30, None]).results

    assert (limited.limit, len(limited.runs), whole.limit, len(whole.runs)) == (30, 4, None, 1)
    low, high = stats.ttest_1samp(by_hand["test"], 0).confidence_interval()
    assert limited.test["pearson"] == approx((low + high) / 2)
    assert limited.test_interval["pearson"] == approx((high - low) / 2)
    assert limited.dev_test_correlation == approx(stats.pearsonr(*by_hand.values()).statistic)
    assert limited.train_seconds > 0 < limited.pairs_per_second


def test_methods_are_tested_against_the_chosen_one(compare):
    methods = {"oracle": NoisyOracle(), "bm25": "bm25", "again": "bm25"}
    oracle, bm25, again = compare("demo", methods, against="bm25", metric="spearman").results
    assert [run["seed"] for run in oracle.runs] == list(range(16))
    assert oracle.difference == approx(oracle.test["spearman"] - bm25.test["spearman"])
    assert oracle.p_value < 0.05 and again.p_value == 1 and np.isnan(bm25.p_value)


def test_settings_are_shared_by_the_methods_that_have_them(run):
    found = results(run("--task demo --json --set b=0 --method tfidf,bm25,bm25:b=0.75:name=usual"))
    assert [result["method"] for result in found] == ["tfidf", "bm25", "usual"]
    flat, usual = results(run("--task demo --json --method bm25:b=0 --method bm25"))
    assert found[1]["test"] == flat["test"] != usual["test"] == found[2]["test"]


def test_a_run_of_the_aligner_is_the_one_that_train_does(run, cli):
    options = ["--task", "demo", "--limit", 100, "--set", "epochs=2", "--json"]
    trained = json.loads(cli("train", *options, "--seed", 1, "--out", "model").out)
    plain, started = results(run("--seeds 2 --method linear,linear:init=model", *options))
    assert plain["runs"][1]["test"] == approx(trained["test"])
    assert plain["runs"][0]["test"] != plain["runs"][1]["test"] != started["runs"][1]["test"]


def test_a_shared_resource_goes_to_the_variants_that_use_it(run):
    Path("glossary.txt").write_text("big large\nbuy purchase\n")
    methods = "linear:sim=vectors,linear:sim=ppdb,cosine"
    options = f"--task demo --seeds 1 --set epochs=1 --ppdb glossary.txt --method {methods} --json"
    assert len({result["test"]["pearson"] for result in results(run(options))}) == 3


def test_runs_with_a_users_function_are_not_stored(compare, tmp_path):
    sources = {"initial": lambda a, b: float(a[0] == b[0])}
    assert compare("demo", "linear", seeds=1, epochs=1, sources=sources).results
    assert not list(tmp_path.iterdir())


def test_latalign_estimators_can_be_compared_as_objects(compare):
    methods = {"named": "linear:epochs=2", "object": latalign.AlignmentRegressor(epochs=2)}
    named, as_object = compare("demo", methods, seeds=2).results
    assert len(as_object.runs) == 2
    assert as_object.test["pearson"] == approx(named.test["pearson"], abs=0.01)


def test_a_method_is_written_with_its_own_settings():
    text = r"linear:sim=vectors+ppdb:vectors=C:\a+b.txt:rate=1e+2:name=a+b"
    settings = {"sim": "vectors,ppdb", "vectors": r"C:\a+b.txt", "rate": "1e+2"}
    assert Variant.parse(text) == ("a+b", Variant("linear", settings))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method bm25,ppdb", "no method 'ppdb'"),
        ("--method bm25,bm25", "two methods are called"),
        ("--method bm25 --sim ppdb", "none of the methods has the setting 'sim'"),
        ("--method linear:sim=vectors --ppdb words.txt", "setting 'ppdb', or a sim that uses it"),
        ("--method bm25:k=1", "has no setting 'k'"),
        ("--method bm25 --set seeds=2", "not a method's setting"),
        ("--method bm25:b=2", "between 0 and 1"),
        ("--method bm25:seed=2", "use --seeds"),
        ("--method bm25:init=builtin", "cannot start from a model"),
        ("--method cosine --vectors absent.txt", "absent.txt"),
        ("--method bm25 --against tfidf", "cannot test against 'tfidf'"),
        ("--method bm25 --metric map", "choose from pearson"),
        ("--method bm25 --limit 10,0", "--limit takes numbers"),
        ("--method bm25 -o table.doc", "end its name with"),
        ("--method bm25 -o absent/table.md", "no folder"),
        ("--method bm25 --predictions absent.csv", "absent.csv"),
        ("--method bm25 --task nothing", "no task 'nothing'"),
    ],
)
def test_mistakes_are_refused_before_any_run(run, options, message):
    outcome = run(f"--task demo {options}")
    assert outcome.code == 2 and message in outcome.err
    assert not Path("runs").exists()


def test_an_interrupted_bench_resumes_and_can_be_extended(compare, monkeypatch):
    def interrupt(description, done, total):
        if done == 2:
            raise KeyboardInterrupt

    def seeds_trained(**options):
        trained.clear()
        return compare("demo", "bm25", limit=50, **options), trained

    trained, train = [], Variant.train

    def recording(self, data, dev, seed):
        trained.extend([seed] * (len(data) == 50))
        return train(self, data, dev, seed)

    monkeypatch.setattr(Variant, "train", recording)
    with pytest.raises(KeyboardInterrupt):
        seeds_trained(seeds=4, progress=interrupt)
    assert seeds_trained(seeds=4)[1] == [2, 3]
    assert seeds_trained(seeds=3)[1] == []
    extended, seeds = seeds_trained(seeds=5)
    assert seeds == [4]
    afresh, seeds = seeds_trained(seeds=5, fresh=True)
    assert seeds == [0, 1, 2, 3, 4] and afresh.results[0].test == extended.results[0].test


def test_a_stored_run_is_not_reused_after_its_data_or_vectors_change(run):
    def reused():
        outcome = run("--train pairs.csv --method cosine --vectors vectors.txt")
        assert outcome.code == 0, outcome.err
        return "reused" in outcome.err

    write_pairs("pairs.csv", DEMO.dev)
    Path("vectors.txt").write_text("the 1 0\na 0 1\n")
    assert [reused(), reused()] == [False, True]
    Path("vectors.txt").write_text("the 1 1\na 0 1\n")
    assert [reused(), reused()] == [False, True]
    write_pairs("pairs.csv", DEMO.test)
    assert not reused()


def test_the_store_keeps_links_and_passes_over_damage(tmp_path):
    file, links = tmp_path / "run", np.array([{(0, 1), (2, 2)}, set(), {(1, 0)}])
    job = Job("demo", "mine", None, 0, links, path=file)
    job.store(Run(links, {"train_seconds": 1.0}, ["careful"]))
    outputs, *rest = job.stored()
    assert (outputs.tolist(), rest) == (links.tolist(), [{"train_seconds": 1.0}, ["careful"]])
    for damaged in (file.read_bytes()[:-1] + b"\x7f", file.read_bytes()[:-9], b""):
        file.write_bytes(damaged)
        assert job.stored() is None


def test_an_unwritable_store_only_warns(compare, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(LatalignWarning, match="cannot be resumed"):
        assert compare("demo", "bm25", store=tmp_path / "file" / "runs").results


def test_worker_processes_give_the_same_figures_and_survive_failures(compare):
    locked = NoisyOracle()
    locked.lock = threading.Lock()
    methods = {"bm25": "bm25", "flaky": NoisyOracle(raises=[1], dies=[2]), "unsendable": locked}
    with pytest.warns(LatalignWarning, match=r"flaky on demo with 50 pairs failed \(seed [12]\)"):
        found = compare("demo", methods, seeds=4, limit=50, n_jobs=2)
    raised, died = found.failures
    assert (raised.seed, raised.message) == (1, "RuntimeError: diverged")
    assert died.seed == 2 and "worker process died" in died.message
    assert [len(result.runs) for result in found.results] == [4, 2, 4]
    here = compare("demo", "bm25", seeds=4, limit=50, fresh=True)
    assert found.results[0].test == here.results[0].test


def test_a_failed_run_is_reported_beside_the_rest(run, monkeypatch):
    train = Variant.train
    monkeypatch.setattr(
        Variant, "train", lambda own, *data: 1 / 0 if own.method == "tfidf" else train(own, *data)
    )
    outcome = run("--task demo --method tfidf,bm25 -o table.md")
    assert outcome.code == 1 and "ZeroDivisionError" in outcome.err
    assert "bm25" in outcome.out and "| bm25 |" in Path("table.md").read_text()
    with pytest.raises(LatalignError, match="no run finished"):
        bench("demo", "tfidf", store="runs")


def test_every_output_format_holds_the_figures(run):
    files = ["t.md", "t.csv", "t.json", "t.txt", "t.svg", "t.png"]
    name = r"=<b>|$\x$"
    options = f"--task demo --method bm25,tfidf:name={name} --limit 40,all --seeds 2"
    shown = run(options, *(part for file in files for part in ("-o", file))).out
    saved = json.loads(Path("t.json").read_text(), parse_constant=pytest.fail)["results"]
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    markdown = Path("t.md").read_text()

    assert len(saved) == 4 and Path("t.txt").read_text() == shown
    for result, row in zip(saved, table, strict=True):
        assert float(row["test_pearson"]) == result["test"]["pearson"]
        assert all(f"{result['test']['pearson']:.4f}" in text for text in (shown, markdown))
    assert table[2]["method"] == f"'{name}" and r"=\<b\>\|\$\\x\$" in markdown
    assert ElementTree.parse("t.svg").getroot().tag.endswith("svg")
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")


def test_published_figures_stand_beside_ours(compare, monkeypatch, tmp_path):
    monkeypatch.setitem(
        TASKS, "demo", replace(TASKS["demo"], published=TASKS["sick-sts"].published)
    )
    found = compare("demo", ["bm25", "bm25:b=0"])
    assert found.to_frame()["published_pearson"].tolist() == approx([0.474, np.nan], nan_ok=True)
    assert "0.474" in str(found) and "GenSen 0.888" in found.to_markdown()
    narrow = found.to_text(60)
    assert max(map(len, narrow.splitlines())) <= 60 and "pairs/s" in narrow
    found.save(tmp_path / "methods.pdf")
    assert (tmp_path / "methods.pdf").read_bytes().startswith(b"%PDF")


def test_one_file_is_cross_validated_without_leaks(compare):
    class Memory:
        def fit(self, X, y):
            self.seen = dict(zip(X, y, strict=True))

        def predict(self, X):
            return [self.seen.get(pair, 0.0) for pair in X]

    methods = {"memory": Memory, "oracle": lambda seed: NoisyOracle(seed)}
    found = compare(train=(list(GOLD), list(GOLD.values())), methods=methods, seeds=2)
    memory, oracle = found.results
    assert "5-fold cross-validation" in str(found)
    assert (memory.test["pearson"], len(memory.runs)) == (0, 1)
    assert oracle.test["pearson"] > 0.7 and len(oracle.runs) == 2


def test_own_files_give_the_figures_of_the_task(run, compare):
    for name, part in DEMO._asdict().items():
        write_pairs(f"{name}.csv", part)
    (task,) = results(run("--task demo --method tfidf --json"))
    (own,) = results(run("--train train.csv --dev dev.csv --test test.csv --method tfidf --json"))
    (from_python,) = compare(train="train.csv", test="test.csv", methods="tfidf").results
    assert own["test"]["spearman"] == task["test"]["spearman"] == from_python.test["spearman"]
    assert "also training pairs" in run("--train dev.csv --test dev.csv --method tfidf").err


def test_outside_predictions_are_matched_by_text_or_by_order(run):
    test = DEMO.test
    with Path("shuffled.csv").open("w", newline="", encoding="utf-8") as file:
        rows = sorted(zip(test.pairs.a, test.pairs.b, test.labels, strict=True))
        csv.writer(file).writerows([("s1", "s2", "Prediction"), *rows])
    Path("plain.txt").write_text("".join(f"{-label}\n" for label in test.labels))
    options = "--task demo --method bm25 --json --predictions"
    _, theirs = results(run(f"{options} theirs=shuffled.csv --predictions theirs=plain.txt"))
    assert [each["test"]["pearson"] for each in theirs["runs"]] == approx([1, -1])

    Path("short.txt").write_text("1\n2\n")
    assert f"2 predictions for {len(test)} test pairs" in run(f"{options} short.txt").err
    Path("wrong.txt").write_text("prediction\n1\nhigh\n" + "1\n" * (len(test) - 2))
    assert "wrong.txt, line 3: expected a finite number" in run(f"{options} wrong.txt").err


def test_outside_classifiers_are_measured_in_the_users_class_names(compare, tmp_path):
    pairs = [(f"a{i}", f"{word} {i}") for i, word in enumerate(["good", "bad", "good", "odd"] * 10)]
    labels = ["yes", "no", "yes", "maybe"] * 10
    second = FunctionTransformer(lambda X: [b for _, b in X])
    pipeline = make_pipeline(second, CountVectorizer(), LogisticRegression())
    (tmp_path / "names.txt").write_text("\n".join(labels).upper())
    methods = {"pipeline": pipeline, "yes": ["yes"] * 40, "file": tmp_path / "names.txt"}
    learned, constant, file = compare(train=(pairs, labels), methods=methods, seeds=2).results
    assert [result.test["accuracy"] for result in (learned, constant, file)] == [1, 0.5, 1]
    assert 0 < learned.test["ece"] < 0.5 and np.isnan(constant.test["ece"])
    assert len(learned.runs) == 2 and not hasattr(pipeline[-1], "coef_")
    with pytest.raises(InputError, match="index 0: the label 'what' is not one of the classes"):
        compare(train=(pairs, labels), methods={"odd": ["what"] * 40})


def test_what_score_wrote_gives_the_figures_of_the_method_itself(run, cli):
    for name in ("train", "test"):
        part = getattr(DEMO, name)
        write_pairs(f"{name}.csv", replace(part, labels=np.where(part.labels > 2, "yes", "no")))
    files = "--train train.csv --test test.csv --method tfidf"
    assert cli("train", *files.split(), "--out", "model").code == 0
    assert cli("score", "--model", "model", "test.csv", "-o", "scored.csv").code == 0
    own, scored = results(run(f"{files} --predictions scored.csv --json"))
    assert scored["test"] == approx(own["test"], abs=1e-4)


def test_an_outside_ranker_gets_its_query_ids(compare):
    class Longest:
        def fit(self, X, y, groups):
            assert len(set(groups)) == len(X) / 2

        def predict(self, X):
            return [len(b) for _, b in X]

    pairs, queries = [(f"q{i // 2}", "b" * (1 + i % 2)) for i in range(20)], np.arange(20) // 2
    found = compare(train=(pairs, [0, 1] * 10, queries), methods=[Longest(), "bm25"])
    assert [result.test["map"] for result in found.results] == [1, 0.75]
    assert "the 10 of 10 queries" in str(found)


def test_outside_links_are_measured_and_baselines_refused(compare):
    pairs = linked(*[((), ())] * 6).pairs
    options = {"train": (pairs, ["0-0 1-1"] * 6), "kind": "alignment"}
    methods = {"half": [[(0, 0), (2, 2)]] * 6, "all": ["0-0 1-1"] * 6}
    assert [r.test["f1"] for r in compare(methods=methods, **options).results] == [0.5, 1]
    with pytest.raises(InputError, match="cannot learn from gold links"):
        compare(methods="bm25", **options)
    with pytest.warns(LatalignWarning, match="bm25 is left out on your pairs: .* gold links"):
        (result,) = compare("demo", "bm25", **options).results
    assert result.task == "demo"
