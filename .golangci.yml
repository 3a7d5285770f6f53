version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read cannot lose anything. Files that are written are closed in internal/cli, which checks.
        - (*os.File).Close
        - (*github.com/driftwell-sci/driftwell/langevin/trackio.File).Close
        # Progress and messages on a terminal.
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      # avo's instructions are meant to read as assembly.
      - path: _asm/
        text: dot.imports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
