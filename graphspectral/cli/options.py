"""The options of every command that searches."""

import click

seed = click.option("--seed", "rng", type=click.IntRange(0), default=0, help="The random seed.")
jobs = click.option("--jobs", "n_jobs", type=int, help="The number of threads.")
