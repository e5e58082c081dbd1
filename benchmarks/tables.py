"""Raw results, and the tables of docs/benchmarks.md that are made from them."""

import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean

RESULTS = Path(__file__).with_name("results")
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_HEADER = (
    "| job | cases | our time | against | ratio | quality: ours, theirs |\n" + "|---" * 6 + "|"
)
_SIGNS = {"cut": -1} | dict.fromkeys(
    ["AMI", "modularity", "Micro-F1", "dot AUC", "learned AUC", "recall", "neighbours kept"], 1
)


def record(suite, rows):
    """Replace the stored rows of these cases, and renew the page."""
    names = {row["case"] for row in rows}
    kept = [row for row in stored(suite) if row["case"] not in names]
    (RESULTS / f"{suite}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in kept + rows))
    PAGE.write_text(page(), "utf-8")


def stored(suite):
    path = RESULTS / f"{suite}.jsonl"
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def page():
    """Return the page with a fresh table between each pair of marks."""
    return re.sub(
        r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)",
        lambda marks: f"{marks[1]}\n{table(stored(marks[2]))}\n\n{marks[3]}",
        PAGE.read_text("utf-8"),
        flags=re.DOTALL,
    )


def table(rows):
    """Return a line for each group of cases and each peer, and then every case that a peer wins."""
    cases, groups = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for row in rows:
        cases[row["case"]].append(row)
    for ours, *others in cases.values():
        for name, theirs in _rivals(others) or [("", None)]:
            groups[ours["group"]][name].append((ours, theirs))
    lines = [_line(group, *own) for group, peers in groups.items() for own in peers.items()]
    in_time, in_quality = [], []
    for ours, *others in cases.values():
        finished = [own for own in others if not own["remark"]]
        is_summed = max(map(len, groups[ours["group"]].values())) > 1
        if is_summed and finished:
            ratio = min(_ratio(ours, own) for own in finished)
            in_time += [f"{ours['case']} {ratio:.2g}"] * (ratio < 1)
            in_quality += _better_qualities(ours, finished)
    endings = {"faster, with the ratio": in_time, "over 1% better: ours, theirs": in_quality}
    return "\n".join([_HEADER, *lines, *(_folded(*own) for own in endings.items() if own[1])])


def _better_qualities(ours, others):
    """Where the groups are known, only the agreement with them counts."""
    keys = (
        ["AMI"] if "AMI" in ours["quality"] else [key for key in ours["quality"] if key in _SIGNS]
    )
    for key in keys:
        own = ours["quality"][key]
        best = max((row["quality"][key] for row in others), key=lambda value: _SIGNS[key] * value)
        if _SIGNS[key] * (best - own) > 0.01 * abs(best):
            yield f"{ours['case']}, {key} {own:.3g}, {best:.3g}"


def _folded(title, cases):
    summary = f"<summary>Each case in which another is {title}</summary>"
    return f"\n<details>{summary}\n\n{'; '.join(cases)}.\n\n</details>"


def _rivals(rows):
    """Of the peers that race, only the fastest counts."""
    rows = [row for row in rows if row["remark"] != "failed"]
    rivals = [(row["contender"], row) for row in rows if not row["racing"]]
    if racers := [row for row in rows if row["racing"]]:
        best = min(racers, key=lambda row: (bool(row["remark"]), row["seconds"]))
        rivals.append(("the fastest solver", best))
    return rivals


def _ratio(ours, theirs):
    return theirs["seconds"] / ours["seconds"]


def _line(group, peer, pairs):
    seconds = geometric_mean(ours["seconds"] for ours, _ in pairs)
    time = f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    if (megabytes := max(ours["megabytes"] for ours, _ in pairs)) >= 500:
        time += f", {megabytes / 1000:.1f} GB"
    time = next((ours["remark"] for ours, _ in pairs if ours["remark"]), time)
    cells = group, len(pairs), time, peer, _ratios(pairs) if peer else "", _qualities(pairs)
    return f"| {' | '.join(map(str, cells))} |"


def _ratios(pairs):
    ratios = [_ratio(*pair) for pair in pairs]
    middle, least, most = (
        f"{ratio:.2g}" if ratio < 10 else f"{ratio:.0f}"
        for ratio in (geometric_mean(ratios), min(ratios), max(ratios))
    )
    text = f"**{middle}**" if geometric_mean(ratios) < 1 else middle
    text = "> " * any(theirs["remark"] for _, theirs in pairs) + text
    return text + f" ({least} to {most})" * (len(pairs) > 1)


def _qualities(pairs):
    """Average over the cases that both finished, or else over ours."""
    finished = [pair for pair in pairs if all(row and row["quality"] for row in pair)]
    sides = list(zip(*finished, strict=True)) or [[ours for ours, _ in pairs]]
    keys = [key for key in sides[0][0]["quality"] if all(key in row["quality"] for row in sides[0])]
    text = "; ".join(
        f"{key} " + ", ".join(f"{mean(row['quality'][key] for row in own):.3g}" for own in sides)
        for key in keys
    )
    return text + f" (on {len(finished)})" * (0 < len(finished) < len(pairs))
