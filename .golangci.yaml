version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: ask the database for a time that instances share, and otherwise a work.Clock, which tests can set wrong
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # These packages decide what instances share. The others time only what happens on their own host.
      - linters: [forbidigo]
        path-except: internal/(agent|approval|flow|github|item|notify|pause|brief|pipeline|post|schedule|watch)/
      - linters: [forbidigo]
        path: _test\.go
      # Such a function is the test itself, as one given to t.Run is.
      - linters: [thelper]
        source: 'forEachAgent\(t, func'
      # It loses track of a response that passes through a generic helper.
      - linters: [bodyclose]
        source: '[Mm]ust\(http\.'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
