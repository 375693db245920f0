# From the project's folder: conda env create -f environment.yml && conda activate auc-workbook
name: auc-workbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - filelock>=3.13
  - formulaic>=1.2
  - ipykernel>=6.29.5
  - ipython>=8.20
  - jinja2>=3.1
  - joblib>=1.4
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - lxml>=5.2
  - markupsafe>=2.1
  - matplotlib-base>=3.11
  - mistune>=3.0
  - nbclient>=0.10
  - nbformat>=5.10
  - llvmlite>=0.44
  - numba>=0.61
  - numpy>=2.0
  - pandas>=3.0
  - papermill>=2.6
  - pillow>=10.3
  - pyarrow>=24
  - pydantic>=2.11
  - pygments>=2.17
  - pyreadstat>=1.3.6
  - python-docx>=1.1.2
  - pyyaml>=6.0
  - regex>=2024.4.16
  - scikit-learn>=1.7
  - scipy>=1.15
  - sqlglot>=30
  - statsmodels>=0.14.6
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - xlrd>=2.0
  - xlsxwriter>=3.2
  - pip
  # pip adds the few file readers that conda-forge lacks in a new enough version.
  - pip:
      - --editable .
