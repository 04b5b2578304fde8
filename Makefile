# One build cache serves every target.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath
export CHECKPOINT_DISABLE := 1

VERSION ?= 0.1.0
PEER := terraform-provider-aws=6.46.0
BINARY := .build/provider/terraform-provider-holdfast

# Finds or fetches the CLI, and names it and the built provider to the command that follows.
WITH_CLI = cli=$$(scripts/terraform-path) && TF_ACC_TERRAFORM_PATH=$$cli HOLDFAST_PROVIDER_DIR="$(CURDIR)/$(dir $(BINARY))"
# Without micromamba the variable stays empty, and what needs the AWS provider says so.
WITH_PEER = export HOLDFAST_PEER_PLUGINS=$${HOLDFAST_PEER_PLUGINS:-$$(scripts/conda-tool $(PEER) plugins)};

.PHONY: build test demo sandbox install docs snapshot move-from-aws bench soak race

build:
	@go build -ldflags='-s -w -X main.version=$(VERSION)' -o $(BINARY) .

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

docs: build
	@$(WITH_CLI) scripts/docs $(ARGS)

snapshot:
	scripts/snapshot $(VERSION)

move-from-aws: build
	$(WITH_PEER) $(WITH_CLI) go test -count=1 -v -run TestMoveFromTheRealAWSProvider ./acctest

bench: build
	@$(WITH_PEER) $(WITH_CLI) go run ./acctest/cmd/bench $(ARGS)

# A storm is ten sequences, two for each service.
soak: build
	$(WITH_CLI) HOLDFAST_STORMS=$(or $(STORMS),200) HOLDFAST_SEED=$(or $(SEED),1000) go test -count=1 -timeout=0 -parallel=48 -v -run TestStorms ./acctest

# The provider's binary is built with the detector too, and a race in it is fatal.
race: export CGO_ENABLED := 1
race:
	go build -race -ldflags='-s -w' -o $(BINARY) .
	$(WITH_CLI) go test -race -count=1 -timeout=90m -p=2 $(TESTFLAGS) $(or $(PACKAGES),./...)
