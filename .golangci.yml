version: "2"

run:
  tests: true
  timeout: 10m
  build-tags: [browser]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      check: [switch, map]
      explicit-exhaustive-map: true
    misspell:
      mode: restricted # the console and the fixtures are partly in Portuguese
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
