# Go builds template-gen and the pinned tools into bin/. Only test-cluster needs more: micromamba,
# unless kube-apiserver and etcd are on PATH.

GO ?= go
export FUZZTIME ?= 1m
TEMPLATE_GEN := bin/template-gen

# Each step already uses every core, and `make -j templates verify-gen` must not check
# what is still being written.
.NOTPARALLEL:
.DELETE_ON_ERROR:

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' Makefile

.PHONY: build
build: $(TEMPLATE_GEN) ## Build bin/template-gen

.PHONY: templates
templates: $(TEMPLATE_GEN) ## Generate templates/ and docs/flavors.md from kustomize/
	@$(TEMPLATE_GEN) generate templates templates-v1beta1 docs

.PHONY: e2e-templates
e2e-templates: $(TEMPLATE_GEN) ## Generate the templates of the e2e tests
	@$(TEMPLATE_GEN) generate e2e

.PHONY: docs
docs: bin/docgen ## Generate the command reference, the overlay graph and the config's schema
	@bin/docgen

# The newest patch of each minor version that conda-forge has.
KUBE_VERSIONS := 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3

.PHONY: kube-flags
kube-flags: $(KUBE_VERSIONS:%=bin/kube/%) ## Generate lint's table of flags from Kubernetes' programs (Linux on amd64)
	$(GO) -C tools run ./kubeflags $(KUBE_VERSIONS:%="$(CURDIR)/bin/kube/%/bin") > bin/kube/programs.txt
	mv bin/kube/programs.txt hack/template-gen/internal/lint/kube/programs.txt

.PHONY: verify-gen
verify-gen: $(TEMPLATE_GEN) bin/docgen ## Check that all that is generated is current, and lint the templates
	@$(TEMPLATE_GEN) verify
	@$(TEMPLATE_GEN) lint --strict
	@bin/docgen -check

.PHONY: test
test: ## Run the quick tests, which need only Go, Make and git
	$(GO) test -short -count=1 ./...

.PHONY: test-all
test-all: ## Run every test, with outside programs, the race detector and ../shared, and list what was skipped
	@$(GO) run ./hack/runtests -count=1 -timeout=30m ./...
	$(GO) test -short -race -count=1 ./hack/...

CLUSTER_PROGRAMS := $(if $(and $(shell command -v kube-apiserver),$(shell command -v etcd)),,bin/cluster/bin/kube-apiserver)

.PHONY: test-cluster
test-cluster: $(CLUSTER_PROGRAMS) ## Compare lint with a real kube-apiserver, etcd and Cluster API
	PATH="$$PATH:$(CURDIR)/bin/cluster/bin" TEMPLATE_GEN_CLUSTER=1 $(GO) test -count=1 -timeout=30m -v ./test/cluster

.PHONY: fuzz
fuzz: ## Run each fuzz target in turn for FUZZTIME
	@set -e; for package in $$($(GO) list ./...); do \
		listed=$$($(GO) test -list '^Fuzz' $$package); \
		for target in $$(echo "$$listed" | grep '^Fuzz'); do \
			echo "== $$package $$target"; \
			$(GO) test -run '^$$' -fuzz "^$$target\$$" -fuzztime "$$FUZZTIME" $$package; \
		done; \
	done

.PHONY: lint
lint: bin/golangci-lint bin/actionlint ## Lint the Go code and the workflows
	$(GO) vet ./...
	$(GO) -C tools vet ./...
	bin/golangci-lint run
	cd tools && ../bin/golangci-lint run
	bin/actionlint .github/workflows/*.yaml

.PHONY: bench
bench: $(TEMPLATE_GEN) bin/kustomize ## Time the tool beside kustomize, on the repositories in ../shared
	$(GO) run ./hack/bench -tool $(TEMPLATE_GEN) -kustomize bin/kustomize -corpus ../shared/corpus

.PHONY: release
release: $(TEMPLATE_GEN) ## Release the templates to out/, as VERSION or else under a hash of their content
	@$(TEMPLATE_GEN) release "$${VERSION:---mode=hash}"

.PHONY: dist
dist: ## Build the tool's archives in dist/, as VERSION and for PLATFORMS if they are set
	@$(GO) run ./hack/dist -version "$$VERSION" -platforms "$$PLATFORMS"

.PHONY: clean
clean: ## Delete bin/, dist/ and out/
	rm -rf bin dist out

# The directories are listed too, since deleting a file changes only its directory.
SOURCES := go.mod go.sum $(shell find hack/template-gen -name testdata -prune -o ! -name '*_test.go' ! -name '*[!A-Za-z0-9_.-]*' -print)

$(TEMPLATE_GEN): $(SOURCES)
	@$(GO) build -o $@ ./hack/template-gen

bin/docgen: $(SOURCES)
	@$(GO) build -o $@ ./hack/template-gen/internal/cli/docgen

bin/kustomize: tools/go.mod tools/go.sum
	$(GO) -C tools build -o ../$@ sigs.k8s.io/kustomize/kustomize/v5

bin/golangci-lint: tools/lint/go.mod tools/lint/go.sum
	$(GO) -C tools/lint build -o ../../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

# actionlint and golangci-lint need different versions of one YAML library, so they cannot share a module.
bin/actionlint: tools/engines/go.mod tools/engines/go.sum
	$(GO) -C tools/engines build -o ../../$@ github.com/rhysd/actionlint/cmd/actionlint

bin/kube/%:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$@" --channel conda-forge kubernetes-server=$*

bin/cluster/bin/kube-apiserver:
	micromamba create --yes --quiet --prefix "$(CURDIR)/bin/cluster" --channel conda-forge kubernetes-server=1.34.3 etcd
