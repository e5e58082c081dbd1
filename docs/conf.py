"""Settings for Sphinx. The site's root is the repository's, so that links between files hold."""

import graphspectral

project, release = "graphspectral", graphspectral.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst", "datasets/README.md"]
myst_heading_anchors = 3
default_role = "code"
autodoc_default_options = {"members": True, "imported-members": True}
napoleon_use_param = False  # our types are words, which name no class to link to
autodoc_typehints = "none"
html_theme = "furo"
