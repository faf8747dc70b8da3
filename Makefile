export JLCI_TOOLS ?= $(HOME)/.cache/jlci/tools

.PHONY: build tools test race lint cross wine demo release bench

build:
	go build -trimpath -o bin/ ./cmd/jlci

tools:
	scripts/install-tools.sh julia-1.0 julia-1.6 julia-1.10 julia-1.12 juliaup act actionlint readers

# `make lint` does the vetting.
test: tools
	go mod download
	go test -vet=off -timeout 24m ./...

# The race detector needs a C compiler, which `make test` does not. The session's tests have real workers.
race:
	scripts/install-tools.sh julia-1.10
	go test -vet=off -race ./internal/runner ./internal/session

lint:
	scripts/install-tools.sh golangci-lint
	go vet ./...
	"$(JLCI_TOOLS)/golangci-lint/bin/golangci-lint" run

cross:
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...

# ARGS go to `go test`, as in: make wine ARGS="-v ./internal/proc".
wine:
	scripts/wine/test.sh $(or $(value ARGS),./...)

demo: build
	scripts/install-tools.sh julia-1.10 julia-1.12
	scripts/demo.sh

release:
	go run ./scripts/release -version "$(VERSION)" -repository "$(REPOSITORY)"

# ARGS go to scripts/bench, as in: make bench ARGS="-only passing".
bench: build
	scripts/install-tools.sh julia-1.12
	go run ./scripts/bench -julia "$(JLCI_TOOLS)/julia-1.12/bin/julia" $(value ARGS)
