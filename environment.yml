# micromamba create -f environment.yml && micromamba run -n mbtilib mbtilib run
name: mbtilib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - beautifulsoup4>=4.13
  - filelock>=3.16
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - matplotlib-base>=3.10
  - nbconvert-core>=7.16
  - numpy>=2.0
  - openai>=2.0
  - openpyxl>=3.1
  - pandas>=3.0
  - papermill>=2.6
  - pooch>=1.8
  - pyarrow>=17
  - pydantic>=2.8
  - requests>=2.32
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13
  - socksio>=1.0
  - statsmodels>=0.14
  - tqdm>=4.66
  - typer>=0.16
  - pip
  - pip:
      - -e .
