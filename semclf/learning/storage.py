"""The model file: a zip of `model.json` and of the fitted estimators as skops writes them. No pickle."""

import io
import re
import sys
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count, filterfalse
from typing import Any

import msgspec
import sklearn
from msgspec.structs import replace
from sklearn.base import BaseEstimator
from sklearn.exceptions import InconsistentVersionWarning

from semclf.errors import SemclfError
from semclf.extraction.pipeline import Extraction
from semclf.files import FileCopy
from semclf.learning.learner import Learner
from semclf.learning.recipes import Recipe, build
from semclf.learning.thresholds import Threshold
from semclf.notes import Task
from semclf.registry import Registry
from semclf.specs import PluginSpec

VERSION = 2
"""Format 2 added the mean training row, the operating point and scikit-learn's version."""
HEADER, SCHEMA = "model.json", "schema.json"
LARGEST = 2 << 30
"""Bytes, unpacked."""
HELPERS = re.compile(
    r"sklearn\.(tree\._tree\.Tree|calibration\._CalibratedClassifier|gaussian_process\.kernels\.[A-Z]\w+"
    r"|ensemble\._hist_gradient_boosting\.predictor\.TreePredictor|metrics\._dist_metrics\.\w+Distance(32|64)"
    r"|neighbors\._(kd_tree\.KD|ball_tree\.Ball)Tree|neural_network\._stochastic_optimizers\.\w+Optimizer"
    r"|model_selection\._split\.\w*KFold)|scipy\.sparse\._(csr|csc|coo)\.(csr|csc|coo)_(matrix|array)"
)
"""What scikit-learn's classifiers hold that is not an estimator."""
SCORES = re.compile(
    r"sklearn\.feature_selection\.(_univariate_selection\.(chi2|f_classif)|_mutual_info\.mutual_info_classif)"
)
"""The only functions that a model may name: those by which SelectKBest and its kin score features."""
REMEDY = " Call it from a scikit-learn estimator class in the plugin's file, which stores only its data."
SAME_NAME = " If that is a plugin file's class, give the file the name that it had in training."


class Training(msgspec.Struct, frozen=True):
    """The columns that a model learned from."""

    label: str = "label"
    split: str | None = None
    grouping: str = ""
    """In words, how the patients were found."""


class ModelHeader(msgspec.Struct, frozen=True):
    task: Task
    recipe: Recipe
    extraction: Extraction = msgspec.field(name="additions")
    origins: dict[str, str]
    """The plugin that provided each feature, the classifier and each stage."""
    training: Training = Training()
    threshold: Threshold | None = None
    scikit_learn: str | None = None
    """The version that fitted the model."""
    version: int = VERSION

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.labels if self.task.name else tuple(sorted(self.task.labels))


def plugins_of(recipe: Recipe, extraction: Extraction) -> list[tuple[str, str]]:
    """The kind and name of each part of a model."""
    return [
        *(("features", spec.name) for spec in recipe.feature_specs()),
        ("classifiers", PluginSpec.parse(recipe.classifier).name),
        *(("stages", PluginSpec.parse(stage).name) for stage in extraction.stages if isinstance(stage, str)),
    ]


