# One build cache serves every target.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath
export CHECKPOINT_DISABLE := 1

VERSION ?= 0.1.0
BINARY := .build/provider/terraform-provider-holdfast

# Finds or fetches the CLI, and names it and the built provider to the command that follows.
WITH_CLI = cli=$$(scripts/terraform-path) && TF_ACC_TERRAFORM_PATH=$$cli HOLDFAST_PROVIDER_DIR="$(CURDIR)/$(dir $(BINARY))"

.PHONY: build test demo sandbox install

build:
	go build -ldflags='-s -w -X main.version=$(VERSION)' -o $(BINARY) .

# -count=1, since the test cache does not see that the provider's binary has changed.
test: build
	$(WITH_CLI) go test -count=1 -timeout=40m -p=3 $(TESTFLAGS) $(or $(PACKAGES),./...)

demo: build
	@$(WITH_CLI) go run ./acctest/cmd/demo $(ARGS)

sandbox:
	@go build -o .build/sandbox ./acctest/cmd/sandbox
	@.build/sandbox $(ARGS)

install: build
	@scripts/install $(BINARY) $(VERSION)
