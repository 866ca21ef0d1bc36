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
    misspell:
      mode: restricted # the console and the fixtures are partly in Portuguese
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Only the test of the console's words needs its maps to have every constant.
      - linters: [exhaustive]
        text: map
        path-except: console/words_test\.go

formatters:
  enable:
    - gofmt
