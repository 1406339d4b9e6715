site_name: semclf
site_description: Turns clinical notes into decisions.
site_dir: build/manual
strict: true
use_directory_urls: false  # so that the pages also open from disk
exclude_docs: "*.py\n__pycache__/"
hooks: [docs/commands.py]

theme:
  name: material
  font: false  # the site loads nothing from outside
  features: [navigation.sections, navigation.footer, content.code.copy]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}
            heading_level: 3
            inherited_members: true
            members: false
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Overview: index.md
  - tutorial.md
  - Guides:
      - guides/write-a-rule.md
      - guides/build-a-cohort.md
      - guides/validate.md
      - guides/read-more-carefully.md
      - guides/compare-levels.md
      - guides/rank-by-risk.md
      - guides/workbench.md
      - guides/add-a-plugin.md
      - guides/run-at-scale.md
      - guides/from-medspacy.md
  - What semclf finds:
      - reference/findings.md
      - reference/medications.md
      - reference/measurements.md
      - reference/procedures.md
      - reference/codes.md
      - reference/extraction.md
      - reference/spacy.md
  - Decisions:
      - reference/rules.md
      - reference/xml.md
      - reference/patients.md
      - reference/training.md
      - reference/topics.md
      - reference/evaluation.md
  - Interfaces:
      - reference/inputs.md
      - reference/outputs.md
      - reference/server.md
      - reference/commands.md
      - reference/python.md
  - The project:
      - figures.md
      - architecture.md
      - one-sentence.md
