"""Names for the blocks of a dataset, and finding a model's blocks again in other files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from confomics.data.dataset import Dataset
from confomics.data.readers.names import made_unique
from confomics.data.sample_ids import without_file_ending

Named = dict[int, str]  # Features by their positions, without the block's name.

_QUALIFIED = re.compile(r"(.+) \[(\w+)\]")
_MOSTLY = 0.8


def block_names(files: Sequence[str]) -> list[str]:
    """What tells the files apart: `cnv` and `rna` for `train_cnv.tsv` and `train_rna.tsv`."""
    words = [_words(without_file_ending(file)) for file in files]
    common = set(words[0]).intersection(*words)
    short = ["_".join([word for word in own if word not in common] or own) or "block" for own in words]
    return ["_".join(_words(name)) for name in made_unique(short)[0]]


def qualified(feature: str, block: str) -> str:
    return f"{feature} [{block}]"


def without_block(feature: str) -> str:
    return _split(feature)[0]


def by_block(features: Sequence[str]) -> dict[str, list[str]]:
    """The plain names in each block. Those that carry no block's name are under ""."""
    blocks = defaultdict(list)
    for name, block in map(_split, features):
        blocks[block].append(name)
    return blocks


def names_block(file: str, block: str) -> bool:
    return set(_words(block)) <= set(_words(file))


def paired_blocks(features: Sequence[str], dataset: Dataset) -> Iterator[tuple[Named, Named]]:
    """Each block of a model's features, with the features of the dataset among which to look for it."""
    wanted: dict[str, Named] = defaultdict(dict)
    for at, feature in enumerate(features):
        name, block = _split(feature)
        wanted[block][at] = name
    plain, offered = wanted.pop("", {}), _blocks_of(dataset)
    overlap = {
        (block, other): _overlap(own, theirs)
        for block, own in wanted.items()
        for other, theirs in offered.items()
    }
    pairs = [pair for pair in overlap if _stands_out(pair, overlap)]
    named = [(block, other) for block, other in overlap if names_block(other, block)]
    pairs += [pair for pair in named if not any(_compete(pair, rival) for rival in (*named, *pairs))]
    for block, other in dict.fromkeys(pairs):
        yield wanted[block], offered[other]
    own = set(plain.values())
    rest: Named = {}
    for other, theirs in offered.items():
        is_qualified = any(dataset.features[at] != name for at, name in theirs.items())
        is_ours = sum(name in own for name in theirs.values()) >= _MOSTLY * len(theirs)
        if all(other != taken for _, taken in pairs) and (is_ours or not is_qualified):
            rest |= theirs
    yield plain, rest


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _split(feature: str) -> tuple[str, str]:
    match = _QUALIFIED.fullmatch(feature) if feature.endswith("]") else None
    return (match[1], match[2]) if match else (feature, "")


def _blocks_of(dataset: Dataset) -> dict[str, Named]:
    if not dataset.blocks:
        return {dataset.name: dict(enumerate(dataset.features))}
    blocks: dict[str, Named] = defaultdict(dict)
    owners = (block.name for block in dataset.blocks for _ in range(block.width))
    for at, (feature, block) in enumerate(zip(dataset.features, owners, strict=True)):
        blocks[block][at] = feature.removesuffix(qualified("", block))
    return blocks


def _overlap(first: Named, second: Named) -> float:
    return len(set(first.values()).intersection(second.values())) / max(len(first), len(second))


def _compete(pair: tuple[str, str], rival: tuple[str, str]) -> bool:
    return (pair[0] == rival[0]) != (pair[1] == rival[1])


def _stands_out(pair: tuple[str, str], overlap: dict[tuple[str, str], float]) -> bool:
    rivals = [share for rival, share in overlap.items() if _compete(pair, rival)]
    return overlap[pair] >= _MOSTLY and max(rivals, default=0) < overlap[pair] / 2
