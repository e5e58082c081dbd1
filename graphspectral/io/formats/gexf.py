"""Reading GEXF as a stream. Time is ignored, so a dynamic graph is the union of its states."""

from graphspectral.io.formats.xml_graph import MOST_DEPTH, Field, XmlGraph
from graphspectral.io.options import Options


class GexfReader(XmlGraph):
    """Nested nodes are flattened."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.owners: list[tuple[str, int]] = [("", 0)]
        """For each open element, the node or edge that it belongs to."""
        self.default_kind, self.scope, self.key = "undirected", "node", ""
        self.fields["node"]["@label"] = Field("label", "string")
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
            self.ends.extend(self.positions[attributes[end]] for end in ("source", "target"))
            self.undirected.append(attributes.get("type", self.default_kind) != "directed")
            self._keep(owner, "@weight", attributes.get("weight"))
        elif tag == "node":
            owner = "node", self.positions[attributes["id"]]
            self.declared.append(owner[1])
            self._keep(owner, "@label", attributes.get("label"))
        elif tag == "attvalue" and owner[0]:
            key = attributes.get("for") or attributes["id"]
            if owner[0] == "node" or self.wants_edge_values(key):
                self._keep(owner, key, attributes["value"])
        elif tag == "graph":
            self.default_kind = attributes.get("defaultedgetype", "undirected")
        elif tag == "attributes":
            self.scope = "edge" if attributes.get("class") == "edge" else "node"
        elif tag == "attribute":
            self.key = attributes["id"]
            field = Field(attributes.get("title", self.key), attributes.get("type", "string"))
            self.fields[self.scope][self.key] = field
        elif tag == "default":
            self.start_text()
        self.owners.append(owner)

    def _keep(self, owner: tuple[str, int], key: str, text: str | None) -> None:
        if text is not None:
            rows, texts = self.values[owner[0]][key]
            rows.append(owner[1])
            texts.append(text)

    def _end(self, _tag: str) -> None:
        self.owners.pop()
        if self.in_value:
            fields, text = self.fields[self.scope], self.stop_text()
            if self.key in fields:
                fields[self.key] = fields[self.key]._replace(default=text)
