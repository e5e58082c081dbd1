"""The published tables follow from the raw results."""

from benchmarks import tables


def test_the_page_is_up_to_date():
    assert tables.PAGE.read_text("utf-8") == tables.page()


def test_a_table_gives_geometric_means_and_names_the_cases_that_are_lost():
    def row(case, contender, seconds, ami):
        facts = {"group": "set", "racing": False, "megabytes": 0, "remark": ""}
        return facts | {
            "case": case,
            "contender": contender,
            "seconds": seconds,
            "quality": {"AMI": ami},
        }

    rows = [
        row("a", "us", 1, 0.5),
        row("a", "peer", 8, 0.1),
        row("b", "us", 4, 0.7),
        row("b", "peer", 2, 0.8),
    ]
    lines = tables.table(rows).splitlines()
    assert lines[2] == "| set | 2 | 2 s | peer | 2 (0.5 to 8) | AMI 0.6, 0.45 |"
    assert [line for line in lines if line.endswith(".")] == ["b 0.5.", "b, AMI 0.7, 0.8."]
