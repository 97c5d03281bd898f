# `files` rather than `types`, because pre-commit has no type tag for .hip.
# `require_serial`, because one process already uses every core and shares what it learns of imports.
- id: widthlint
  name: widthlint
  description: Finds integer-width hazards. Built by pre-commit, which needs a C compiler.
  language: rust
  entry: widthlint check --force-exclude
  files: &sources (?i)\.(rs|pyw?|ipynb|cuh?|hip|c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp)$
  require_serial: true

- id: widthlint-system
  name: widthlint
  description: Finds integer-width hazards, with the widthlint that is on PATH.
  language: system
  entry: widthlint check --force-exclude
  files: *sources
  require_serial: true
