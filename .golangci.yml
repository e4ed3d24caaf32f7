version: "2"
run:
  build-tags: [real]
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - errchkjson
    - errorlint
    - forbidigo
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        images:
          files: ["**/images/**"]
          deny:
            - {pkg: github.com/gpuroot/gpuroot/layout, desc: images knows nothing of GPUs}
            - {pkg: github.com/gpuroot/gpuroot/recipes, desc: images knows nothing of GPUs}
        tree:
          files: ["**/images/tree/**", "!$test"]
          deny:
            - {pkg: github.com/gpuroot/gpuroot, desc: images/tree is a leaf}
        layout:
          files: ["**/layout/**", "!$test", "!**/layouttest/**"]
          list-mode: lax
          allow: [github.com/gpuroot/gpuroot/images/tree]
          deny:
            - {pkg: github.com/gpuroot/gpuroot/images, desc: layout takes only images/tree}
            - {pkg: github.com/gpuroot/gpuroot/recipes, desc: recipes build on layout}
            - {pkg: os, desc: layout is pure}
            - {pkg: net, desc: layout is pure}
        recipes:
          files: ["**/recipes/**", "!$test", "!**/probetest/**", "!**/buildkittest/**"]
          list-mode: lax
          allow: [github.com/gpuroot/gpuroot/images/tree]
          deny:
            - {pkg: github.com/gpuroot/gpuroot/images, desc: only cmd joins images and recipes}
    errcheck:
      exclude-functions: [(*strings.Builder).WriteString]
    forbidigo:
      forbid:
        - {pattern: '^(fmt\.Print.*|os\.Exit|os\.Std(out|err)|log\.(Fatal|Print).*)$', msg: only cmd prints or exits}
        - {pattern: '\.Skip(f|Now)?$', msg: a missing tool fails a test}
    thelper:
      tb: {name: false}
    gocyclo:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: '^cmd/|example_test\.go$', linters: [forbidigo], text: only cmd}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gpuroot/gpuroot]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
