"""Draws the README's figure into the file named: `make figure`."""

import io
import sys

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

import cogens
from cogens import figures

result = cogens.run("oldl", set={"data.source": "diag", "models.grid": "plain", "curves.every": 200})
png = io.BytesIO()
with matplotlib.rc_context(figures.STYLE):
    figure = Figure((11, 3.1), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    figures.candidates(result, left)
    figures.simplex(result, middle, agents=40)
    figures.probabilities(result, right)
    figure.savefig(png, dpi=150)
Image.open(png).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(sys.argv[1], optimize=True)
