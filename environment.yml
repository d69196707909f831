# From the repository's root: conda env create -f environment.yml
name: reasoned-answers
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
