import io
import pickle

import pytest

import graphspectral as gs
from graphspectral.runtime.errors import Option


def test_an_error_carries_its_options_through_a_file_and_a_pickle():
    with pytest.raises(gs.InputError, match="pass header=True or header=False") as caught:
        gs.read(io.StringIO("boss,worker\nann,bo\nbo,cy\n"))
    pieces = pickle.loads(pickle.dumps(caught.value)).args
    options = [piece for piece in pieces if isinstance(piece, Option)]
    assert options == [Option("header", True), Option("header", False)]
