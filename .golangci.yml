version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush, which is checked.
      exclude-functions: [(*bufio.Writer).Write, (*bufio.Writer).WriteByte, (*bufio.Writer).WriteString]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
