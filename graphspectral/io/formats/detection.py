"""Telling a file's format. Content decides before the extension does, since collections have edge
lists named .mtx and .net.
"""

import re

from graphspectral.io.streams import Stream
from graphspectral.runtime.errors import InputError

_C_COMMENTS = rb"(?:\s++|//[^\n]*+|#[^\n]*+|/\*.*?\*/)*+"
_SIGNATURES = {
    "gexf": rb"\W{0,9}(<[?!].*?)?<(\w+:)?gexf\b",
    "XGMML": rb"\W{0,9}(<[?!].*?)?<graph\b[^>]*XGMML",
    "graphml": rb"\W{0,9}<(\?xml|!--|!DOCTYPE|(\w+:)?graphml\b)",
    "mtx": rb"\W{0,9}%+ ?(?i:MatrixMarket)",
    "NetDraw's VNA": rb"\W{0,3}?\s*+\*(?i:node data|tie data)",
    "pajek": rb"\W{0,3}?(?:\s*+%[^\n]*+\n)*+\s*+\*(?i:vertices|network|partition|vector)\b",
    "gml": rb"\W{0,3}?(?:\s*+(?:#|Creator|Version|[Cc]omment)[^\n]*+\n)*+\s*+graph\s*+\[",
    "dot": rb"(?:\xef\xbb\xbf)?"
    + _C_COMMENTS
    + rb'(?i:(?:strict\s++)?(?:di)?graph)\b\s*+(?:"[^"]*+"|[^\s{]*+)\s*+\{(?![\'}])',
    "gdf": rb"\W{0,3}?\s*+(?i:nodedef)>",
    "dl": rb"\W{0,3}?\s*+(?i:dl\b[\s,]*+(?:n[mrc]?\b[\s=]*+\d|format\b)"
    rb".*?\b(?:data|labels)\s*+(?::|embedded))",
    "json": rb'\W{0,3}?\s*+(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:',
    "mat": rb"MATLAB \d\.\d MAT-file",
    "parquet": rb"PAR1[\x15\x19]",
    "npz": rb"PK\x03\x04.{1,90}\.npy",
    "xlsx": rb"PK\x03\x04",
    "Excel 97 (.xls)": rb"\xd0\xcf\x11\xe0",
    "HDF5": rb"\x89HDF",
    "Feather": rb"ARROW1|FEA1\Z",
    "graph-tool": rb"\xe2\x9b\xbe gt",
    "R data": rb"RD[XA][23]\n",
    "Python pickle": rb"\x80[\x02-\x05]",
    "NumPy's npy": rb"\x93NUMPY",
    "LEDA": rb"(?:#[^\n]*+\n)*+LEDA\.GRAPH",
    "Tulip": rb"\(tlp\b",
    "graph6": rb">>(?:graph|sparse|digraph)6<<",
    "DIMACS": rb"(?:c(?: [^\n]*+)?\n)*+p (?:edges?|col|sp|max|min) \d+ \d+",
}
_SUFFIXES = {
    **{name: name for name in ("graphml", "gexf", "gml", "npz", "xlsx", "parquet", "json")},
    **{name: name for name in ("sif", "gdf", "dot", "dl", "adjlist", "metis")},
    "cyjs": "json", "gv": "dot", "paj": "pajek",
    "rds": "R data", "rda": "R data", "rdata": "R data", "gephi": "Gephi project",
    "cys": "Cytoscape session", "cx": "Cytoscape's CX", "cx2": "Cytoscape's CX",
    "ods": "OpenDocument", "lgl": "LGL", "g6": "graph6", "s6": "graph6", "sav": "SPSS",
    "dta": "Stata", "##h": "UCINET binary", "##d": "UCINET binary", "xgmml": "XGMML",
}  # fmt: skip
_READ = {
    *(name for name in _SIGNATURES if name.isalpha() and name.islower()),
    "sif",
    "adjlist",
    "metis",
}


def detect_format(stream: Stream) -> str | None:
    """Return the format, or None for plain text; refuse one that we know but do not read."""
    head = stream.head.replace(b"\0", b"")  # so that UTF-16 is recognized too
    matches = (
        name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)
    )
    found = next(matches, None) or _SUFFIXES.get(stream.suffix)
    if stream.suffix == "graph" and found is None and _is_metis(head):
        return "metis"
    if found is not None and found not in _READ:
        raise InputError(f"this format ({found}) is not read; save the graph as GraphML or CSV")
    return found


def _is_metis(head: bytes) -> bool:
    """Tell METIS from an edge list with that extension, whose lines are all of one length."""
    lines = [line.split() for line in head.splitlines() if not line.startswith(b"%")]
    if not lines or not 2 <= len(lines[0]) <= 4 or not all(word.isdigit() for word in lines[0]):
        return False
    return (
        len({len(words) for words in lines[1:-1]}) > 1
        or int(lines[0][0]) == len(lines) - 1
        or any(len(words) > 3 for words in lines[1:])
    )