def dump(header: ModelHeader, learner: Learner) -> bytes:
    import skops.io

    try:
        state = skops.io.dumps(
            [list(learner.features.values()), learner.classifier, learner.widths, learner.typical]
        )
    except Exception as error:
        raise SemclfError(
            f"The model holds an object that cannot be saved without pickle.{REMEDY}"
        ) from error
    _trusted(state, learner, "Cannot save the model", REMEDY)
    portable = replace(
        header, extraction=replace(header.extraction.portable(), plugins=()), scikit_learn=sklearn.__version__
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in [(HEADER, msgspec.json.encode(portable)), *_renumbered(state)]:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def read(file: FileCopy, registry: Registry) -> tuple[ModelHeader, Learner]:
    header = _read_header(file.data, file.name)
    for kind, name in plugins_of(header.recipe, header.extraction):
        if name not in registry.names(kind):
            origin = header.origins.get(name, "the package that has it")
            remedy = f"Add --plugin {origin}" if origin.endswith(".py") else f"Install or upgrade {origin}"
            raise SemclfError(
                " ".join([f"{file.name} needs the plugin '{name}'. {remedy}.", *registry.problems])
            )
    blank = build(header.recipe, registry.get).learner
    _check_version(file, header, blank)
    with warnings.catch_warnings():
        if header.scikit_learn:  # else scikit-learn's own warning is all that there is to go by
            warnings.simplefilter("ignore", InconsistentVersionWarning)
        learner = read_learner(file.data, file.name, blank)
    extraction = replace(header.extraction, plugins=tuple(map(str, registry.plugin_files)))
    return replace(header, extraction=extraction), learner


def _check_version(file: FileCopy, header: ModelHeader, blank: Learner) -> None:
    """Our own estimators decide from their arrays. scikit-learn's may change from one release to the next."""
    fitted, ours = header.scikit_learn, sklearn.__version__
    if not fitted or fitted.split(".")[:2] == ours.split(".")[:2]:
        return
    parts = [type(part) for part in (*blank.features.values(), blank.classifier)]
    bases = [base for part in parts if not part.__module__.startswith("semclf.") for base in part.__mro__]
    with _damage(file.name), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        holds = b'"__module__":"sklearn.' in archive.read(SCHEMA)
    if holds or any(re.match(r"sklearn\.(?!base|utils)", base.__module__) for base in bases):
        warnings.warn(
            f"{file.name} holds estimators of scikit-learn {fitted}, which may fail or decide otherwise with "
            f"this one, {ours}. Train it again, or run: pip install scikit-learn=={fitted}",
            stacklevel=1,
        )


def _read_header(data: bytes, source: str) -> ModelHeader:
    with _damage(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST:
            raise SemclfError(f"{source} unpacks to more than {LARGEST >> 30} GB, the limit for a model.")
        fields = msgspec.json.decode(archive.read(HEADER))
        if (version := fields["version"]) > VERSION:
            raise SemclfError(f"{source} is in a newer format, version {version}. Upgrade semclf.")
        return msgspec.convert(fields, ModelHeader)


def read_learner(data: bytes, source: str, blank: Learner) -> Learner:
    """`blank` is what the header's recipe builds, before it is fitted."""
    import skops.io

    with _damage(source):
        trusted = _trusted(data, blank, f"Refusing to load {source}", SAME_NAME)
        features, *rest = skops.io.loads(data, trusted)
        return Learner(dict(zip(blank.features, features, strict=True)), *rest)


def _trusted(data: bytes, learner: Learner, refusal: str, remedy: str = "") -> list[str]:
    """Estimators, `SCORES` and classes defined beside a plugin's. No module that is not ours is imported."""
    import skops.io

    homes = {type(part).__module__ for part in (*learner.features.values(), learner.classifier)}
    names = skops.io.get_untrusted_types(data=data)
    for name in filterfalse(SCORES.fullmatch, names):
        module, _, attribute = name.rpartition(".")
        if re.fullmatch(r"(sklearn|semclf\.learning)(\._?[a-z]\w*)+", module) and "test" not in module:
            import_module(module)
        found: Any = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
        defined = isinstance(found, type) and found.__module__ == module
        beside = module in homes and not module.startswith("sklearn.")
        if not (defined and (issubclass(found, BaseEstimator) or beside or HELPERS.fullmatch(name))):
            raise SemclfError(
                f"{refusal}: it holds {name!r}, which is neither plain data nor a known estimator.{remedy}"
            )
    return names


def _renumbered(state: bytes) -> Iterator[tuple[str, bytes]]:
    """skops names objects by their addresses. Counting them instead gives equal models equal bytes."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    files: dict[str, str] = {}

    def visit(node: object) -> None:
        if isinstance(node, dict) and "__loader__" in node:
            if "__id__" in node:
                node["__id__"] = numbers[node["__id__"]]
            if "file" in node:
                suffix = node["file"].rpartition(".")[2]
                node["file"] = files.setdefault(node["file"], f"{len(files)}.{suffix}")
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            visit(child)

    with zipfile.ZipFile(io.BytesIO(state)) as archive:
        visit(schema := msgspec.json.decode(archive.read(SCHEMA)))
        yield SCHEMA, msgspec.json.encode(schema)
        yield from ((new, archive.read(old)) for old, new in files.items())


@contextmanager
def _damage(source: str) -> Iterator[None]:
    try:
        yield
    except SemclfError:
        raise
    except Exception as error:
        raise SemclfError(
            f"{source} is damaged, or is not a semclf model. Copy or train it again."
        ) from error
