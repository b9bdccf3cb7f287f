site_name: bearinglab
site_description: Diagnose rolling-bearing faults from vibration with few labels
strict: true
use_directory_urls: false # so that the pages open from disk, without a server

theme:
  name: readthedocs # brings its own fonts and scripts
  highlightjs: false # that one would come from another host
  navigation_depth: 3
extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: "#" }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - index.md
  - Start:
      - tutorial-engineer.md
      - tutorial-researcher.md
      - glossary.md
  - Check machines:
      - diagnosis.md
      - trend.md
      - report.md
      - labelling.md
      - models.md
      - own-data.md
      - files.md
      - levels.md
      - speed-tracking.md
  - Compare methods:
      - experiments.md
      - python.md
      - strategies.md
      - stopping.md
      - comparing.md
      - studies.md
      - tuning.md
      - extending.md
      - mlflow.md
      - dvc.md
      - cluster.md
  - How well it works:
      - evidence.md
      - scoreboard.md
      - alarms.md
      - learner.md
      - results.md
      - papers.md
      - speed.md
  - Reference:
      - api.md
      - formats.md
      - architecture.md
