"""Reading GEXF as a stream. A dynamic graph is the union of its states, whose weights add up."""

from graphspectral.io.formats.guards import MOST_DEPTH
from graphspectral.io.formats.xml_graph import Field, XmlGraph
from graphspectral.io.options import Options

_LOOKS = {
    **dict.fromkeys(["x", "y", "z", "size", "thickness", "a"], "double"),
    **dict.fromkeys("rgb", "long"),
    "shape": "string",
}


class GexfReader(XmlGraph):
    """Nested nodes are flattened."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.owners: list[tuple[str, int]] = [("", 0)]
        """For each open element, the node or edge that it belongs to."""
        self.default_kind, self.scope, self.key = "undirected", "node", ""
        for scope in self.fields:
            for name in ("id", "label", "kind", "start", "end"):
                self.fields[scope][f"@{name}"] = Field(name, "string")
        self.fields["edge"]["@weight"] = Field("weight", "double")
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, owner = tag.rpartition(":")[2], self.owners[-1]
        if len(self.owners) == 1 and tag != "gexf":
            self.refuse(f"the document is <{tag}>, not <gexf>")
        if len(self.owners) > MOST_DEPTH:
            self.too_deep()
        if tag == "edge":
            owner = "edge", len(self.undirected)
            self._add_edge(attributes)
        elif tag == "node":
            owner = "node", self.positions[attributes["id"]]
            self.declared.append(owner[1])
            for name in ("label", "start", "end"):
                self.keep(*owner, f"@{name}", attributes.get(name))
        elif tag == "attvalue" and owner[0]:
            self.keep(*owner, attributes.get("for") or attributes["id"], attributes["value"])
        elif tag in ("position", "color", "size", "shape", "thickness") and owner[0]:
            self._keep_look(owner, tag, attributes)
        elif tag == "graph":
            self.default_kind = attributes.get("defaultedgetype", "undirected")
        elif tag == "attributes":
            self.scope = "edge" if attributes.get("class") == "edge" else "node"
        elif tag == "attribute":
            self.key = attributes["id"]
            field = Field(attributes.get("title", self.key), attributes.get("type", "string"))
            if self.scope == "edge" and self.key == "weight" == field.name.lower():
                field = Field("weight", "double")  # Gephi's dynamic form of the edge's own weight
            self.fields[self.scope][self.key] = field
        elif tag == "default":
            self.start_text()
        self.owners.append(owner)

    def _add_edge(self, attributes: dict[str, str]) -> None:
        row, kind = len(self.undirected), attributes.get("type", self.default_kind)
        self.ends.extend(self.positions[attributes[end]] for end in ("source", "target"))
        self.undirected.append(kind != "directed")
        for name in ("id", "label", "weight", "kind", "start", "end"):
            self.keep("edge", row, f"@{name}", attributes.get(name))

    def _keep_look(self, owner: tuple[str, int], tag: str, attributes: dict[str, str]) -> None:
        """Name a position, colour or size as Gephi's GraphML does, or viz_… if that is taken."""
        fields = self.fields[owner[0]]
        if digits := attributes.pop("hex", "").lstrip("#"):
            attributes |= dict(zip("rgb", map(str, bytes.fromhex(digits)), strict=False))
        for name, text in attributes.items():
            name = tag if name == "value" else name
            if name in _LOOKS:
                if (key := f"@{name}") not in fields:
                    is_taken = any(field.name == name for field in fields.values())
                    fields[key] = Field(f"viz_{name}" if is_taken else name, _LOOKS[name])
                self.keep(*owner, key, text)

    def _end(self, _tag: str) -> None:
        self.owners.pop()
        if self.in_value:
            fields, text = self.fields[self.scope], self.stop_text()
            if self.key in fields:
                fields[self.key] = fields[self.key]._replace(default=text)
