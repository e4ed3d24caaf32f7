# Tools are installed into the tests' cache folder, at these versions.
GOLANGCI_LINT := v2.15.0
NFPM := v2.48.0
BUILDKIT = $(shell go list -m -f '{{.Version}}' github.com/moby/buildkit)
PACKAGES := mmdebstrap runc docker-registry isal dpkg-dev xz-utils zstd patchelf time

export GPUROOT_TEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gpuroot-test
export CGO_ENABLED := 0
BIN := $(GPUROOT_TEST_CACHE)/bin
export PATH := $(BIN):$(PATH)
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags 2>/dev/null)),0.0.0)
DIST ?= dist
TARGETS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
REAL := go test -tags real -count=1 -p 1 -timeout 6h

.PHONY: demo test test-real test-full record lint docs bench fuzz dist tools

demo:
	go run ./cmd/gpuroot inspect testdata/layouts/demo.snapshot
	go run ./cmd/gpuroot normalize testdata/layouts/demo.snapshot
	go run ./cmd/gpuroot recipe testdata/layouts/demo.snapshot --llvm 22 --arch sm_90

test:
	go test ./...

test-real: tools
	$(REAL) -v -run '^TestReal' ./cmd/... ./recipes/probe

test-full: tools
	$(REAL) -v -run '^Test(Real|Full)' ./cmd/...
	$(REAL) -v -run '^TestReal' ./recipes/probe -every 1 -generated 500

# Asks the real tools about every fixture, and stores their answers beside it.
record: tools
	$(REAL) -run AgreeOnFixtures ./recipes/probe -every 1 -record

lint: $(BIN)/golangci-lint-$(GOLANGCI_LINT)
	go vet -tags real ./...
	$< run

docs:
	go test ./cmd/gpuroot/internal/cli -run GeneratedPages -update

bench: tools
	$(REAL) -run '^$$' -bench . -benchtime 1x ./cmd/...

fuzz:
	for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	  go test -run '^$$' -fuzz "^$$target$$" -fuzztime 30s $$package || exit; done; done

dist: $(BIN)/nfpm-$(NFPM)
	mkdir -p $(DIST)
	for target in $(TARGETS); do \
	  export GOOS=$${target%-*} GOARCH=$${target#*-} VERSION=$(VERSION) BINARY=$(DIST)/gpuroot-$$target; \
	  go build -trimpath -ldflags '-s -w -X github.com/gpuroot/gpuroot/cmd/gpuroot/internal/cli.Version=$(VERSION)' -o $$BINARY ./cmd/gpuroot || exit; \
	  [ $$GOOS != linux ] || for kind in deb rpm; do $< package --config cmd/gpuroot/nfpm.yaml --packager $$kind --target $(DIST) || exit; done; \
	done
	cd $(DIST) && sha256sum gpuroot* >checksums.txt

# The real-tool tests need root, Debian's packages and conda-forge's.
tools: $(BIN)/buildkit-$(BUILDKIT)
	@command -v micromamba >/dev/null || { echo 'micromamba is needed; see docs/testing.md' >&2; exit 1; }
	dpkg -s $(PACKAGES) >/dev/null 2>&1 || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES); }

$(BIN)/golangci-lint-$(GOLANGCI_LINT):
	GOBIN=$(BIN) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	mv $(BIN)/golangci-lint $@

$(BIN)/nfpm-$(NFPM):
	GOBIN=$(BIN) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM)
	mv $(BIN)/nfpm $@

# BuildKit's go.mod keeps "go install" from taking it, so it is built from a module of its own.
$(BIN)/buildkit-$(BUILDKIT):
	mkdir -p $(BIN) && scratch=$$(mktemp -d) && cd $$scratch && go mod init scratch && \
	  go get github.com/moby/buildkit/cmd/buildkitd@$(BUILDKIT) github.com/moby/buildkit/cmd/buildctl@$(BUILDKIT) && \
	  go build -o $(BIN)/ github.com/moby/buildkit/cmd/buildkitd github.com/moby/buildkit/cmd/buildctl && rm -r $$scratch
	touch $@
